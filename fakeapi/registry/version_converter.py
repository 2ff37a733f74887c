"""Lets field ownership see an object in the other versions of its table."""

from collections.abc import Sequence

from fakeapi.meta.objects import Obj
from fakeapi.rest.interfaces import Call, Conversion, Resource
from fakeapi.schema.decode import decode
from fakeapi.schema.fieldmanager.managed_fields import Version


class PureConversion(Conversion):
    """A conversion that needs nothing but the object, so that each manager's fields can be read in its own version.

    Both methods get a decoded object, which may be invalid and lack its defaults.
    """

    def to_served(self, stored: Obj) -> Obj:
        raise NotImplementedError

    def to_stored(self, served: Obj) -> Obj:
        raise NotImplementedError

    async def outward(self, call: Call, stored: Sequence[Obj]) -> Sequence[Obj]:
        return [self.to_served(obj) for obj in stored]

    async def inward(self, call: Call, served: Obj) -> Obj:
        return self.to_stored(served)


def readable(call: Call, entries: list[Obj]) -> list[Obj]:
    """Without the `managedFields` written through another group that serves the table: a write forgets those."""
    own = call.resource
    for entry in entries:
        if entry["apiVersion"] != own.api_version:
            return [each for each in entries if (_sibling(call, each["apiVersion"]) or own).group == own.group]
    return entries


def others(call: Call, entries: list[Obj]) -> dict[str, Version]:
    """The versions, but for the request's, that some of the `managedFields` are in. Nearly always there is none."""
    own, found = call.resource.api_version, {}
    for entry in entries:
        if (name := entry["apiVersion"]) != own and name not in found and (version := _version(call, name)):
            found[name] = version
    return found


def _sibling(call: Call, api_version: str) -> Resource | None:
    other = call.registry.resources.of_kind(api_version, call.resource.kind)
    return other if other is not None and other.table == call.resource.table else None


def _version(call: Call, api_version: str) -> Version | None:
    """None if the table is not served in that version, or if the way there is not pure."""
    own, other = call.resource, _sibling(call, api_version)
    if other is None or not _is_pure(own) or not _is_pure(other):
        return None
    return Version(other.schema, lambda obj: _converted(obj, own, other), lambda obj: _converted(obj, other, own))


def _is_pure(resource: Resource) -> bool:
    return resource.conversion is None or isinstance(resource.conversion, PureConversion)


def _converted(obj: Obj, source: Resource, target: Resource) -> Obj:
    obj = {"kind": source.kind, "apiVersion": source.api_version, "metadata": {}} | decode(source.schema, obj)
    if isinstance(source.conversion, PureConversion):
        obj = source.conversion.to_stored(obj)
    return target.conversion.to_served(obj) if isinstance(target.conversion, PureConversion) else obj
