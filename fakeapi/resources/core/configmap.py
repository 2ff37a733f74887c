"""ConfigMap. Upstream: pkg/registry/core/configmap."""

import base64

from fakeapi.meta import field, names
from fakeapi.meta.checks import Errors
from fakeapi.meta.objects import Obj
from fakeapi.rest.columns import AGE, NAME, Column
from fakeapi.rest.draft import as_sent
from fakeapi.rest.interfaces import Resource
from fakeapi.rest.strategy import Strategy, WriteContext

MAX_BYTES = 1024 * 1024


def validate_frozen(new: Obj, old: Obj, *contents: str) -> Errors:
    """Once `immutable` is set, neither it nor the contents can change."""
    for name in ("immutable", *contents) if old.get("immutable") else ():
        if new.get(name) != old.get(name):
            yield field.forbidden(name, "field is immutable when `immutable` is set")


def keep_blanks(draft: Obj, old: Obj, name: str) -> None:
    """Immutable bytes are compared as they were sent: an empty map is not a missing one, nor is null an empty value."""
    if not old.get("immutable") or (sent := as_sent(draft).get(name)) is None:
        return
    held = draft.setdefault(name, {})
    held.update({key: None for key, value in sent.items() if value is None and held.get(key) == ""})


class ConfigMapStrategy(Strategy):
    def prepare_update(self, draft: Obj, old: Obj, call: WriteContext) -> None:
        keep_blanks(draft, old, "binaryData")

    def validate(self, obj: Obj) -> Errors:
        text, binary = obj.get("data", {}), obj.get("binaryData", {})
        for section, values in (("data", text), ("binaryData", binary)):
            for key in values:
                for problem in names.data_key(key):
                    yield field.invalid(f"{section}[{key}]", key, problem)
                if values is text and key in binary:
                    yield field.invalid(f"data[{key}]", key, "duplicate of key present in binaryData")
        size = sum(len(value.encode()) for value in text.values())
        if size + sum(len(base64.b64decode(value or "")) for value in binary.values()) > MAX_BYTES:
            yield field.too_long("[]", MAX_BYTES)

    def validate_update(self, new: Obj, old: Obj) -> Errors:
        yield from validate_frozen(new, old, "data", "binaryData")
        yield from self.validate(new)


CONFIG_MAPS = Resource(
    api_version="v1",
    kind="ConfigMap",
    plural="configmaps",
    short_names=("cm",),
    namespaced=True,
    strategy=ConfigMapStrategy(),
    columns=(NAME, Column("Data", lambda obj, now: len(obj.get("data", ())) + len(obj.get("binaryData", ()))), AGE),
)
