"""What the type of a Service implies. Each function takes its spec."""

from fakeapi.meta.objects import Obj


def is_headless(spec: Obj) -> bool:
    return spec.get("clusterIP") == "None"


def has_cluster_ip(spec: Obj) -> bool:
    """Whether the type has one at all. That of a headless Service is `None`."""
    return spec.get("type") != "ExternalName"


def is_load_balancer(spec: Obj) -> bool:
    return spec.get("type") == "LoadBalancer"


def has_node_ports(spec: Obj) -> bool:
    return spec.get("type") in ("NodePort", "LoadBalancer")


def allocates_node_ports(spec: Obj) -> bool:
    """Whether a port that asks for no node port gets one."""
    return spec.get("type") == "NodePort" or (is_load_balancer(spec) and spec["allocateLoadBalancerNodePorts"])


def has_health_check(spec: Obj) -> bool:
    return is_load_balancer(spec) and spec.get("externalTrafficPolicy") == "Local"


def is_external(spec: Obj) -> bool:
    return has_node_ports(spec) or (spec.get("type") == "ClusterIP" and "externalIPs" in spec)


def node_ports(spec: Obj) -> set[int]:
    return {port["nodePort"] for port in spec.get("ports", ()) if "nodePort" in port}
