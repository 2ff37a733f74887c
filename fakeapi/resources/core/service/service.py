"""Service."""

from collections.abc import Iterable, Sequence

from fakeapi.meta import addresses, errors, names
from fakeapi.meta.checks import Errors
from fakeapi.meta.objects import Obj, dig, merged
from fakeapi.rest.columns import AGE, NAME, Column, selectable
from fakeapi.rest.interfaces import STATUS, Resource
from fakeapi.rest.strategy import Strategy, WriteContext

from ..proxy import SERVICE_PROXY
from . import allocation as allocation
from . import ip_families as families
from . import service_types as types
from . import updates as updates
from . import validation as validation


class ServiceStrategy(Strategy):
    """As on a real server, allocation comes before validation, so its errors hide the others."""

    rechecks_name_prefix = False
    creates_on_update = True
    returns_deleted = True

    def check_name(self, name: str) -> Sequence[str]:
        return names.dns_1035_label(name)

    def default(self, draft: Obj) -> None:
        spec = draft["spec"]
        spec.setdefault("type", "ClusterIP")
        if spec.setdefault("sessionAffinity", "None") == "None":
            spec.pop("sessionAffinityConfig", None)
        elif spec["sessionAffinity"] == "ClientIP":
            spec.setdefault("sessionAffinityConfig", {}).setdefault("clientIP", {}).setdefault("timeoutSeconds", 10800)
        for port in spec.get("ports", ()):
            port.setdefault("protocol", "TCP")
            port["targetPort"] = port.get("targetPort") or port["port"]
        if types.is_external(spec):
            spec.setdefault("externalTrafficPolicy", "Cluster")
        if types.has_cluster_ip(spec):
            spec.setdefault("internalTrafficPolicy", "Cluster")
        if types.is_load_balancer(spec):
            spec.setdefault("allocateLoadBalancerNodePorts", True)

    def default_status(self, draft: Obj) -> None:
        for point in _ingress(draft) if types.is_load_balancer(draft["spec"]) else ():
            if "ip" in point and "ipMode" not in point:
                point["ipMode"] = "VIP"

    def prepare_create(self, draft: Obj, call: WriteContext) -> None:
        _complete(draft["spec"], {}, call)

    def prepare_update(self, draft: Obj, old: Obj, call: WriteContext) -> None:
        spec = draft["spec"]
        updates.keep_allocated(spec, old["spec"])
        _complete(spec, old["spec"], call)
        updates.drop_outdated(spec, old["spec"])
        if not types.is_load_balancer(spec):
            draft["status"] = merged(draft["status"], {"loadBalancer": {"ingress": None}})

    def validate(self, obj: Obj) -> Errors:
        return validation.validate(obj)

    def validate_update(self, new: Obj, old: Obj) -> Errors:
        yield from validation.validate_change(new["spec"], old["spec"])
        yield from validation.validate(new, old["spec"].get("clusterIPs", ()))

    def validate_status(self, new: Obj, old: Obj) -> Errors:
        return validation.validate_status(new)

    def warnings(self, new: Obj, old: Obj | None) -> Iterable[str]:
        return validation.warnings(new)

    def status_warnings(self, new: Obj, old: Obj) -> Iterable[str]:
        for index, point in enumerate(_ingress(new)):
            yield from addresses.ip_warnings(f"status.loadBalancer.ingress[{index}]", point.get("ip", ""))

    def before_commit(self, draft: Obj, old: Obj | None, call: WriteContext) -> None:
        if call.subresource:
            return
        allocation.confirm(draft["spec"], old["spec"] if old else {}, call)
        if not types.has_cluster_ip(draft["spec"]):
            draft["spec"].pop("internalTrafficPolicy", None)


def _complete(spec: Obj, old: Obj, call: WriteContext) -> None:
    updates.align_cluster_ips(spec, old)
    errors.refuse_invalid("", "Service", call.name, families.settle(spec, old))
    allocation.allocate(spec, old, call)


def _ingress(service: Obj) -> Sequence[Obj]:
    points: Sequence[Obj] = dig(service, "status", "loadBalancer", "ingress", default=())
    return points


def _external_ip(service: Obj, now: float) -> str:
    spec = service["spec"]
    if not types.has_cluster_ip(spec):
        return str(spec["externalName"])
    assigned = sorted({point.get("ip") or point.get("hostname", "") for point in _ingress(service)} - {""})
    return ",".join([*assigned, *spec.get("externalIPs", ())]) or (
        "<pending>" if types.is_load_balancer(spec) else "<none>"
    )


def _ports(service: Obj, now: float) -> str:
    def shown(port: Obj) -> str:
        numbers = ":".join(str(port[name]) for name in ("port", "nodePort") if name in port)
        return f"{numbers}/{port['protocol']}"

    return ",".join(map(shown, service["spec"].get("ports", ()))) or "<none>"


def _selector(service: Obj, now: float) -> str:
    return ",".join(f"{key}={value}" for key, value in sorted(service["spec"].get("selector", {}).items())) or "<none>"


SERVICES = Resource(
    api_version="v1",
    kind="Service",
    plural="services",
    short_names=("svc",),
    categories=("all",),
    namespaced=True,
    strategy=ServiceStrategy(),
    subresources=(SERVICE_PROXY, STATUS),
    fields=selectable("spec.clusterIP", "spec.type"),
    columns=(
        NAME,
        Column("Type", lambda obj, now: obj["spec"]["type"]),
        Column("Cluster-IP", lambda obj, now: obj["spec"].get("clusterIP", "<none>")),
        Column("External-IP", _external_ip),
        Column("Port(s)", _ports),
        AGE,
        Column("Selector", _selector, priority=1),
    ),
)
