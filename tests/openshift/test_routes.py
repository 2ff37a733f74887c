"""Routes and the simulated router, beyond what the recordings show."""

import json
from datetime import UTC, datetime
from subprocess import CalledProcessError
from unittest.mock import ANY

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

from fakeapi import Cluster
from tests.openshift.replay import Api

HOST = "www.example.test"
ROUTES = "/apis/route.openshift.io/v1/namespaces/default/routes"


def route(name, namespace="default", **spec):
    metadata, spec = {"name": name, "namespace": namespace}, {"to": {"name": "shop"}} | spec
    return {"apiVersion": "route.openshift.io/v1", "kind": "Route", "metadata": metadata, "spec": spec}


def verdict(cluster, name, namespace="default"):
    (entry,) = cluster.get(f"route/{name}", namespace=namespace)["status"]["ingress"]
    (condition,) = entry["conditions"]
    return "admitted" if condition["status"] == "True" else f"{condition['reason']}: {condition['message']}"


def header(name="X-Shop", type="Set", value="yes"):
    return {"name": name, "action": {"type": type, "set": {"value": value}}}


def sending(*headers):
    return {"httpHeaders": {"actions": {"request": list(headers)}}}


def key_pair():
    key = ec.generate_private_key(ec.SECP256R1())
    name, start = x509.Name.from_rfc4514_string("CN=shop"), datetime.now(UTC)
    certificate = x509.CertificateBuilder(name, name, key.public_key(), 1, start, start).sign(key, hashes.SHA256())
    private = key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
    return certificate.public_bytes(Encoding.PEM).decode(), private.decode()


@pytest.fixture(scope="module")
def api():
    with Cluster(frozen=True, controllers=False) as cluster:
        yield Api(cluster)


def test_an_exposed_service_is_admitted(fake_cluster):
    fake_cluster.oc("create", "service", "clusterip", "shop", "--tcp=80")
    fake_cluster.oc("expose", "service/shop")

    (entry,) = fake_cluster.get("route/shop")["status"]["ingress"]
    assert entry == {
        "host": "shop-default.apps.example.test",
        "routerName": "default",
        "routerCanonicalHostname": "router-default.apps.example.test",
        "wildcardPolicy": "None",
        "conditions": [{"type": "Admitted", "status": "True", "lastTransitionTime": ANY}],
    }
    assert "exposed on router default" in fake_cluster.oc("describe", "route/shop")


def test_a_subdomain_gets_its_host_from_the_router(fake_cluster):
    fake_cluster.apply([route("first", subdomain="store"), route("second", host="store.apps.example.test")])

    assert "host" not in fake_cluster.get("route/first")["spec"]
    rows = [row.split()[:2] for row in fake_cluster.oc("get", "routes", "--no-headers").splitlines()]
    assert rows == [["first", "store.apps.example.test"], ["second", "HostAlreadyClaimed"]]


def test_the_oldest_route_holds_a_path_and_its_namespace_the_host(fake_cluster):
    fake_cluster.apply(
        [
            route("oldest", host=HOST),
            route("foreign", "kube-public", host=HOST, path="/other"),
            route("cart", host=HOST, path="/cart"),
            route("again", host=HOST),
        ]
    )
    assert verdict(fake_cluster, "oldest") == verdict(fake_cluster, "cart") == "admitted"
    assert verdict(fake_cluster, "again") == f"HostAlreadyClaimed: route oldest already exposes {HOST} and is older"
    assert f"a route in another namespace holds {HOST}" in verdict(fake_cluster, "foreign", "kube-public")

    Api(fake_cluster).request("DELETE", f"{ROUTES}/oldest")

    assert verdict(fake_cluster, "foreign", "kube-public") == "admitted"
    assert f"a route in another namespace holds {HOST}" in verdict(fake_cluster, "cart")


def test_a_route_that_moves_frees_its_host(fake_cluster):
    fake_cluster.apply([route("first", host=HOST), route("second", host=HOST)])
    assert verdict(fake_cluster, "second") != "admitted"

    fake_cluster.apply(route("first", host="new.example.test"))

    assert verdict(fake_cluster, "first") == verdict(fake_cluster, "second") == "admitted"
    assert fake_cluster.get("route/first")["status"]["ingress"][0]["host"] == "new.example.test"


def test_passthrough_shares_its_host_only_with_plain_http(fake_cluster):
    direct = route("direct", host=HOST, tls={"termination": "passthrough"})
    fake_cluster.apply([direct, route("plain", host=HOST, path="/a"), route("edge", host=HOST, path="/b", tls={})])

    assert verdict(fake_cluster, "plain") == "admitted"
    assert verdict(fake_cluster, "edge").startswith("HostAlreadyClaimed")


def test_a_wildcard_is_refused_and_claims_nothing(fake_cluster):
    fake_cluster.apply([route("wild", host=HOST, wildcardPolicy="Subdomain"), route("plain", host=HOST)])

    assert verdict(fake_cluster, "wild") == "RouteNotAdmitted: wildcard routes are not allowed"
    assert verdict(fake_cluster, "plain") == "admitted"


def test_certificates_must_parse_and_fit_their_key(fake_cluster):
    (certificate, key), (_, other_key) = key_pair(), key_pair()
    cases = {
        "admitted": {"certificate": certificate, "key": key, "caCertificate": certificate},
        "does not match public key": {"certificate": certificate, "key": other_key},
        "no key specified": {"certificate": certificate},
        "failed to find any PEM data": {"certificate": certificate, "key": "text"},
        'ExtendedValidationFailed: spec.tls.certificate: Invalid value: "redacted': {"certificate": "text", "key": key},
        "failed to parse CA certificate": {"caCertificate": "text"},
    }
    for expected, tls in cases.items():
        fake_cluster.apply(route("shop", tls=tls))
        assert expected in verdict(fake_cluster, "shop")


def test_the_entry_of_another_router_stays(fake_cluster):
    fake_cluster.apply(route("shop", host=HOST))
    other = {"host": HOST, "routerName": "inner", "conditions": [{"type": "Admitted", "status": "False"}]}
    Api(fake_cluster).request("PATCH", f"{ROUTES}/shop/status", {"status": {"ingress": [other]}})

    assert [entry["routerName"] for entry in fake_cluster.get("route/shop")["status"]["ingress"]] == [
        "inner",
        "default",
    ]
    assert f"{HOST} ... 1 rejected" in fake_cluster.oc("get", "routes")


def test_choosing_a_host_takes_a_permission_and_changing_it_another(fake_cluster):
    def oc(*arguments, **spec):
        return fake_cluster.oc("--as=dana", *arguments, input=json.dumps(route("shop", **spec)))

    fake_cluster.oc("create", "role", "routes", "--verb=create,get,patch", "--resource=routes")
    fake_cluster.oc("create", "rolebinding", "routes", "--role=routes", "--user=dana")
    with pytest.raises(CalledProcessError, match=r"spec\.host: Forbidden: you do not have permission"):
        oc("create", "-f-", host=HOST)
    with pytest.raises(CalledProcessError, match=r"spec\.tls: Forbidden: you do not have permission"):
        oc("create", "-f-", tls={"key": "own"})

    fake_cluster.oc("create", "rolebinding", "admin", "--clusterrole=admin", "--user=dana")
    oc("apply", "-f-", host=HOST)
    oc("apply", "-f-", tls={"key": "own"})
    with pytest.raises(CalledProcessError, match="you do not have permission to set the host field"):
        oc("apply", "-f-", host="new.example.test")
    assert fake_cluster.get("route/shop")["spec"]["host"] == HOST


def test_an_external_certificate_is_a_secret_that_the_router_may_read(fake_cluster):
    api, sent = Api(fake_cluster), route("shop", tls={"externalCertificate": {"name": "site"}})
    message = api.request("POST", ROUTES, sent)[1]["message"]
    assert "router serviceaccount does not have permission to get this secret" in message
    assert "Not found" in message

    fake_cluster.oc("create", "role", "site", "--verb=get,list,watch", "--resource=secrets", "--resource-name=site")
    fake_cluster.oc("create", "rolebinding", "site", "--role=site", "--serviceaccount=openshift-ingress:router")
    secret = {"type": "kubernetes.io/tls", "stringData": dict(zip(("tls.crt", "tls.key"), key_pair(), strict=True))}
    fake_cluster.apply({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "site"}} | secret)

    assert api.request("POST", ROUTES, sent)[0] == 201


def test_defaults(api):
    sent = route("shop", tls={}, alternateBackends=[{"name": "next"}, {"name": "off", "weight": 0}])
    spec = api.request("POST", f"{ROUTES}?dryRun=All", sent)[1]["spec"]

    assert spec["tls"] == {"termination": "edge"}
    assert [(each["kind"], each["weight"]) for each in spec["alternateBackends"]] == [("Service", 100), ("Service", 0)]


@pytest.mark.parametrize(
    ("spec", "field"),
    [
        ({"subdomain": "a.B"}, "subdomain"),
        ({"wildcardPolicy": "All"}, "wildcardPolicy"),
        ({"wildcardPolicy": "Subdomain"}, "wildcardPolicy"),
        ({"alternateBackends": [{"name": "b"}] * 4}, "alternateBackends"),
        ({"alternateBackends": [{"name": "b", "weight": -1}]}, "alternateBackends[0].weight"),
        ({"tls": {"termination": "passthrough", "key": "hidden"}}, "tls.key"),
        ({"tls": {"termination": "edge", "destinationCACertificate": "hidden"}}, "tls.destinationCACertificate"),
        ({"tls": {"destinationCACertificate": "hidden"}}, "tls.termination"),
        ({"tls": {"certificate": "hidden", "externalCertificate": {"name": "c"}}}, "tls.externalCertificate"),
        ({"tls": {"insecureEdgeTerminationPolicy": "Maybe"}}, "tls.insecureEdgeTerminationPolicy"),
        (sending(header()) | {"tls": {"termination": "passthrough"}}, "tls.termination"),
        (sending(header("Cookie")), "httpHeaders.actions.request[0].name"),
        (sending(header("a b")), "httpHeaders.actions.request[0].name"),
        (sending(header(value="5%% of %[req.hdr(host),lower]"), header()), "httpHeaders.actions.request[1].name"),
        (sending(header(type="Delete")), "httpHeaders.actions.request[0].action.set"),
        (sending(header(value="%[res.hdr(host)]")), "httpHeaders.actions.request[0].action.set.value"),
    ],
)
def test_an_invalid_route_is_refused(api, spec, field):
    code, status = api.request("POST", ROUTES, route("bad", **spec))

    assert (code, [cause["field"] for cause in status["details"]["causes"]]) == (422, [f"spec.{field}"])
    assert "hidden" not in status["message"]
