"""Services: defaults, validation, allocation and changes of type."""

from conformance.client import Obj
from conformance.harness import Recorder, scenario
from conformance.harness.kinds import SERVICES

DRY = {"dryRun": "All"}
HTTP = [{"port": 80}]
# With a class, no controller on either side gives it an address.
BALANCED = {"type": "LoadBalancer", "loadBalancerClass": "example.com/lb"}
EXTERNAL = {"type": "ExternalName", "externalName": "db.example.com"}
HEADLESS = {"clusterIP": "None"}
RANGES = "service.beta.kubernetes.io/load-balancer-source-ranges"
HINTS, MODE = "service.kubernetes.io/topology-aware-hints", "service.kubernetes.io/topology-mode"


def service(name: str = "web", /, **spec: object) -> Obj:
    return SERVICES(name, spec={"ports": HTTP} | spec)


def try_each(api: Recorder, *specs: Obj) -> None:
    for spec in specs:
        api.create(SERVICES, service(**spec), query=DRY)


@scenario()
def defaults_follow_the_type(api: Recorder) -> None:
    dns = [{"name": "tcp", "port": 53}, {"name": "udp", "port": 53, "protocol": "UDP"}, {"name": "web", "port": 80}]
    try_each(
        api,
        {"ports": [{"port": 80, "targetPort": ""}], "sessionAffinity": "ClientIP"},
        {"sessionAffinityConfig": {"clientIP": {"timeoutSeconds": 5}}, "ipFamilyPolicy": "PreferDualStack"},
        {"type": "NodePort", "ports": dns},
        BALANCED | {"externalTrafficPolicy": "Local"},
        BALANCED | {"allocateLoadBalancerNodePorts": False},
        HEADLESS | {"ports": []},
        HEADLESS | {"ipFamilies": ["IPv6"]},
        HEADLESS | {"selector": {"app": "web"}},
        EXTERNAL | {"internalTrafficPolicy": "Local"},
    )
    api.create(SERVICES, service("dns", type="NodePort", ports=dns))
    api.replace(SERVICES, service("by-put"))
    api.delete(SERVICES, "by-put")


@scenario()
def invalid_specs_are_refused(api: Recorder) -> None:
    twice = [{"name": "a", "port": 80, "nodePort": 30001}] * 2
    try_each(
        api,
        {"ports": []},
        {
            "ports": [
                {"port": 0},
                {"name": "A", "port": 70000, "protocol": "tcp", "targetPort": "-", "appProtocol": "?"},
            ]
        },
        {"ports": twice},
        {"type": "Other", "sessionAffinity": "Sticky", "selector": {"a b": "c"}},
        {"sessionAffinity": "ClientIP", "sessionAffinityConfig": {"clientIP": {"timeoutSeconds": 0}}},
        HEADLESS | {"type": "NodePort"},
        HEADLESS | BALANCED,
        {"type": "ExternalName", "clusterIP": "None", "ipFamilies": ["IPv4"], "ipFamilyPolicy": "SingleStack"},
        EXTERNAL | {"externalName": "http://db"},
        {"externalIPs": ["x", "0.0.0.0", "127.0.0.1", "169.254.0.1", "224.0.0.1", "ff02::1", "fe80::1%a", "1.2.3"]},
        {"loadBalancerSourceRanges": ["x"], "allocateLoadBalancerNodePorts": True, "loadBalancerClass": "a"},
        BALANCED | {"loadBalancerSourceRanges": [" 10.0.0.0/8 ", "10.0.0.0/33", "10.0.0.1"], "loadBalancerClass": "?"},
        {"externalTrafficPolicy": "Local", "healthCheckNodePort": 30002},
        {"type": "NodePort", "externalTrafficPolicy": "x", "internalTrafficPolicy": "x", "trafficDistribution": "x"},
    )
    annotations = {RANGES: "10.0.0.0/8, x", HINTS: "Auto", MODE: "Disabled"}
    api.create(SERVICES, SERVICES("1st", metadata={"annotations": annotations}, spec={"ports": HTTP}))


@scenario()
def the_cluster_has_ipv4_alone(api: Recorder) -> None:
    try_each(
        api,
        {"clusterIP": "x"},
        {"clusterIP": "fd00::1"},
        {"clusterIPs": ["10.96.0.77"]},
        {"clusterIP": "10.96.0.77", "clusterIPs": ["10.96.0.78"]},
        {"clusterIP": "10.96.0.77", "clusterIPs": ["10.96.0.77", "10.96.0.78", "10.96.0.79"]},
        {"clusterIP": "10.96.0.77", "clusterIPs": ["10.96.0.77", "fd00::1"]},
        {"clusterIP": "10.96.0.77", "ipFamilies": ["IPv6"]},
        HEADLESS | {"clusterIPs": ["None", "10.96.0.77"]},
        HEADLESS | {"ipFamilies": ["IPv6"], "selector": {"app": "web"}},
        {"ipFamilies": ["IPv5", "IPv4", "IPv4"], "ipFamilyPolicy": "Triple"},
        {"ipFamilies": ["IPv4", "IPv6"]},
        {"ipFamilies": ["IPv4", "IPv6"], "ipFamilyPolicy": "RequireDualStack"},
    )
    api.create(SERVICES, service(**HEADLESS))
    for spec in (
        {"ipFamilies": ["IPv4"]},
        {"selector": {"app": "web"}},
        {"ipFamilyPolicy": "SingleStack"},
        {"ipFamilies": ["IPv6"]},
        {"clusterIP": "10.96.0.77"},
    ):
        api.patch(SERVICES, "web", {"spec": spec})


@scenario()
def doubtful_specs_bring_warnings(api: Recorder) -> None:
    ranges = ["10.0.0.1/8", "010.0.0.0/8", "10.0.0.0/08", "2001:DB8::/64", "2001:DB8::1/64", "::ffff:1.2.3.0/120"]
    try_each(
        api,
        HEADLESS | {"loadBalancerIP": "1.2.3.4", "externalIPs": ["1.2.3.4"], "sessionAffinity": "ClientIP"},
        {"externalIPs": ["01.2.3.4", "::ffff:1.2.3.4", "2001:DB8:0::1"], "externalName": "db"},
        BALANCED | {"loadBalancerSourceRanges": ranges, "loadBalancerIP": "1.2.3.04"},
        EXTERNAL | {"externalIPs": ["1.2.3.4"]},
    )
    api.create(SERVICES, SERVICES("web", metadata={"annotations": {HINTS: "Auto"}}, spec={"ports": HTTP}))


@scenario()
def what_is_taken_or_out_of_range_is_refused(api: Recorder) -> None:
    for ip in ("10.96.0.1", "10.97.0.1", "10.96.0.0", "10.96.255.255"):
        api.create(SERVICES, service(clusterIP=ip))
        api.create(SERVICES, service(clusterIP=ip), query=DRY)
    api.create(SERVICES, service(type="NodePort", ports=[{"port": 80, "nodePort": 80}]))
    local = BALANCED | {"externalTrafficPolicy": "Local"}
    api.create(SERVICES, service(**local, healthCheckNodePort=80))
    first = api.create(SERVICES, service("first", **local)).body["spec"]
    ports = [{"port": 80, "nodePort": first["healthCheckNodePort"]}]
    for query in ({}, DRY):
        api.create(SERVICES, service(type="NodePort", ports=ports), query=query)
        api.create(SERVICES, service(clusterIP=first["clusterIP"]), query=query)
    api.create(SERVICES, service("first", clusterIP=first["clusterIP"]))
    api.create(SERVICES, service(**local, healthCheckNodePort=first["ports"][0]["nodePort"]))
    api.delete(SERVICES, "first")
    api.create(SERVICES, service(type="NodePort", ports=ports))


@scenario()
def an_update_keeps_what_was_allocated(api: Recorder) -> None:
    manifest = service(**BALANCED, externalTrafficPolicy="Local")
    node_port = api.create(SERVICES, manifest).body["spec"]["ports"][0]["nodePort"]
    api.replace(SERVICES, manifest)
    for spec in (
        {"clusterIP": "10.96.0.77"},
        HEADLESS,
        {"ipFamilies": ["IPv6"]},
        {"healthCheckNodePort": 30003},
        {"loadBalancerClass": "example.com/other"},
        {"loadBalancerClass": None},
        {"ports": [{"name": name, "port": port, "nodePort": node_port} for name, port in (("a", 80), ("b", 81))]},
        {"ports": [{"name": "a", "port": 80, "nodePort": node_port}, {"name": "b", "port": 81}]},
        {"externalTrafficPolicy": "Cluster"},
    ):
        api.patch(SERVICES, "web", {"spec": spec})


@scenario()
def a_new_type_sheds_the_fields_of_the_old(api: Recorder) -> None:
    api.create(SERVICES, service(**BALANCED, externalTrafficPolicy="Local"))
    wrong = [{"ip": "x", "ipMode": "x"}, {"hostname": "1.2.3.4", "ipMode": "VIP"}, {"hostname": "A"}]
    right = {"status": {"loadBalancer": {"ingress": [{"ip": "192.0.2.1"}]}}}
    api.patch(SERVICES, "web", {"status": {"loadBalancer": {"ingress": wrong}}}, sub="status")
    api.patch(SERVICES, "web", right, sub="status")
    for spec in (
        {"type": "NodePort"},
        {"type": "ClusterIP", "ports": [{"port": 80, "nodePort": 30004}]},
        {"type": "ClusterIP"},
        EXTERNAL,
        {"type": "NodePort", "externalName": None},
    ):
        api.patch(SERVICES, "web", {"spec": spec})
    api.patch(SERVICES, "web", right, sub="status")


@scenario()
def services_are_listed(api: Recorder) -> None:
    api.create(SERVICES, service("a", selector={"b": "1", "a": "2"}, externalIPs=["1.2.3.4", "1.2.3.5"]))
    api.create(SERVICES, service("b", **BALANCED))
    api.create(SERVICES, service("c", **BALANCED, externalIPs=["1.2.3.4"]))
    api.create(SERVICES, service("d", **EXTERNAL, ports=[]))
    api.create(SERVICES, service("e", **HEADLESS))
    ingress = [{"hostname": "lb.example.com"}, {"ip": "192.0.2.1"}]
    api.patch(SERVICES, "c", {"status": {"loadBalancer": {"ingress": ingress}}}, sub="status")
    api.kubectl("get", "svc", "-o", "wide")
    for fields in ("spec.type=ExternalName", "spec.clusterIP=None", "spec.ports=1"):
        api.list(SERVICES, fields=fields)
