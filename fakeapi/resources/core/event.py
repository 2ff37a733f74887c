"""Event."""

from fakeapi.registry.resource import Resource

EVENTS = Resource(api_version="v1", kind="Event", plural="events", short_names=("ev",), namespaced=True)
