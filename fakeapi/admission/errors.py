"""How a plugin refuses an object."""

from fakeapi.meta import errors
from fakeapi.meta.objects import Obj
from fakeapi.rest.interfaces import Call


def forbidden(call: Call, obj: Obj, why: str) -> errors.ApiError:
    """An object that has no name yet goes by its prefix."""
    return errors.forbidden(call.resource, call.name or obj["metadata"].get("generateName", "Unknown"), why)
