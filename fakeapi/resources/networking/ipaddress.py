"""IPAddress. It is only stored: Services get their addresses without it.

Upstream: pkg/registry/networking/ipaddress.
"""

from collections.abc import Iterator, Sequence

from fakeapi.meta import addresses, checks, field, names
from fakeapi.meta.checks import Errors
from fakeapi.meta.objects import Obj
from fakeapi.rest.columns import NAME, Column
from fakeapi.rest.interfaces import Resource
from fakeapi.rest.strategy import Strategy

_PARENT = "spec.parentRef"


class IPAddressStrategy(Strategy):
    suffixes_names = False

    def check_name(self, name: str) -> Sequence[str]:
        return addresses.canonical_ip(name)

    def validate(self, obj: Obj) -> Errors:
        if (parent := obj["spec"].get("parentRef")) is None:
            yield field.required(_PARENT)
            return
        if "group" in parent:
            yield from checks.follows(names.dns_subdomain, f"{_PARENT}.group", parent["group"])
        for part in ("resource", "name", "namespace"):
            if part in parent:
                yield from checks.follows(names.path_segment, f"{_PARENT}.{part}", parent[part])
            elif part != "namespace":
                yield field.required(f"{_PARENT}.{part}")

    def validate_update(self, new: Obj, old: Obj) -> Errors:
        yield from self.validate(new)
        if (parent := new["spec"].get("parentRef")) != old["spec"]["parentRef"]:
            parts = ("group", "resource", "namespace", "name")
            yield field.immutable(_PARENT, None if parent is None else {n.title(): parent.get(n, "") for n in parts})

    def warnings(self, new: Obj, old: Obj | None) -> Iterator[str]:
        if old is None:
            yield "fakeapi stores IPAddresses, but does not consult them when it gives a Service its address"


def _parent(address: Obj, now: float) -> str:
    parent = address["spec"]["parentRef"]
    resource = ".".join(filter(None, (parent["resource"], parent.get("group")))).lower()
    return "/".join(filter(None, (resource, parent.get("namespace"), parent["name"])))


IP_ADDRESSES = Resource(
    api_version="networking.k8s.io/v1",
    kind="IPAddress",
    plural="ipaddresses",
    short_names=("ip",),
    namespaced=False,
    strategy=IPAddressStrategy(),
    columns=(NAME, Column("ParentRef", _parent)),
)
