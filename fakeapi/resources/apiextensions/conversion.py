"""Serves one table in several versions. An object stays in the version in which it was last written."""

from collections.abc import Mapping, Sequence

from fakeapi.meta.objects import Obj
from fakeapi.rest.interfaces import Call, Conversion
from fakeapi.schema.decode import decode
from fakeapi.schema.model import Schema
from fakeapi.schema.scalars import DecodeError

from . import conversion_webhook
from .definition import storage_version


class Versions(Conversion):
    selects_served = True

    def __init__(self, crd: Obj, schemas: Mapping[str, Schema], since: int) -> None:
        """`schemas` is by API version. What is stored after the resource version `since` conforms to them."""
        super().__init__(crd["metadata"]["name"])
        self._schemas, self.since = schemas, since
        self.storage_version = f"{crd['spec']['group']}/{storage_version(crd)}"
        conversion = crd["spec"]["conversion"]
        self._webhook = conversion["webhook"] if conversion["strategy"] == "Webhook" else None

    async def outward(self, call: Call, stored: Sequence[Obj]) -> Sequence[Obj]:
        current = [
            obj if int(obj["metadata"].get("resourceVersion", 0)) > self.since else self._conformed(obj)
            for obj in stored
        ]
        return await self._converted(call, current, call.resource.api_version, defaults=False)

    async def inward(self, call: Call, served: Obj) -> Obj:
        return (await self._converted(call, [served], self.storage_version, defaults=True))[0]

    async def _converted(self, call: Call, objects: list[Obj], api_version: str, *, defaults: bool) -> list[Obj]:
        if not (foreign := [obj for obj in objects if obj["apiVersion"] != api_version]):
            return objects
        if self._webhook is None:
            converted = [obj | {"apiVersion": api_version} for obj in foreign]
        else:
            converted = await conversion_webhook.convert(call, self._webhook, foreign, api_version)
        fitted = (self._conformed(obj) if defaults else _within(self._conformed(obj), obj) for obj in converted)
        return [obj if obj["apiVersion"] == api_version else next(fitted) for obj in objects]

    def _conformed(self, obj: Obj) -> Obj:
        """Pruned and defaulted by the present schema of its version."""
        if (schema := self._schemas.get(obj["apiVersion"])) is None:
            return obj
        head = {name: obj[name] for name in ("kind", "apiVersion", "metadata")}
        try:
            conformed: Obj = head | decode(schema, obj | {"metadata": {}}) | head
        except DecodeError:
            return obj
        return obj if conformed == obj else conformed


def _within(conformed: Obj, original: Obj) -> Obj:
    """Without the defaults that `conformed` gained: the version that is read prunes, but does not default."""

    def kept(value: object, source: object) -> object:
        if value is source:
            return value
        if isinstance(value, dict) and isinstance(source, dict):
            return {name: kept(part, source[name]) for name, part in value.items() if name in source}
        if isinstance(value, list) and isinstance(source, list):
            return list(map(kept, value, source))
        return value

    return {name: kept(part, original[name]) for name, part in conformed.items() if name in original}
