"""Node, and the nodes of a new cluster. Upstream: pkg/registry/core/node."""

import ipaddress
from collections.abc import Iterator
from fractions import Fraction

from fakeapi.meta import addresses, checks, conditions, field, names, quantity
from fakeapi.meta.checks import Errors
from fakeapi.meta.objects import Obj, labels_of, put
from fakeapi.meta.settings import Settings
from fakeapi.resources.install import Bootstrap
from fakeapi.rest.columns import AGE, NAME, Column, selectable
from fakeapi.rest.interfaces import STATUS, Resource
from fakeapi.rest.strategy import Strategy, WriteContext

from .node_proxy import NODE_PROXY

_EFFECTS = ("NoSchedule", "PreferNoSchedule", "NoExecute")
_ROLE_PREFIX = "node-role.kubernetes.io/"
_HEALTHY = (
    ("MemoryPressure", "False", "KubeletHasSufficientMemory", "kubelet has sufficient memory available"),
    ("DiskPressure", "False", "KubeletHasNoDiskPressure", "kubelet has no disk pressure"),
    ("PIDPressure", "False", "KubeletHasSufficientPID", "kubelet has sufficient PID available"),
    ("Ready", "True", "KubeletReady", "kubelet is posting ready status"),
)


def _validate_taints(taints: list[Obj]) -> Errors:
    seen = set()
    for index, taint in enumerate(taints):
        path = f"metadata.taints[{index}]"  # not `spec`: so the real server says
        yield from checks.follows(names.qualified_name, f"{path}.key", taint["key"])
        if problems := names.label_value(taint.get("value", "")):
            yield field.invalid(f"{path}.value", taint["value"], ";".join(problems))
        if taint["effect"]:
            yield from checks.one_of(f"{path}.effect", taint["effect"], _EFFECTS)
        else:
            yield field.required(f"{path}.effect")
        if (pair := (taint["key"], taint["effect"])) in seen:
            shown = {"Key": pair[0], "Value": taint.get("value", ""), "Effect": pair[1]}
            shown["TimeAdded"] = taint.get("timeAdded")
            yield field.duplicate(path, shown, "taints must be unique by key and effect pair")
        seen.add(pair)


def _validate_cidrs(cidrs: list[str]) -> Errors:
    for index, cidr in enumerate(cidrs):
        yield from checks.follows(addresses.cidr, f"spec.podCIDRs[{index}]", cidr)
    if len(cidrs) < 2:
        return
    versions = [parsed and parsed[0].version for parsed in map(addresses.parse_cidr, cidrs)]
    if None in versions:
        index = versions.index(None)
        cause = f"invalid CIDR[{index}]: <nil> (invalid CIDR address: {cidrs[index]})"
        yield field.internal("spec.podCIDRs", f"invalid PodCIDRs. failed to check with dual stack with error:{cause}")
    if versions not in ([4, 6], [6, 4]):
        yield field.invalid("spec.podCIDRs", cidrs, "may specify no more than one CIDR for each IP family")


def _validate_resources(status: Obj) -> Errors:
    for section in ("capacity", "allocatable"):
        for name, amount in status.get(section, {}).items():
            path, value = f"status.{section}.{name}", quantity.parse(amount)
            if value < 0:
                yield field.invalid(path, amount, "must be greater than or equal to 0")
            if not quantity.is_whole(amount) and (name == "pods" or ("/" in name and "kubernetes.io/" not in name)):
                yield field.invalid(path, amount, "must be an integer")


class NodeStrategy(Strategy):
    def default(self, draft: Obj) -> None:
        spec = draft["spec"]
        cidrs, first = spec.get("podCIDRs", []), spec.get("podCIDR")
        if first and cidrs[:1] != [first]:
            cidrs = spec["podCIDRs"] = [first]
        put(spec, "podCIDR", cidrs[0] if cidrs else "")

    def default_status(self, draft: Obj) -> None:
        status = draft["status"]
        if "capacity" in status:
            status.setdefault("allocatable", dict(status["capacity"]))
        for amounts in (status.get("capacity", {}), status.get("allocatable", {})):
            for name, amount in amounts.items():
                amounts[name] = quantity.render(Fraction(quantity.millis(amount), 1000), amount)

    def reset_status(self, draft: Obj, old: Obj | None, call: WriteContext) -> None:
        """A node registers with its status."""
        if old is not None:
            super().reset_status(draft, old, call)

    def prepare_create(self, draft: Obj, call: WriteContext) -> None:
        draft["spec"].pop("configSource", None)
        draft["status"].pop("config", None)

    def prepare_update(self, draft: Obj, old: Obj, call: WriteContext) -> None:
        draft["spec"].pop("configSource", None)

    def prepare_status(self, draft: Obj, old: Obj, call: WriteContext) -> None:
        draft["status"].pop("config", None)

    def validate(self, obj: Obj) -> Errors:
        yield from _validate_taints(obj["spec"].get("taints", []))
        yield from _validate_resources(obj["status"])
        yield from _validate_cidrs(obj["spec"].get("podCIDRs", []))

    def validate_update(self, new: Obj, old: Obj) -> Errors:
        yield from self.validate(new)
        for name, called in (("podCIDRs", "podCIDR"), ("providerID", "providerID")):
            if name in old["spec"] and new["spec"].get(name) != old["spec"][name]:
                yield field.forbidden(f"spec.{name}", f'node updates may not change {called} except from "" to valid')
        if new["spec"].get("externalID") != old["spec"].get("externalID"):
            yield field.forbidden("spec.externalID", "may not be updated")

    def validate_status(self, new: Obj, old: Obj) -> Errors:
        yield from _validate_resources(new["status"])
        listed = new["status"].get("addresses", [])
        for index, address in enumerate(listed):
            if address in listed[:index]:
                shown = {"Type": address["type"], "Address": address["address"]}
                yield field.duplicate(f"status.addresses[{index}]", shown)

    def warnings(self, new: Obj, old: Obj | None) -> Iterator[str]:
        if "externalID" in new["spec"]:
            yield "spec.externalID: this field is deprecated, and is unused by Kubernetes"
        for index, cidr in enumerate(new["spec"].get("podCIDRs", ())):
            yield from addresses.cidr_warnings(f"spec.podCIDRs[{index}]", cidr)


def _status(node: Obj, now: float) -> str:
    ready = conditions.of(node, "Ready")
    state = "Unknown" if ready is None else "Ready" if ready["status"] == "True" else "NotReady"
    return f"{state},SchedulingDisabled" if node["spec"].get("unschedulable") else state


def _roles(node: Obj, now: float) -> str:
    labels = labels_of(node)
    roles = {key.removeprefix(_ROLE_PREFIX) for key in labels if key.startswith(_ROLE_PREFIX)}
    return ",".join(sorted((roles | {labels.get("kubernetes.io/role", "")}) - {""})) or "<none>"


def _address_column(name: str, kind: str) -> Column:
    def cell(node: Obj, now: float) -> str:
        return next((each["address"] for each in node["status"].get("addresses", ()) if each["type"] == kind), "<none>")

    return Column(name, cell, priority=1)


def _info_column(name: str, key: str) -> Column:
    return Column(name, lambda node, now: node["status"]["nodeInfo"][key] or "<unknown>", priority=1)


NODES = Resource(
    api_version="v1",
    kind="Node",
    plural="nodes",
    short_names=("no",),
    namespaced=False,
    selects_namespace=False,
    strategy=NodeStrategy(),
    subresources=(NODE_PROXY, STATUS),
    fields=selectable("spec.unschedulable", missing="false"),
    columns=(
        NAME,
        Column("Status", _status),
        Column("Roles", _roles),
        AGE,
        Column("Version", lambda node, now: node["status"]["nodeInfo"]["kubeletVersion"]),
        _address_column("Internal-IP", "InternalIP"),
        _address_column("External-IP", "ExternalIP"),
        _info_column("OS-Image", "osImage"),
        _info_column("Kernel-Version", "kernelVersion"),
        _info_column("Container-Runtime", "containerRuntimeVersion"),
    ),
)


def _pod_cidr(number: int, count: int) -> str:
    """An equal share of 10.128.0.0/9, which is large enough for a node's 100,000 pods up to 64 nodes."""
    bits = max(6, (count - 1).bit_length())
    return f"{ipaddress.IPv4Address('10.128.0.0') + ((number - 1) << (23 - bits))}/{9 + bits}"


def _node(number: int, count: int) -> Obj:
    name, identity = f"node-{number}", f"00000000-0000-4000-8000-{number:012x}"
    labels = {
        "kubernetes.io/hostname": name,
        "kubernetes.io/os": "linux",
        "kubernetes.io/arch": "amd64",
        "beta.kubernetes.io/os": "linux",
        "beta.kubernetes.io/arch": "amd64",
        f"{_ROLE_PREFIX}worker": "",
        "topology.kubernetes.io/region": "region-1",
        "topology.kubernetes.io/zone": f"zone-{'abc'[(number - 1) % 3]}",
    }
    address = str(ipaddress.IPv4Address("10.0.0.10") + number)
    status = {
        "capacity": {"cpu": "1000", "memory": "4000Gi", "ephemeral-storage": "4000Gi", "pods": "100000"},
        "conditions": [dict(zip(("type", "status", "reason", "message"), each, strict=True)) for each in _HEALTHY],
        "addresses": [{"type": "InternalIP", "address": address}, {"type": "Hostname", "address": name}],
        "daemonEndpoints": {"kubeletEndpoint": {"Port": 10250}},
        "nodeInfo": {
            "machineID": identity.replace("-", ""),
            "systemUUID": identity,
            "bootID": identity,
            "kernelVersion": "6.12.0",
            "osImage": "fakeapi",
            "containerRuntimeVersion": "fakeapi://1.34.3",
            "kubeletVersion": "v1.34.3",
            "kubeProxyVersion": "v1.34.3",
            "operatingSystem": "linux",
            "architecture": "amd64",
        },
    }
    meta, spec = {"name": name, "labels": labels}, {"podCIDR": _pod_cidr(number, count)}
    return {"apiVersion": "v1", "kind": "Node", "metadata": meta, "spec": spec, "status": status}


def _first_nodes(settings: Settings) -> list[Obj]:
    return [_node(number, settings.nodes) for number in range(1, settings.nodes + 1)]


def _dated(node: Obj, now: str) -> Obj:
    stamps = {"lastHeartbeatTime": now, "lastTransitionTime": now}
    return node | {"status": node["status"] | {"conditions": [each | stamps for each in node["status"]["conditions"]]}}


FIRST_NODES = Bootstrap(10, _first_nodes, manager="kubelet", dated=_dated)
