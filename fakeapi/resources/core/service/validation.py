"""Validation of a Service, and the warnings that a valid one can bring."""

from collections.abc import Collection, Iterator

from fakeapi.meta import addresses, checks, field, names
from fakeapi.meta.checks import Errors
from fakeapi.meta.objects import Obj, annotations_of, dig

from . import ip_families as families
from . import service_types as types

PROTOCOLS = ("SCTP", "TCP", "UDP")
_TRAFFIC_POLICIES = ("Cluster", "Local")
_SOURCE_RANGES = "service.beta.kubernetes.io/load-balancer-source-ranges"
_TOPOLOGY_HINTS = "service.kubernetes.io/topology-aware-hints"
_TOPOLOGY_MODE = "service.kubernetes.io/topology-mode"
_ONLY_LOAD_BALANCER = "may only be used when `type` is 'LoadBalancer'"


def validate(service: Obj, former_ips: Collection[str] = ()) -> Errors:
    spec, annotations = service["spec"], annotations_of(service)
    if (mode := annotations.get(_TOPOLOGY_MODE)) is not None and annotations.get(_TOPOLOGY_HINTS, mode) != mode:
        detail = f"must match annotations[{_TOPOLOGY_HINTS}] when both are specified"
        yield field.invalid(f"metadata.annotations[{_TOPOLOGY_MODE}]", mode, detail)
    yield from _fit_to_type(spec)
    yield from _ports(spec.get("ports", []))
    yield from checks.labels("spec.selector", spec.get("selector", {}))
    yield from checks.one_of("spec.sessionAffinity", spec["sessionAffinity"], ("ClientIP", "None"))
    timeout = dig(spec, "sessionAffinityConfig", "clientIP", "timeoutSeconds")
    if spec["sessionAffinity"] == "ClientIP" and not 0 < timeout <= 86400:
        path = "spec.sessionAffinityConfig.clientIP.timeoutSeconds"
        yield field.invalid(path, timeout, "must be greater than 0 and less than 86400")
    yield from families.validate(spec, former_ips)
    for index, ip in enumerate(spec.get("externalIPs", ())):
        yield from checks.follows(addresses.endpoint_ip, f"spec.externalIPs[{index}]", ip)
    yield from checks.one_of("spec.type", spec["type"], ("ClusterIP", "ExternalName", "LoadBalancer", "NodePort"))
    yield from _port_clashes(spec)
    yield from _load_balancer(service)
    yield from _traffic(spec)


def validate_change(spec: Obj, old: Obj) -> Errors:
    yield from families.validate_change(spec, old)
    chosen = spec.get("loadBalancerClass")
    if types.is_load_balancer(spec) and types.is_load_balancer(old) and chosen != old.get("loadBalancerClass"):
        yield field.invalid("spec.loadBalancerClass", chosen, "may not change once set")
    checked = types.has_health_check(spec) and types.has_health_check(old)
    if checked and spec["healthCheckNodePort"] != old["healthCheckNodePort"]:
        yield field.forbidden("spec.healthCheckNodePort", "field is immutable")


def _fit_to_type(spec: Obj) -> Errors:
    if types.has_cluster_ip(spec):
        if "ports" not in spec and not types.is_headless(spec):
            yield field.required("spec.ports")
        if types.has_node_ports(spec) and types.is_headless(spec):
            yield field.invalid("spec.clusterIPs[0]", "None", f"may not be set to 'None' for {spec['type']} services")
        return
    for name in ("clusterIPs", "ipFamilies", "ipFamilyPolicy"):
        if name in spec:
            yield field.forbidden(f"spec.{name}", "may not be set for ExternalName services")
    if target := spec.get("externalName", "").removesuffix("."):
        yield from checks.follows(names.dns_subdomain, "spec.externalName", target)
    else:
        yield field.required("spec.externalName")


def _ports(ports: list[Obj]) -> Errors:
    seen: set[str] = set()
    for index, port in enumerate(ports):
        at = f"spec.ports[{index}]"
        if name := port.get("name"):
            yield from checks.follows(names.dns_label, f"{at}.name", name)
            if name in seen:
                yield field.duplicate(f"{at}.name", name)
            seen.add(name)
        elif len(ports) > 1:
            yield field.required(f"{at}.name")
        yield from checks.follows(names.port_number, f"{at}.port", port["port"])
        yield from checks.one_of(f"{at}.protocol", port["protocol"], PROTOCOLS)
        yield from checks.follows(names.port_number_or_name, f"{at}.targetPort", port["targetPort"])
        if "appProtocol" in port:
            yield from checks.follows(names.qualified_name, f"{at}.appProtocol", port["appProtocol"])


def _port_clashes(spec: Obj) -> Errors:
    ports = spec.get("ports", ())
    for index, port in enumerate(ports if spec["type"] == "ClusterIP" else ()):
        if "nodePort" in port:
            yield field.forbidden(f"spec.ports[{index}].nodePort", "may not be used when `type` is 'ClusterIP'")
    for index, port in _repeated(ports, "nodePort"):
        yield field.duplicate(f"spec.ports[{index}].nodePort", port["nodePort"])
    for index, port in _repeated(ports, "port"):
        shown = {"Name": "", "Protocol": port["protocol"], "AppProtocol": None, "Port": port["port"]}
        yield field.duplicate(f"spec.ports[{index}]", shown | {"TargetPort": 0, "NodePort": 0})


def _repeated(ports: list[Obj], number: str) -> Iterator[tuple[int, Obj]]:
    first: dict[tuple[str, int], int] = {}
    for index, port in enumerate(ports):
        if number in port and first.setdefault((port["protocol"], port[number]), index) != index:
            yield index, port


def _load_balancer(service: Obj) -> Errors:
    spec = service["spec"]
    balanced = types.is_load_balancer(spec)
    path, ranges = "spec.LoadBalancerSourceRanges", None
    if "loadBalancerSourceRanges" in spec:
        ranges = [(f"{path}[{index}]", text) for index, text in enumerate(spec["loadBalancerSourceRanges"])]
    elif (listed := annotations_of(service).get(_SOURCE_RANGES)) is not None:
        path = f"metadata.annotations[{_SOURCE_RANGES}]"
        ranges = [(path, text) for text in listed.split(",") if listed.strip()]
    if ranges is not None and not balanced:
        yield field.forbidden(path, _ONLY_LOAD_BALANCER)
    for at, text in ranges or ():
        yield from checks.follows(addresses.cidr, at, text.strip())
    for name in ("allocateLoadBalancerNodePorts", "loadBalancerClass"):
        if name in spec and not balanced:
            yield field.forbidden(f"spec.{name}", _ONLY_LOAD_BALANCER)
    if "loadBalancerClass" in spec and balanced:
        yield from checks.follows(names.qualified_name, "spec.loadBalancerClass", spec["loadBalancerClass"])


def _traffic(spec: Obj) -> Errors:
    path, policy = "spec.externalTrafficPolicy", spec.get("externalTrafficPolicy")
    if types.is_external(spec):
        yield from checks.one_of(path, policy, _TRAFFIC_POLICIES)
    elif policy:
        yield field.invalid(path, policy, "may only be set for externally-accessible services")
    if "healthCheckNodePort" in spec and not types.has_health_check(spec):
        detail = "may only be set when `type` is 'LoadBalancer' and `externalTrafficPolicy` is 'Local'"
        yield field.invalid("spec.healthCheckNodePort", spec["healthCheckNodePort"], detail)
    elif "healthCheckNodePort" in spec:
        yield from checks.follows(names.port_number, "spec.healthCheckNodePort", spec["healthCheckNodePort"])
    distributions = ("PreferClose", "PreferSameZone", "PreferSameNode")
    for name, supported in (("internalTrafficPolicy", _TRAFFIC_POLICIES), ("trafficDistribution", distributions)):
        if name in spec:
            yield from checks.one_of(f"spec.{name}", spec[name], supported)


def validate_status(service: Obj) -> Errors:
    path, points = "status.loadBalancer.ingress", dig(service, "status", "loadBalancer", "ingress", default=())
    if points and not types.is_load_balancer(service["spec"]):
        yield field.forbidden(path, "may only be used when `spec.type` is 'LoadBalancer'")
        return
    for index, point in enumerate(points):
        at = f"{path}[{index}]"
        if "ip" in point:
            yield from checks.follows(addresses.ip, f"{at}.ip", point["ip"])
            yield from checks.one_of(f"{at}.ipMode", point.get("ipMode"), ("Proxy", "VIP"))
        elif "ipMode" in point:
            yield field.forbidden(f"{at}.ipMode", "may not be specified when `ip` is not set")
        if hostname := point.get("hostname"):
            yield from checks.follows(names.dns_subdomain, f"{at}.hostname", hostname)
            if addresses.family(hostname):
                yield field.invalid(f"{at}.hostname", hostname, "must be a DNS name, not an IP address")


def warnings(service: Obj) -> Iterator[str]:
    spec = service["spec"]
    if _TOPOLOGY_HINTS in annotations_of(service):
        yield f"annotation {_TOPOLOGY_HINTS} is deprecated, please use {_TOPOLOGY_MODE} instead"
    yield from addresses.ip_warnings("spec.clusterIPs[0]", spec.get("clusterIP", ""))
    if types.is_headless(spec):
        yield from (f"spec.{name} is ignored for headless services" for name in _ignored_when_headless(spec))
    for index, ip in enumerate(spec.get("externalIPs", ())):
        yield from addresses.ip_warnings(f"spec.externalIPs[{index}]", ip)
    yield from addresses.ip_warnings("spec.loadBalancerIP", spec.get("loadBalancerIP", ""))
    for index, text in enumerate(spec.get("loadBalancerSourceRanges", ())):
        yield from addresses.cidr_warnings(f"spec.loadBalancerSourceRanges[{index}]", text)
    if not types.has_cluster_ip(spec) and "externalIPs" in spec:
        yield 'spec.externalIPs is ignored when spec.type is "ExternalName"'
    if types.has_cluster_ip(spec) and "externalName" in spec:
        yield 'spec.externalName is ignored when spec.type is not "ExternalName"'


def _ignored_when_headless(spec: Obj) -> Iterator[str]:
    yield from (name for name in ("loadBalancerIP", "externalIPs") if name in spec)
    if spec["sessionAffinity"] != "None":
        yield "SessionAffinity"
