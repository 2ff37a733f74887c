"""What the comparison with a real server does not show about the networking kinds."""

from fakeapi import Cluster

GROUP = "networking.k8s.io/v1"
WEB = {"defaultBackend": {"service": {"name": "web", "port": {"number": 80}}}}


def manifest(kind, name, spec, **metadata):
    return {"apiVersion": GROUP, "kind": kind, "metadata": {"name": name, **metadata}, "spec": spec}


def test_the_newest_default_ingress_class_counts_and_then_the_first_by_name():
    def add_default(name):
        annotations = {"ingressclass.kubernetes.io/is-default-class": "true"}
        cluster.apply(manifest("IngressClass", name, {"controller": "example.com/edge"}, annotations=annotations))

    def class_given(name):
        cluster.apply(manifest("Ingress", name, WEB))
        return cluster.get(f"ingress/{name}")["spec"].get("ingressClassName")

    with Cluster(frozen=True, seed=1) as cluster:
        assert class_given("first") is None
        add_default("c")
        add_default("b")
        assert class_given("second") == "b"
        cluster.clock.advance(1)
        add_default("d")
        assert class_given("third") == "d"


def test_ranges_and_addresses_say_that_they_are_only_stored(http):
    for plural, body in (
        ("servicecidrs", manifest("ServiceCIDR", "more", {"cidrs": ["192.0.2.0/24"]})),
        ("ipaddresses", manifest("IPAddress", "192.0.2.1", {"parentRef": {"resource": "services", "name": "a"}})),
    ):
        reply = http.send("POST", f"/apis/{GROUP}/{plural}", body)
        assert f"fakeapi stores {body['kind']}" in reply.headers["Warning"]
