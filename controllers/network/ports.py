"""Which ports of a pod a Service leads to, in the order that the real controllers list them."""

import hashlib
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from fakeapi.helpers.pod_state import is_sidecar
from fakeapi.meta.objects import Obj


class Port(NamedTuple):
    name: str
    port: int
    protocol: str
    app_protocol: str | None

    @classmethod
    def of(cls, port: Obj) -> "Port":
        return cls(port.get("name", ""), port.get("port", 0), port["protocol"], port.get("appProtocol"))

    def as_listed(self) -> Obj:
        listed = {"name": self.name, "port": self.port, "protocol": self.protocol}
        return listed if self.app_protocol is None else listed | {"appProtocol": self.app_protocol}


Ports = frozenset[Port]


def ports_of(service: Obj, pod: Obj) -> Ports:
    """A named target that the pod lacks is left out."""
    return frozenset(
        Port(port.get("name", ""), number, port["protocol"], port.get("appProtocol"))
        for port in service["spec"].get("ports", ())
        if (number := _target(port, pod["spec"]))
    )


def _target(port: Obj, spec: Obj) -> int:
    if isinstance(target := port["targetPort"], int):
        return target
    for container in (*spec["containers"], *filter(is_sidecar, spec.get("initContainers", ()))):
        for offered in container.get("ports", ()):
            if offered.get("name") == target and offered["protocol"] == port["protocol"]:
                return int(offered["containerPort"])
    return 0


def for_endpoints(ports: Iterable[Port]) -> list[Obj]:
    layout = "Name:(string){} Port:(int32){} Protocol:(v1.Protocol){}"
    listed = (port.as_listed() for port in sorted(ports, key=lambda port: _digest(layout, port)))
    return [{name: value for name, value in port.items() if value} for port in listed]


def for_slice(ports: Iterable[Port]) -> list[Obj]:
    layout = "Name:(*string){0} Protocol:(*v1.Protocol){2} Port:(*int32){1}"
    return [port.as_listed() for port in sorted(ports, key=lambda port: _digest(layout, port))]


@lru_cache(maxsize=1024)
def _digest(layout: str, port: Port) -> bytes:
    """The real order is that of a hash of Go's dump of each port, so code that reads `ports[0]` fails here too."""
    dump = f"(v1.EndpointPort){{{layout.format(*port)} AppProtocol:(*string){port.app_protocol or '<nil>'}}}"
    return hashlib.md5(dump.encode(), usedforsecurity=False).digest()
