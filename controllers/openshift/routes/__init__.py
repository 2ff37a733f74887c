"""The simulated router."""

from .router import Router

CONTROLLERS = (Router,)
