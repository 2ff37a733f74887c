"""A valid manifest of every resource that the real server can create, harmless beside other scenarios.

The exception is the Node: even one that takes no pods shows in the scheduler's messages, so store it only in an
exclusive scenario. The Binding names a pod, which has to exist. The two Events are one object under two names.
"""

import functools
import zlib
from collections.abc import Callable
from pathlib import Path

import orjson
import yaml

from conformance.client import Obj
from conformance.harness.kinds import Kind

FILE = Path(__file__).with_suffix(".yaml")


@functools.cache
def _table() -> bytes:
    return orjson.dumps(yaml.load(FILE.read_text(), yaml.CSafeLoader))


def address(unique: Callable[[str], str]) -> str:
    """The name of the run's IPAddress. Pass it to `api.alias`, since it differs between runs."""
    number = zlib.crc32(unique("sample").encode()) | 0x1000_1000
    return f"2001:db8::{number >> 16:x}:{number & 0xFFFF:x}"


def samples(unique: Callable[[str], str]) -> dict[Kind, Obj]:
    """New manifests for one run. `unique` is `api.unique`, and they are meant for the namespace `unique("ns")`."""
    text = _table().decode()
    for word, value in {"UNIQUE": unique("sample"), "NAMESPACE": unique("ns"), "ADDRESS": address(unique)}.items():
        text = text.replace(word, value)
    table = orjson.loads(text)
    found = {}
    for scope, name in (("namespaced", "sample"), ("cluster", unique("sample"))):
        for api_version, manifests in table[scope].items():
            for plural, fields in manifests.items():
                kind = Kind(api_version, fields.pop("kind"), plural, namespaced=scope == "namespaced")
                found[kind] = kind(None if kind.kind.endswith("Review") else name, **fields)
    return found
