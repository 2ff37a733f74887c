"""What an OpenShift cluster supplies to the programs in it. No recording shows it."""

import base64
import json
import ssl

import pytest

from fakeapi import NotSimulatedWarning
from tests.openshift.project import RBAC, SHOP, As, deployment, new_project, obj, path_of, pod

with_profile = pytest.mark.fakeapi(profile="openshift")
CONFIG, SERVICE_CA = "config.openshift.io/v1", "service.beta.openshift.io/"


def service(annotations=None, **spec):
    return obj("v1", "Service", "web", annotations=annotations, spec={"ports": [{"name": "http", "port": 80}], **spec})


def shake_hands(secret, authority, host, folder):
    """Raises unless a client that trusts the authority accepts a server with the Secret's certificate."""
    (file := folder / "tls.pem").write_bytes(
        b"".join(base64.b64decode(secret["data"][key]) for key in ("tls.key", "tls.crt"))
    )
    (serving := ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)).load_cert_chain(file)
    (trusting := ssl.create_default_context(cadata=authority)).verify_flags |= ssl.VERIFY_X509_STRICT
    up, down = ssl.MemoryBIO(), ssl.MemoryBIO()
    client, server = trusting.wrap_bio(down, up, server_hostname=host), serving.wrap_bio(up, down, server_side=True)
    for side in (client, server):
        with pytest.raises(ssl.SSLWantReadError):
            side.do_handshake()
    client.do_handshake()


def test_a_serving_certificate_verifies_against_an_injected_bundle(fake_cluster, dana, tmp_path):
    dana.create(service({f"{SERVICE_CA}serving-cert-secret-name": "web-tls"}))
    inject = {f"{SERVICE_CA}inject-cabundle": "true"}
    dana.create(obj("v1", "ConfigMap", "trust", annotations=inject))
    webhook = {"name": "a.example.test", "sideEffects": "None", "admissionReviewVersions": ["v1"]}
    webhook["clientConfig"] = {"service": {"namespace": SHOP, "name": "web"}}
    fake_cluster.apply(
        obj("admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration", "a", None, inject, webhooks=[webhook])
    )
    fake_cluster.delete("secret/web-tls", namespace=SHOP)  # it comes back

    secret = fake_cluster.get("secret/web-tls", namespace=SHOP)
    authority = fake_cluster.get("configmap/trust", namespace=SHOP)["data"]["service-ca.crt"]
    shake_hands(secret, authority, "web.shop.svc", tmp_path)
    with pytest.raises(ssl.SSLCertVerificationError):
        shake_hands(secret, authority, "other.shop.svc", tmp_path)
    injected = fake_cluster.get("validatingwebhookconfiguration/a")["webhooks"][0]["clientConfig"]["caBundle"]
    assert base64.b64decode(injected).decode() == authority


def test_a_secret_of_the_users_is_not_overwritten(fake_cluster, dana):
    dana.create(obj("v1", "Secret", "web-tls"))
    dana.create(service({f"{SERVICE_CA}serving-cert-secret-name": "web-tls"}))
    annotations = fake_cluster.get("service/web", namespace=SHOP)["metadata"]["annotations"]
    assert "does not have corresponding service UID" in annotations[f"{SERVICE_CA}serving-cert-generation-error"]


@with_profile
def test_a_pod_gets_the_service_ca_and_a_pull_secret(fake_cluster, dana):
    dana.create(pod())
    running = fake_cluster.get("pod/web", namespace=SHOP)
    assert running["status"]["phase"] == "Running"
    assert running["spec"]["volumes"][0]["projected"]["sources"][-1]["configMap"]["name"] == "openshift-service-ca.crt"

    [pull_secret] = running["spec"]["imagePullSecrets"]
    config = json.loads(
        base64.b64decode(fake_cluster.get(f"secret/{pull_secret['name']}", namespace=SHOP)["data"][".dockercfg"])
    )
    token = (
        base64.b64decode(config["image-registry.openshift-image-registry.svc:5000"]["auth"]).decode().partition(":")[2]
    )
    review = As(fake_cluster).create(obj("authentication.k8s.io/v1", "TokenReview", None, None, spec={"token": token}))
    assert review["status"]["user"]["username"] == "system:serviceaccount:shop:default"

    fake_cluster.delete(f"secret/{pull_secret['name']}", namespace=SHOP)
    [successor] = fake_cluster.get("sa/default", namespace=SHOP)["imagePullSecrets"]
    assert successor != pull_secret


@with_profile
def test_an_ingress_makes_routes(fake_cluster, dana):
    def ingress(*paths, **spec):
        backend = {"service": {"name": "web", "port": {"number": 80}}}
        http = {"paths": [{"path": path, "pathType": kind, "backend": backend} for path, kind in paths]}
        return obj(
            "networking.k8s.io/v1",
            "Ingress",
            "web",
            spec={"rules": [{"host": "shop.example.test", "http": http}], **spec},
        )

    def routes():
        specs = [each["spec"] for each in fake_cluster.list("routes", namespace=SHOP)]
        return sorted(
            (spec["path"], spec["port"]["targetPort"], spec.get("tls", {}).get("termination")) for spec in specs
        )

    fake_cluster.apply(ingress(("/a", "Prefix"), ("/b", "Prefix"), ("/c", "Exact")))
    assert routes() == []
    dana.create(service())
    assert routes() == [("/a", "http", None), ("/b", "http", None)]
    fake_cluster.apply(ingress(("/a", "Prefix"), tls=[{}]))
    assert routes() == [("/a", "http", "edge")]
    status = fake_cluster.get("ingress/web", namespace=SHOP)["status"]
    assert status == {"loadBalancer": {"ingress": [{"hostname": "router-default.apps.example.test"}]}}


@with_profile
def test_the_ingress_domain_sets_hosts(fake_cluster, dana):
    fake_cluster.apply(obj(CONFIG, "Ingress", "cluster", None, spec={"domain": "apps.acme.test"}))
    for name, spec in (("web", {}), ("sub", {"subdomain": "sub"})):
        dana.create(obj("route.openshift.io/v1", "Route", name, spec={"to": {"name": "web"}, **spec}))
    hosts = [each["status"]["ingress"][0]["host"] for each in fake_cluster.list("routes", namespace=SHOP)]
    assert hosts == ["sub.apps.acme.test", "web-shop.apps.acme.test"]


@with_profile
def test_stock_objects(fake_cluster):
    assert fake_cluster.get("infrastructure/cluster")["status"]["platformStatus"] == {"type": "None"}
    assert fake_cluster.oc("get", "co", "ingress", "--no-headers").split()[:5] == [
        "ingress",
        "4.20.2",
        "True",
        "False",
        "False",
    ]
    assert fake_cluster.get("istag/tools:latest", namespace="openshift")["image"]
    assert fake_cluster.get("priorityclass/openshift-user-critical")["value"] == 10**9
    reader = As(fake_cluster, "rita", groups=["system:cluster-readers"])
    assert [reader.send("GET", f"/api/v1/{plural}")[0] for plural in ("nodes", "pods", "secrets")] == [200, 200, 403]


@with_profile
def test_a_project_template(fake_cluster):
    template = json.loads(fake_cluster.oc("adm", "create-bootstrap-project-template", "-o", "json"))
    template["metadata"]["namespace"] = "openshift-config"
    quota = obj("v1", "ResourceQuota", "${PROJECT_REQUESTING_USER}", "${PROJECT_NAME}", spec={"hard": {"pods": "4"}})
    settings = obj(CONFIG, "Project", "cluster", None, spec={"projectRequestTemplate": {"name": "project-request"}})
    fake_cluster.apply([template | {"objects": [*template["objects"], quota]}, settings])

    dana = new_project(fake_cluster)
    assert dana.send("GET", f"/api/v1/namespaces/{SHOP}/resourcequotas/dana")[1]["spec"]["hard"] == {"pods": "4"}

    fake_cluster.apply(template | {"objects": [*template["objects"], obj("v1", "Node", "mine", None)]})
    assert "not namespace scoped" in dana.refused(
        obj("project.openshift.io/v1", "ProjectRequest", "half", None), code=500
    )
    assert "half" not in [each["metadata"]["name"] for each in fake_cluster.list("namespaces")]


def test_a_project_request_has_no_url_of_its_own(fake_cluster, dana):
    assert As(fake_cluster).send("GET", f"/apis/project.openshift.io/v1/projectrequests/{SHOP}")[0] == 404


def test_older_bindings_are_views_of_rbac(fake_cluster, dana):
    subjects = [{"kind": "ServiceAccount", "name": "default"}]
    older = obj("authorization.openshift.io/v1", "RoleBinding", "ci", roleRef={"name": "edit"}, subjects=subjects)
    assert dana.create(older)["userNames"] == ["system:serviceaccount:shop:default"]
    assert dana.send("PATCH", f"{path_of(older)}/ci", {"groupNames": ["staff"]})[0] == 200

    stored = fake_cluster.get("rolebinding/ci", namespace=SHOP)
    assert (stored["apiVersion"], stored["roleRef"]["kind"]) == (f"{RBAC}/v1", "ClusterRole")
    assert [each["name"] for each in stored["subjects"]] == ["default", "staff"]
    assert "admin" in [each["metadata"]["name"] for each in dana.send("GET", path_of(older))[1]["items"]]
    assert "not currently held" in dana.refused(
        older | {"metadata": {"name": "up", "namespace": SHOP}, "roleRef": {"name": "cluster-admin"}}
    )
    assert dana.send("DELETE", f"{path_of(older)}/ci")[0] == 200
    assert "ci" not in [each["metadata"]["name"] for each in fake_cluster.list("rolebindings", namespace=SHOP)]


def template_instance(*objects, **spec):
    template = {
        "metadata": {"name": "app"},
        "parameters": [{"name": "MODE", "required": True}],
        "objects": list(objects),
    }
    return obj(
        "template.openshift.io/v1",
        "TemplateInstance",
        "app",
        spec={"template": template, "secret": {"name": "values"}, **spec},
    )


def test_a_template_instance_creates_waits_and_deletes(fake_cluster, dana):
    slow = {"match": {"image": "shop:1"}, "readySeconds": 30}
    fake_cluster.apply(
        [
            obj("fakeapi.test/v1", "PodBehavior", "slow", None, spec=slow),
            obj("v1", "Secret", "values", stringData={"MODE": "fast"}),
        ]
    )
    awaited = deployment()
    awaited["metadata"]["annotations"] = {"template.alpha.openshift.io/wait-for-ready": "true"}
    dana.create(template_instance(obj("v1", "ConfigMap", "settings", data={"mode": "${MODE}"}), awaited))

    assert fake_cluster.get("configmap/settings", namespace=SHOP)["data"] == {"mode": "fast"}
    assert fake_cluster.condition("templateinstance/app", "Ready", namespace=SHOP)["reason"] == "Waiting"
    fake_cluster.clock.advance(31)
    assert fake_cluster.condition("templateinstance/app", "Ready", namespace=SHOP)["status"] == "True"
    fake_cluster.delete("templateinstance/app", namespace=SHOP)
    assert (
        fake_cluster.list("deployments", namespace=SHOP) == fake_cluster.list("templateinstances", namespace=SHOP) == []
    )


def test_a_template_instance_has_only_its_requesters_rights(fake_cluster, dana):
    dana.create(obj("v1", "Secret", "values", stringData={"MODE": "fast"}))
    objects = obj("v1", "ConfigMap", "settings"), obj("v1", "Namespace", "mine", None)
    forged = template_instance(*objects, requester={"username": "dana", "groups": ["system:masters"]})
    assert "you do not have permission to set username" in dana.refused(forged, code=422)
    dana.create(template_instance(*objects))
    failure = fake_cluster.condition("templateinstance/app", "InstantiateFailure", namespace=SHOP)
    assert 'User "dana" cannot create resource "namespaces"' in failure["message"]
    assert fake_cluster.list("configmaps", namespace=SHOP, fields="metadata.name=settings") == []


def test_a_stand_in_gives_way_to_its_crd_and_comes_back(fake_cluster):
    monitor = obj("monitoring.coreos.com/v1", "ServiceMonitor", "web", "default", spec={"endpoints": 7})
    with pytest.warns(NotSimulatedWarning, match="stores this ServiceMonitor"):
        fake_cluster.apply(monitor)
    schema = {
        "type": "object",
        "properties": {"spec": {"type": "object", "properties": {"endpoints": {"type": "string"}}}},
    }
    spec = {
        "group": "monitoring.coreos.com",
        "scope": "Namespaced",
        "names": {"plural": "servicemonitors", "kind": "ServiceMonitor"},
        "versions": [{"name": "v1", "served": True, "storage": True, "schema": {"openAPIV3Schema": schema}}],
    }
    crd = obj(
        "apiextensions.k8s.io/v1", "CustomResourceDefinition", "servicemonitors.monitoring.coreos.com", None, spec=spec
    )
    other = monitor | {"metadata": {"name": "other", "namespace": "default"}}
    for undo in (lambda: fake_cluster.delete(f"crd/{crd['metadata']['name']}"), fake_cluster.reset):
        fake_cluster.apply(crd)
        assert "must be of type string" in As(fake_cluster).refused(other, code=422)
        undo()
        As(fake_cluster).create(other)


def test_a_short_name_means_the_older_kind(fake_cluster):
    assert fake_cluster.oc("get", "projects", "default", "-o", "name") == "project.project.openshift.io/default\n"
    assert fake_cluster.get("node/node-1")["apiVersion"] == "v1"


def test_a_short_name_means_the_users_own_kind(fake_cluster):
    version = {"name": "v1", "served": True, "storage": True, "schema": {"openAPIV3Schema": {"type": "object"}}}
    for plural, kind in (("groups", "Group"), ("subscriptions", "Subscription")):
        spec = {"group": "zoo.test", "scope": "Cluster", "names": {"plural": plural, "kind": kind}}
        crd = obj("apiextensions.k8s.io/v1", "CustomResourceDefinition", f"{plural}.zoo.test", None)
        fake_cluster.apply([crd | {"spec": spec | {"versions": [version]}}, obj("zoo.test/v1", kind, "a", None)])
        assert fake_cluster.get(f"{plural}/a")["apiVersion"] == "zoo.test/v1"
    assert fake_cluster.oc("get", "groups,subscriptions", "-o", "name").split() == [
        "group.zoo.test/a",
        "subscription.zoo.test/a",
    ]
