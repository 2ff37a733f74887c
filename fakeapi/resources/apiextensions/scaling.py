"""The `scale` subresource of a custom kind, which says by JSON paths where its sizes are."""

from typing import Any

from fakeapi.meta import errors, field
from fakeapi.meta.checks import Errors
from fakeapi.meta.objects import Obj, dig, merged
from fakeapi.registry import reads
from fakeapi.resources.autoscaling.scale import SCALE_COLUMNS, ScaleREST
from fakeapi.rest.columns import AGE, NAME
from fakeapi.rest.interfaces import Call
from fakeapi.rest.options import Edit

_MAX_REPLICAS = 2**31 - 1
_UNSET = -(2**31)
COLUMNS = (NAME, *SCALE_COLUMNS[1:-1], AGE._replace(type="date"))


def value_at(obj: Obj, path: str) -> Any:
    return dig(obj, *path.split(".")[1:]) if path else None


def _size(obj: Obj, path: str) -> int:
    value = value_at(obj, path)
    return value if type(value) is int else 0


class CustomScale(ScaleREST):
    def __init__(self, paths: Obj) -> None:
        self._desired, self._observed = paths["specReplicasPath"], paths["statusReplicasPath"]
        self._labels = paths.get("labelSelectorPath", "")
        super().__init__(lambda obj: {"selector": value_at(obj, self._labels)})

    def sizes(self, workload: Obj) -> tuple[int, int]:
        return _size(workload, self._desired), _size(workload, self._observed)

    def resized(self, workload: Obj, replicas: int | None) -> Obj:
        patch: Any = replicas
        for step in reversed(self._desired.split(".")[1:]):
            patch = {step: patch}
        resized: Obj = merged(workload, patch)
        return resized

    def requested(self, call: Call, scale: Obj) -> int:
        """The object's own validation refuses a size that is negative."""
        if (replicas := int(scale["spec"].get("replicas", 0))) == _UNSET:
            raise errors.bad_request(f"the spec replicas field {field.quote(self._desired)} cannot be empty")
        return replicas

    async def update(self, call: Call, edit: Edit) -> Obj:
        """An object that has no size must be given one."""
        if value_at(await reads.get(call), self._desired) is None:
            return await super().update(call, lambda scale: edit(merged(scale, {"spec": {"replicas": _UNSET}})))
        return await super().update(call, edit)

    async def get(self, call: Call) -> Obj:
        if value_at(obj := await reads.get(call), self._desired) is None:
            raise errors.internal(f"the spec replicas field {field.quote(self._desired)} does not exist")
        return self._view(call, obj)

    def validate(self, obj: Obj, *, status_only: bool) -> Errors:
        for path in (self._observed,) if status_only else (self._desired, self._observed):
            if (value := value_at(obj, path)) is None:
                continue
            if type(value) is not int:
                yield field.invalid(path, 0, _wrong_type(path, value, "int64"))
            elif value < 0:
                yield field.invalid(path, value, "should be a non-negative integer")
            elif value > _MAX_REPLICAS:
                yield field.invalid(path, value, f"should be less than or equal to {_MAX_REPLICAS}")
        if not isinstance(labels := value_at(obj, self._labels), str | None):
            yield field.invalid(self._labels, "", _wrong_type(self._labels, labels, "string"))


def _wrong_type(path: str, value: Any, expected: str) -> str:
    go_types = {str: "string", bool: "bool", int: "int64", float: "float64", list: "[]interface {}"}
    shown, found = value if isinstance(value, str) else field.show(value), go_types.get(type(value))
    return f"{path} accessor error: {shown} is of the type {found or 'map[string]interface {}'}, expected {expected}"
