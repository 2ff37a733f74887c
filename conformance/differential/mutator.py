"""Random edits of a manifest, drawn from the catalog's schema and the real server's enums."""

import random
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from conformance.client import Obj
from conformance.differential.edits import Edit, Path, edited, find
from fakeapi.schema import types
from fakeapi.schema.model import ANY, Schema

Enums = Mapping[tuple[str, str], Sequence[str]]
"""The members of an enum, by the name of the type and of its field."""
Site = tuple[Path, Schema, str]  # and the name of the type that declares the field

# What identifies an object, or what only a server writes. Sequences of requests exercise those.
_LEFT_ALONE = {("apiVersion",), ("kind",), ("status",), ("metadata",)} | {
    ("metadata", name)
    for name in ("namespace", "uid", "resourceVersion", "managedFields", "creationTimestamp", "selfLink")
}
_PLAUSIBLE: dict[str, Sequence[Any]] = {
    "string": ("web", "main", "data", "a"),
    "bool": (True, True, False),
    "int32": (1, 2, 5, 80),
    "int64": (1, 30, 1000),
    "intorstring": (1, 80, "http", "25%"),
    "quantity": ("1", "2", "100m", "64Mi", "1Gi"),
    "time": ("2020-01-02T03:04:05Z",),
    "microtime": ("2020-01-02T03:04:05.000006Z",),
    "bytes": ("YQ==", "e30="),
}
_EDGES: dict[str, Sequence[Any]] = {
    "string": (
        *("", "", "Bad_Name", "a b", " a", "a.b", "a/b", "a/b/c", "/a", "..", "../a", "a:b", "a\\b", "-a", "1", "*"),
        *("é", "a" * 64, "a" * 254, "example.com/a", "kubernetes.io/a", "None", "1.2.3.4", "01.2.3.4", "::1", "a%"),
    ),
    "int32": (0, 0, -1, -1, 101, 256, 512, 65536, 100001, 2**31 - 1, -(2**31)),
    "int64": (0, 0, -1, -1, 2**31, 2**32 + 1, 2**53),
    "intorstring": (0, -1, 65536, "", "0%", "100%", "101%", "-1%", "80", "Bad_Name", "a" * 16),
    "quantity": ("0", "-1", "1500m", "0.0001", "1e3", "1.5Gi", "100Ei", "-1m", 3),
    "bytes": ("", "!"),
}
# Values that get past the first check of a field, by how its name ends.
_BY_NAME: dict[str, Sequence[str]] = {
    "fieldpath": ("metadata.name", "metadata.labels", "metadata.labels['a']", "spec.nodeName", "status.podIPs"),
    "path": ("/data", "data", "/a/b"),
    "ip": ("192.0.2.1", "2001:db8::1"),
    "ips": ("192.0.2.1", "2001:db8::1"),
    "nameservers": ("192.0.2.1",),
    "addresses": ("192.0.2.1", "2001:db8::1"),
    "cidr": ("192.0.2.0/24", "192.0.2.1/24", "2001:db8::/64"),
    "except": ("192.0.2.0/28", "198.51.100.0/28"),
    "ranges": ("192.0.2.0/24", " 192.0.2.0/24"),
    "operator": ("In", "NotIn", "Exists", "DoesNotExist"),
    "resource": ("limits.cpu", "requests.memory", "limits.hugepages-2Mi"),
    "resourcename": ("cpu", "memory"),
    "restartpolicy": ("Always", "Never", "OnFailure", "NotRequired", "RestartContainer"),
    "apiversion": ("v1", "apps/v1"),
    "apigroup": ("", "example.com", "rbac.authorization.k8s.io"),
    "kind": ("PersistentVolumeClaim", "ServiceAccount", "User", "Group", "Role", "ClusterRole"),
    "host": ("example.com", "*.example.com"),
    "iqn": ("iqn.2001-04.com.example:disk",),
    "action": ("Restart",),
    "finalizers": ("example.com/hold", "orphan", "foregroundDeletion"),
    "schedule": ("@daily", "*/5 1-3 * * mon", "TZ=UTC 0 0 * * *", "61 * * * *"),
    "timezone": ("Europe/Paris", "Local", "UTC"),
    "runasusername": ("domain\\user", "a\\b\\c", "bad:domain\\user", "domain\\", "a@b", ". .", "a\tb"),
    "expression": ("true", "1 == 1", "null", "object.a", "'a'"),
    "type": ("Container", "Pod", "PersistentVolumeClaim", "Resource", "Utilization", "string", "object", "array"),
}
_RESOURCES = (
    *("cpu", "memory", "storage", "ephemeral-storage", "hugepages-2Mi", "example.com/gpu", "pods"),
    *("requests.cpu", "count/pods", "kubernetes.io/a", "requests.example.com/gpu"),
)
_KEYS = ("app", "a", "example.com/a", "kubernetes.io/os", "beta.kubernetes.io/os")
_WRONG: Sequence[Any] = (7, "seven", True, [], {}, 1.5, ["a"], {"a": "b"})
_DEEPEST = 4


class Mutator:
    def __init__(self, rng: random.Random, enums: Enums) -> None:
        self._rng, self._enums = rng, enums

    def edits(self, manifest: Obj, count: int, wrong_types: bool = True, status: bool = False) -> list[Edit]:
        """Each edit tends to stay near the last, since most rules relate neighbouring fields."""
        rng, schema = self._rng, types.of_kind(manifest["apiVersion"], manifest["kind"])
        edits: list[Edit] = []
        for _ in range(count):
            sites = [site for site in _sites((), schema, manifest, "") if site[0] not in _LEFT_ALONE]
            sites = [site for site in sites if (site[0][0] == "status") == status]
            if edits and rng.random() < 0.7:
                near = edits[-1][0][: rng.choice((None, None, -1))]
                sites = [site for site in sites if site[0][: len(near)] == near] or sites
            weights = [_weight(manifest, path) for path, _, _ in sites]
            edits.append(self._edit(manifest, rng.choices(sites, weights)[0], wrong_types))
            manifest = edited(manifest, edits[-1:])
        return edits

    def _edit(self, manifest: Obj, site: Site, wrong_types: bool) -> Edit:
        rng, (path, schema, owner) = self._rng, site
        name = next(key for key in reversed(path) if isinstance(key, str))
        present, roll = find(manifest, path), rng.random()
        if roll < 0.01 and wrong_types:
            return path, rng.choice(_WRONG)
        if roll < 0.04:
            return path, None
        if roll < 0.1 and schema.type in ("object", "map", "list"):
            return path, [] if schema.type == "list" else {}
        if present is not None and roll < 0.3:
            return (path,)
        if present and isinstance(present, list) and schema.item:
            item = rng.choice(present) if roll < 0.55 else self._value(schema.item, owner, name, 0.1)
            return (*path, len(present)), item
        if present and isinstance(present, dict) and schema.type == "map":
            key, value = self._value(schema, owner, name, 0.3).popitem()
            return (*path, key), value
        return path, self._value(schema, owner, name, 0.1 if schema.fields else 0.5)

    def _value(self, schema: Schema, owner: str, name: str, edge: float, depth: int = 0) -> Any:
        """`edge` is the chance that a scalar in it is at or past a limit."""
        rng, item = self._rng, schema.item or ANY
        if schema.union:
            return self._value(rng.choice(schema.declared).schema, owner, name, edge, depth + 1)
        if schema.type == "object":
            optional = [key for key, field in schema.fields.items() if not field.required and depth < _DEEPEST]
            chosen = rng.sample(optional, min(len(optional), rng.choice((1, 1, 2, 3))))
            return {
                key: self._value(field.schema, schema.name, key, edge, depth + 1)
                for key, field in schema.fields.items()
                if field.required or key in chosen or key == "name"
            }
        if schema.type == "list":
            return [self._value(item, owner, name, edge, depth) for _ in range(rng.choice((1, 1, 2)))]
        if schema.type == "map":
            keys = _EDGES["string"] if rng.random() < edge / 2 else _RESOURCES if item.type == "quantity" else _KEYS
            return {rng.choice(keys): self._value(item, owner, name, edge, depth + 1)}
        if schema.type in _EDGES and rng.random() < edge:
            return rng.choice(_EDGES[schema.type])
        if schema.type == "string":
            hints = next((values for ending, values in _BY_NAME.items() if name.lower().endswith(ending)), ())
            return rng.choice(self._enums.get((owner, name)) or hints or _PLAUSIBLE["string"])
        return rng.choice(_PLAUSIBLE.get(schema.type, (1, "a", {"a": 1})))


def _weight(manifest: Obj, path: Path) -> float:
    """Metadata is the same for all kinds, and a second source for a volume always meets the same rule."""
    is_second_source = len(path) > 2 and path[-3] == "volumes" and len(find(manifest, path[:-1])) > 1
    return 0.15 if "metadata" in path or is_second_source else 1


def _sites(path: Path, schema: Schema, value: Any, owner: str) -> Iterator[Site]:
    """Every value in a manifest, and every declared field that its objects lack."""
    if path:
        yield path, schema, owner
    if schema.union:
        schema = next(field.schema for field in schema.declared if field.schema.type == "object")
    if isinstance(value, dict) and schema.type == "object":
        for name, field in schema.fields.items():
            yield from _sites((*path, name), field.schema, value.get(name), schema.name)
    elif isinstance(value, dict | list) and schema.item:
        for key in list(value) if isinstance(value, dict) else range(len(value)):
            yield from _sites((*path, key), schema.item, find(value, (key,)), owner)


def enums_in(document: Obj) -> Enums:
    """From a document below /openapi/v3."""
    return {
        (owner, name): members
        for owner, described in document["components"]["schemas"].items()
        for name, field in described.get("properties", {}).items()
        if (members := field.get("enum") or field.get("items", {}).get("enum"))
    }
