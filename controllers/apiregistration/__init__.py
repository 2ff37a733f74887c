"""The availability of APIServices. On a real cluster this runs inside the API server."""

from .availability import APIServiceAvailability

CONTROLLERS = (APIServiceAvailability,)
