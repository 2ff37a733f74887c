"""What an update of a Service inherits, and what a change of its type sheds. Each function edits the new spec."""

from fakeapi.meta.objects import Obj, put

from . import service_types as types


def keep_allocated(spec: Obj, old: Obj) -> None:
    """A manifest that leaves out what the server allocated can be sent again."""
    if types.has_cluster_ip(spec) and types.has_cluster_ip(old):
        for name in ("clusterIP", "clusterIPs"):
            put(spec, name, spec.get(name) or old.get(name))
    if types.allocates_node_ports(spec) and types.allocates_node_ports(old):
        named, asked_for = {port.get("name"): port.get("nodePort") for port in old["ports"]}, types.node_ports(spec)
        for port in spec.get("ports", ()):
            if "nodePort" not in port and (before := named.get(port.get("name"))) not in asked_for:
                put(port, "nodePort", before)
    if types.has_health_check(spec) and types.has_health_check(old):
        spec.setdefault("healthCheckNodePort", old["healthCheckNodePort"])


def align_cluster_ips(spec: Obj, old: Obj) -> None:
    """A client that knows only `clusterIP` changes `clusterIPs` with it. On create, `old` is empty."""
    if spec.get("clusterIP") == old.get("clusterIP"):
        put(spec, "clusterIPs", spec.get("clusterIPs") or old.get("clusterIPs"))
    elif spec.get("clusterIPs") == old.get("clusterIPs"):
        put(spec, "clusterIPs", "clusterIP" in spec and [spec["clusterIP"]])


def drop_outdated(spec: Obj, old: Obj) -> None:
    """Fields that only the former type had go, unless this update changes them, which validation then refuses."""
    groups = (
        (types.has_cluster_ip, ("clusterIP", "clusterIPs")),
        (types.has_cluster_ip, ("ipFamilies",)),
        (types.has_cluster_ip, ("ipFamilyPolicy",)),
        (types.has_health_check, ("healthCheckNodePort",)),
        (types.is_load_balancer, ("allocateLoadBalancerNodePorts",)),
        (types.is_load_balancer, ("loadBalancerClass",)),
        (types.is_external, ("externalTrafficPolicy",)),
    )
    for applies, fields in groups:
        if applies(old) and not applies(spec) and all(spec.get(name) == old.get(name) for name in fields):
            for name in fields:
                spec.pop(name, None)
    if types.has_node_ports(old) and not types.has_node_ports(spec) and types.node_ports(spec) <= types.node_ports(old):
        for port in spec.get("ports", ()):
            port.pop("nodePort", None)
