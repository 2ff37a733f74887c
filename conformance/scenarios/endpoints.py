"""Endpoints and EndpointSlices, and the controllers that write them."""

from conformance.client import Obj
from conformance.harness import Kind, Recorder, scenario
from conformance.harness.kinds import PODS, SERVICES
from conformance.harness.manifests import container, merged, pod, with_metadata

ENDPOINTS = Kind("v1", "Endpoints", "endpoints")
SLICES = Kind("discovery.k8s.io/v1", "EndpointSlice", "endpointslices")


def start(api: Recorder, name: str, colour: str, image: str = "shop:1", **spec: object) -> None:
    manifest = pod(name, image, nodeName="node-1", **spec)
    api.quiet.create(PODS, with_metadata(manifest, labels={"app": "web", "colour": colour}))
    api.wait(PODS, name, lambda started: started["status"]["phase"] == "Running")


def states(slices: list[Obj]) -> dict[str, bool]:
    listed = (endpoint for each in slices for endpoint in each["endpoints"] or ())
    return {endpoint["targetRef"]["name"]: endpoint["conditions"]["ready"] for endpoint in listed}


def ready_names(endpoints: Obj) -> set[str]:
    listed = (address for subset in endpoints.get("subsets", ()) for address in subset.get("addresses", ()))
    return {address["targetRef"]["name"] for address in listed}


def note_backends(api: Recorder, **ready: bool) -> None:
    """Less what depends on how changes were batched, and in an order that does not depend on addresses."""
    slices = api.wait_items(SLICES, lambda found: found and states(found) == ready)
    endpoints = api.wait(ENDPOINTS, "web", lambda found: ready_names(found) == set(filter(ready.get, ready)))
    for subset in endpoints.get("subsets", ()):
        for name in ("addresses", "notReadyAddresses"):
            subset.get(name, []).sort(key=lambda address: address["targetRef"]["name"])
    endpoints.get("subsets", []).sort(key=lambda subset: str(subset.get("ports")))
    for each in slices:
        (each["endpoints"] or []).sort(key=lambda endpoint: endpoint["targetRef"]["name"])
    varying = dict.fromkeys(("annotations", "generation", "managedFields", "resourceVersion", "uid", "name"))
    for each in (endpoints, *sorted(slices, key=lambda each: str(each["ports"]))):
        api.note(each["kind"], merged(each, {"metadata": varying}))


@scenario()
def a_new_service_gets_both_kinds(api: Recorder) -> None:
    start(api, "a", "blue")
    ports = [{"name": f"p{number}", "port": number} for number in range(80, 85)]
    ports += [{"name": "grpc", "port": 90, "appProtocol": "grpc"}]
    for name, app in (("web", "web"), ("idle", "none")):
        spec = {"selector": {"app": app}, "ports": ports, "trafficDistribution": "PreferSameNode"}
        api.create(SERVICES, SERVICES(name, metadata={"labels": {"team": "shop"}}, spec=spec))
        api.note("endpoints", api.wait(ENDPOINTS, name))
        api.note("slices", api.wait_items(SLICES, bool, labels=f"kubernetes.io/service-name={name}"))
    api.kubectl("get", "endpoints,endpointslices", "-l", "team=shop")
    api.delete(SERVICES, "web")
    api.wait_gone(ENDPOINTS, "web")


@scenario()
def traffic_moves_from_blue_to_green(api: Recorder) -> None:
    start(api, "a", "blue")
    start(api, "b", "green")
    start(api, "c", "green", "shop:never-ready")
    api.create(SERVICES, SERVICES("web", spec={"selector": {"app": "web", "colour": "blue"}, "ports": [{"port": 80}]}))
    note_backends(api, a=True)
    api.patch(SERVICES, "web", {"spec": {"selector": {"colour": "green"}}})
    note_backends(api, b=True, c=False)
    api.quiet.patch(PODS, "a", {"metadata": {"labels": {"colour": "green"}}})
    api.quiet.delete(PODS, "b")
    api.wait_gone(PODS, "b")
    note_backends(api, a=True, c=False)
    api.patch(SERVICES, "web", {"spec": {"publishNotReadyAddresses": True}})
    note_backends(api, a=True, c=True)
    api.patch(SERVICES, "web", {"spec": {"selector": {"colour": "red"}}})
    note_backends(api)


@scenario()
def named_ports_and_hostnames(api: Recorder) -> None:
    for name, number in (("a", 8080), ("b", 9090)):
        containers = [container(ports=[{"name": "http", "containerPort": number}])]
        start(api, name, "blue", containers=containers, hostname=name, subdomain="web" if name == "a" else "other")
    start(api, "c", "blue")
    ports = [{"name": "http", "port": 80, "targetPort": "http"}, {"name": "admin", "port": 81}]
    api.create(SERVICES, SERVICES("web", spec={"clusterIP": "None", "selector": {"app": "web"}, "ports": ports}))
    note_backends(api, a=True, b=True, c=True)
    api.patch(SERVICES, "web", {"spec": {"ports": None}})
    api.wait_items(SLICES, lambda found: len(found) == 1)
    api.wait(ENDPOINTS, "web", lambda found: len(found["subsets"]) == 1)
    note_backends(api, a=True, b=True, c=True)


@scenario()
def handwritten_endpoints_are_mirrored(api: Recorder) -> None:
    subset = {"addresses": [{"ip": "192.0.2.7", "hostname": "one"}], "ports": [{"port": 5432}]}
    metadata = {"labels": {"team": "shop"}, "annotations": {"note": "kept"}}
    api.create(SERVICES, SERVICES("db", spec={"ports": [{"port": 5432}]}))
    api.create(ENDPOINTS, ENDPOINTS("db", metadata=metadata, subsets=[subset]))
    api.note("mirror", api.wait_items(SLICES, bool))
    api.patch(ENDPOINTS, "db", {"subsets": [{"notReadyAddresses": [{"ip": "192.0.2.8"}], "ports": [{"port": 1}]}]})
    api.note("changed", api.wait_items(SLICES, lambda found: [each["ports"][0]["port"] for each in found] == [1]))
    api.patch(ENDPOINTS, "db", {"metadata": {"labels": {"endpointslice.kubernetes.io/skip-mirror": "true"}}})
    api.wait_items(SLICES, lambda found: not found)


@scenario()
def endpoints_are_checked_and_shown(api: Recorder) -> None:
    wrong = [{"ip": "x", "hostname": "A", "nodeName": "B"}, {"ip": "127.0.0.1"}, {"ip": ""}]
    ports = [{"port": 0}, {"name": "A", "port": 1, "protocol": "x", "appProtocol": "?"}]
    api.create(ENDPOINTS, ENDPOINTS("a", subsets=[{}, {"notReadyAddresses": wrong, "ports": ports}]))
    listed = [{"ip": ip} for ip in ("192.0.2.9", "2001:DB8::1", "192.0.2.01", "192.0.2.9")]
    api.create(ENDPOINTS, ENDPOINTS("a", subsets=[{"addresses": listed, "ports": [{"port": 80}]}]))
    api.create(ENDPOINTS, ENDPOINTS("b", subsets=[{"addresses": listed[:1]}]))
    api.create(ENDPOINTS, ENDPOINTS("c", subsets=[{"notReadyAddresses": listed[:1]}]))
    api.replace(ENDPOINTS, ENDPOINTS("d"))
    api.kubectl("get", "ep")
    api.delete(ENDPOINTS, "d")


@scenario()
def slices_are_checked_and_shown(api: Recorder) -> None:
    def of(name: str, address_type: str, *addresses: str, **fields: object) -> Obj:
        return SLICES(name, addressType=address_type, endpoints=[{"addresses": addresses}], **fields)

    hints = {"forZones": [{"name": "?"}, {"name": "?"}], "forNodes": [{"name": "a"}] * 9}
    for manifest in (
        SLICES("a"),
        of("a", "IP"),
        of("a", "IPv4", "x", "2001:db8::1", "127.0.0.1"),
        of("a", "IPv6", "192.0.2.1", "x", "::ffff:1.2.3.4", "01.2.3.4", "FE80::1", "::1"),
        of("a", "FQDN", "", "db", "A.b", f"{'a' * 64}.com"),
        of("a", "IPv4", *["192.0.2.1"] * 101),
        of("a", "IPv4", "192.0.2.1", ports=[{}, {}, {"name": "A", "protocol": "x", "appProtocol": "?", "port": 0}]),
        SLICES("a", addressType="IPv4", endpoints=[{"hostname": "A", "nodeName": "B", "hints": hints}]),
        of("a", "IPv4", "192.0.2.01", "192.0.2.2", "192.0.2.3", "192.0.2.4", ports=[{}, {"name": "b", "port": 1}]),
        of("b", "FQDN", "db.example.com.", ports=[{"name": "any"}]),
        of("c", "IPv6", "2001:DB8::1"),
        SLICES("d", addressType="IPv4", endpoints=[], ports=[]),
        SLICES("e", addressType="IPv4", endpoints=[{"addresses": ["192.0.2.1"], "deprecatedTopology": {"a": "b"}}]),
    ):
        api.create(SLICES, manifest)
    api.patch(SLICES, "d", {"addressType": "IPv6"})
    api.patch(SLICES, "d", {"endpoints": []})
    api.patch(SLICES, "b", {"metadata": {"labels": {"a": "b"}}})
    api.patch(SLICES, "b", {"metadata": {"annotations": {"a": "b"}}})
    api.kubectl("get", "endpointslices")
