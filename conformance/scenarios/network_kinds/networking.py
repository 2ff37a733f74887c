"""The kinds of networking.k8s.io."""

from typing import Any

from conformance.client import Obj
from conformance.harness import Kind, Recorder, scenario
from conformance.harness.manifests import merged, with_metadata

from ..workload_kinds.trials import DRY, STAMP, show_table, try_creates, try_statuses, whole_status

GROUP = "networking.k8s.io/v1"
INGRESSES = Kind(GROUP, "Ingress", "ingresses")
POLICIES = Kind(GROUP, "NetworkPolicy", "networkpolicies")
CLASSES = Kind(GROUP, "IngressClass", "ingressclasses", namespaced=False)
ADDRESSES = Kind(GROUP, "IPAddress", "ipaddresses", namespaced=False)
RANGES = Kind(GROUP, "ServiceCIDR", "servicecidrs", namespaced=False)
WEB = {"service": {"name": "web", "port": {"number": 80}}}
BY_ANNOTATION = {"kubernetes.io/ingress.class": "old"}
HOSTS = ("a.example", "*.a.example", "*", "a.*.example", "A", "1.2.3.4", "01.2.3.4", "::1", "a:80", "", "h" * 254)


def rule(**route: Any) -> Obj:
    return {"http": {"paths": [merged({"path": "/", "pathType": "Prefix", "backend": WEB}, route)]}}


def try_changes(api: Recorder, kind: Kind, name: str, *patches: Obj) -> None:
    """Then the rest of an object's life: replaced without a version, put where there is none, and deleted."""
    for patch in (*patches, {"metadata": {"finalizers": ["bare"]}}):
        api.patch(kind, name, patch, query=DRY)
    api.table(kind, name, query={"includeObject": "None"})
    api.list(kind, fields="spec.nothing=here")
    body = api.get(kind, name).body
    api.replace(kind, body | {"metadata": {"name": name, "labels": {"a": "b"}}})
    api.delete(kind, name)
    api.replace(kind, body | {"metadata": {"name": name}}, query=DRY)


@scenario()
def ingress_rules_are_validated(api: Recorder) -> None:
    paths = ("/a", "a", "", "//", "/./a/../%2f%2F", "/a/..", "/.")
    rules: list[Obj] = [
        *({"host": host} for host in HOSTS),
        *(rule(path=path, pathType=kind) for path in paths for kind in ("Exact", "ImplementationSpecific")),
        *(rule(pathType=kind, path="a") for kind in (None, "", "Regex", "Prefix")),
        {"http": {}},
        {"host": "*.a.example", "http": {"paths": [{"pathType": "Exact"}]}},
    ]
    specs: list[Obj] = [
        *({"rules": [each]} for each in rules),
        {"tls": [{"hosts": list(HOSTS), "secretName": "Bad"}, {}, {"secretName": "a.b"}]},
        {"defaultBackend": None, "ingressClassName": "a", "tls": [{"hosts": ["a"]}, {"secretName": "b"}]},
        *({"ingressClassName": name} for name in ("", "A", "a.b")),
    ]
    try_creates(api, INGRESSES, INGRESSES("web", spec={"defaultBackend": WEB}), specs)


@scenario()
def ingress_backends_are_validated(api: Recorder) -> None:
    ports: list[Obj] = [
        {},
        {"number": -1},
        {"number": 70000},
        {"name": "http"},
        {"name": "80"},
        {"name": "a", "number": 1},
    ]
    references: list[Obj] = [{}, {"kind": "Bucket", "name": "a"}, {"apiGroup": "", "kind": "a/b", "name": ".."}]
    for backend in (
        {},
        *({"service": {"name": "web", "port": port}} for port in ports),
        *({"service": {"name": name, "port": {"number": 1}}} for name in ("", "1a", "a.b")),
        *({"resource": reference} for reference in references),
        WEB | {"resource": references[1]},
    ):
        api.create(INGRESSES, INGRESSES("web", spec={"defaultBackend": backend}), query=DRY)


@scenario()
def ingress_is_updated(api: Recorder) -> None:
    base = INGRESSES("web", spec={"defaultBackend": WEB}, status={"loadBalancer": {"ingress": [{"ip": "1.1.1.1"}]}})
    annotated = with_metadata(base, annotations=BY_ANNOTATION)
    for name in ("old", "new", None):
        api.create(INGRESSES, merged(annotated, {"spec": {"ingressClassName": name}}), query=DRY)
    api.create(INGRESSES, base)
    points: list[Obj] = [
        *({"ip": ip} for ip in ("1.2.3.4", "x", "01.2.3.4", "2001:DB8::1")),
        *({"hostname": host} for host in ("lb.example", "A", "1.2.3.4")),
        {"ports": [{"port": -1, "protocol": "X"}]},
    ]
    try_statuses(api, INGRESSES, "web", [{}, *({"loadBalancer": {"ingress": [point]}} for point in points)])
    both = {"metadata": {"annotations": BY_ANNOTATION}, "spec": {"ingressClassName": "new"}}
    api.patch(INGRESSES, "web", both, sub="status", query=DRY)
    try_changes(api, INGRESSES, "web", both, {"metadata": both["metadata"]}, {"spec": {"defaultBackend": None}})


@scenario()
def ingresses_are_tabulated(api: Recorder) -> None:
    for index, hosts in enumerate(("-", "a-", "abc", "abc-", "abcde", "-abc", "-abcd")):
        rules = [{"host": host.strip("-")} for host in hosts]
        api.quiet.create(INGRESSES, INGRESSES(f"web-{index}", spec={"rules": rules}))
    api.quiet.patch(INGRESSES, "web-1", {"spec": {"ingressClassName": "edge", "tls": [{}]}})
    points = [{"hostname": f"load-balancer-{n}.example"} for n in (2, 1, 1)] + [{"ip": "1.2.3.4", "hostname": "a"}, {}]
    api.patch(INGRESSES, "web-1", whole_status({"loadBalancer": {"ingress": points}}), type="json", sub="status")
    show_table(api, INGRESSES)


@scenario()
def kubectl_creates_an_ingress(api: Recorder) -> None:
    rules = ("--rule=a.example/shop*=web:80,tls=cert", "--rule=/=web:http", "--default-backend=other:8080")
    api.kubectl("create", "ingress", "web", "--class=edge", *rules)
    api.get(INGRESSES, "web")
    api.kubectl("get", "ing", "-o", "wide")
    api.kubectl("create", "ingress", "bad", "--rule=A/=web:80")


@scenario()
def ingress_classes_are_validated(api: Recorder) -> None:
    name, config = api.unique("edge"), {"kind": "Config", "name": "a"}
    base = CLASSES(name, spec={"controller": "example.com/edge"})
    parameters: list[Obj] = [
        {},
        config | {"apiGroup": "A", "kind": "%"},
        *(config | {"scope": scope} for scope in ("", "Node", "Namespace")),
        *(config | {"scope": scope, "namespace": "A"} for scope in ("Cluster", "Node", "Namespace")),
    ]
    specs: list[Obj] = [
        *({"controller": text} for text in ("edge", "/a", "a/", "A/b c", "a/b/c", "a/" + "b" * 249)),
        *({"parameters": each} for each in parameters),
    ]
    try_creates(api, CLASSES, base, specs)
    api.create(CLASSES, merged(base, {"spec": {"parameters": config | {"apiGroup": "example.com"}}}))
    try_changes(api, CLASSES, name, *({"spec": spec} for spec in ({"controller": "b"}, {"parameters": None})))


@scenario(exclusive=True)
def default_ingress_class_is_given(api: Recorder) -> None:
    default = {"annotations": {"ingressclass.kubernetes.io/is-default-class": "true"}}
    api.create(CLASSES, CLASSES(api.unique("edge"), metadata=default, spec={"controller": "example.com/edge"}))
    base = INGRESSES("web", spec={"defaultBackend": WEB})
    api.wait_until(lambda: "ingressClassName" in api.quiet.create(INGRESSES, base, query=DRY).body["spec"], "a class")
    api.create(INGRESSES, with_metadata(base, annotations=BY_ANNOTATION), query=DRY)
    api.create(INGRESSES, merged(base, {"spec": {"ingressClassName": "own"}}), query=DRY)
    api.create(INGRESSES, base)
    api.patch(INGRESSES, "web", {"spec": {"ingressClassName": None}})


@scenario()
def network_policies_are_validated(api: Recorder) -> None:
    bad = {"matchLabels": {"a": "-"}, "matchExpressions": [{"key": "a", "operator": "In"}]}
    ports: list[Obj] = [
        {},
        *({"protocol": protocol} for protocol in ("SCTP", "tcp", "")),
        *({"port": port} for port in (0, 80, "http", "80", "")),
        *({"port": port, "endPort": end} for port, end in ((1, 2), (2, 1), (5, 0), (1, 70000), ("A", 1), (None, 1))),
    ]
    cidrs = ("", "x", "1.2.3.4", "1.2.3.4/8", "01.0.0.0/8", "2001:DB8::/64", "::ffff:1.2.3.0/120", "0.0.0.0/0")
    holes = ("1.1.0.0/16", "1.1.1.1/16", "1.0.0.0/8", "2.0.0.0/16", "x", "", "::/64")
    peers: list[Obj] = [
        {},
        {"podSelector": {}, "namespaceSelector": {}},
        {"podSelector": bad, "namespaceSelector": bad, "ipBlock": {"cidr": "1.0.0.0/8"}},
        *({"ipBlock": {"cidr": cidr}} for cidr in cidrs),
        *({"ipBlock": {"cidr": "1.0.0.0/8", "except": [hole]}} for hole in holes),
        {"ipBlock": {"cidr": "1.0.0.0/8", "except": list(holes)}},
        {"ipBlock": {"cidr": "x", "except": ["y"]}},
    ]
    specs: list[Obj] = [
        {"podSelector": bad},
        {"egress": []},
        *({"policyTypes": types} for types in ([], ["Egress"], ["x", "Ingress"], ["Ingress", "Egress", "x"])),
        *({"egress": [{"ports": [port]}]} for port in ports),
        *({"ingress": [{"from": [peer]}], "egress": [{}, {"to": [peer]}]} for peer in peers),
    ]
    try_creates(api, POLICIES, POLICIES("deny", spec={}), specs)


@scenario()
def network_policy_is_updated(api: Recorder) -> None:
    selector = {"matchLabels": {"b": "c"}, "matchExpressions": [{"key": "a", "operator": "In", "values": ["y", "x"]}]}
    api.create(POLICIES, POLICIES("all"))
    api.create(POLICIES, POLICIES("some", spec={"podSelector": selector}))
    show_table(api, POLICIES)
    loose = {"egress": [{"to": [{"ipBlock": {"cidr": "1.2.3.4/8"}}]}]}
    try_changes(api, POLICIES, "some", {"spec": loose}, {"spec": {"policyTypes": ["x"]}})


@scenario()
def ip_addresses_are_validated(api: Recorder) -> None:
    name, parent = "192.0.2.77", {"group": "example.com", "resource": "Gateways", "namespace": "a", "name": "b"}
    base = ADDRESSES(name, spec={"parentRef": parent})
    parents = (None, dict.fromkeys(parent), dict.fromkeys(parent, "a/%"), {"group": None, "namespace": None})
    names = ("2001:db8::1", "2001:DB8::1", "192.0.2.01", "::ffff:192.0.2.1")
    try_creates(api, ADDRESSES, base, ({"parentRef": each} for each in parents), names)
    api.create(ADDRESSES, base)
    try_changes(api, ADDRESSES, name, *({"spec": {"parentRef": each}} for each in (None, {"name": "c"})))


@scenario()
def service_cidrs_are_validated(api: Recorder) -> None:
    """All in dry runs: a real range would change how the other scenarios' Services get their addresses."""
    four, six = "192.0.2.0/24", "2001:db8::/64"
    odd = ("x", "", "192.0.2.1/24", "192.0.02.0/24", "192.0.2.0/024", "2001:DB8::/64", "::ffff:192.0.2.0/120")
    lists = [[six, four], [four, four], [four, "x"], [four, six, six], *([text] for text in odd)]
    try_creates(api, RANGES, RANGES("more", spec={"cidrs": [four]}), ({"cidrs": each} for each in lists))
    default = api.quiet.get(RANGES, "kubernetes").body
    own = default["spec"]["cidrs"][0]
    api.note("conditions", default["status"]["conditions"])
    api.table(RANGES, "kubernetes", query={"includeObject": "None"})
    for cidrs in ([], [four], [own, four], [own, "x"], [six, own], [own, six, six]):
        api.patch(RANGES, "kubernetes", {"spec": {"cidrs": cidrs}}, query=DRY)
    widened = api.quiet.patch(RANGES, "kubernetes", {"spec": {"cidrs": [own, six]}}, query=DRY)
    status = {"conditions": [{"type": "-", "status": "Maybe", "lastTransitionTime": STAMP}]}
    lenient = api.quiet.patch(RANGES, "kubernetes", {"status": status}, sub="status", query=DRY)
    api.note("accepted", [widened.body["spec"], lenient.body["status"]])
