"""`assume`, and the diagnosis that recommends it."""

import pytest

from fakeapi import ApiError, Cluster
from fakeapi.cli import main

POD = """
apiVersion: v1
kind: Pod
metadata: {name: web}
spec:
  containers:
  - name: web
    image: shop
    env:
    - {name: A, valueFrom: {secretKeyRef: {name: login, key: password}}}
    - {name: B, valueFrom: {secretKeyRef: {name: spare, key: password, optional: true}}}
    volumeMounts: [{name: tls, mountPath: /tls}]
  volumes: [{name: tls, secret: {secretName: tls, items: [{key: cert, path: cert}]}}]
"""
WEBHOOK = """
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: judge}
webhooks:
- name: judge.example.com
  clientConfig: {service: {namespace: default, name: judge}}
  rules: [{operations: [CREATE], apiGroups: [""], apiVersions: [v1], resources: [secrets]}]
  sideEffects: None
  admissionReviewVersions: [v1]
"""
SERVICE = "{apiVersion: v1, kind: Service, metadata: {name: judge}, spec: {ports: [{port: 443}]}}"
LOGIN = "{apiVersion: v1, kind: Secret, metadata: {name: login}}"


@pytest.fixture
def diagnosis(capsys):
    def causes(cluster):
        assert main(["diagnose", "--kubeconfig", str(cluster.kubeconfig)]) == 0
        return " ".join(capsys.readouterr().out.split("\n\n")[0].split())

    return causes


def test_assumed_secrets_start_a_pod_and_are_reported(caplog):
    with Cluster(assume="secrets", load=[LOGIN, POD]) as cluster:
        assert cluster.condition("pod/web", "Ready")["status"] == "True"
        assert [secret.get("data") for secret in cluster.list("secrets")] == [None]
    assert sorted(caplog.messages) == [
        "fakeapi assumes that the Secret default/login has password, for pod/web",
        "fakeapi assumes that the Secret default/tls exists, for pod/web",
    ]


def test_only_a_webhook_whose_service_exists_is_assumed(caplog):
    with Cluster(assume=["webhooks"], load=WEBHOOK) as cluster:
        with pytest.raises(ApiError, match='service "judge" not found'):
            cluster.apply(LOGIN)
        cluster.apply([SERVICE, LOGIN])
    assert caplog.messages == ["fakeapi assumes that the webhook judge.example.com allows CREATE of secrets"]


def test_a_wrong_sort():
    with pytest.raises(ValueError, match="assume must be 'secrets' or 'webhooks', not 'all'"):
        Cluster(assume="all")


def test_the_diagnosis_names_what_is_still_missing(fake_cluster, diagnosis):
    assert "no likely cause" in diagnosis(fake_cluster)
    fake_cluster.apply([LOGIN, POD])
    assert "pod/web waits for the Secret default/tls" in diagnosis(fake_cluster)
    fake_cluster.kubectl("create", "secret", "generic", "tls", "--from-literal=cert=a")
    fake_cluster.settle()
    assert "default/tls" not in (causes := diagnosis(fake_cluster))
    assert "the key password of the Secret default/login" in causes
    assert "--assume secrets" in causes


def test_the_diagnosis_names_a_webhook_and_a_missing_right(fake_cluster, http, diagnosis):
    fake_cluster.apply([SERVICE, WEBHOOK])
    http.send("POST", "/api/v1/namespaces/default/secrets", {"metadata": {"name": "a"}})
    http.send("GET", "/api/v1/pods", headers={"Impersonate-User": "ada"})
    assert "the Service default/judge. Pass --assume webhooks" in (causes := diagnosis(fake_cluster))
    assert 'User "ada" cannot list resource "pods"' in causes


def test_the_diagnosis_names_an_unscripted_exec_and_an_assumed_success(fake_cluster, diagnosis):
    fake_cluster.kubectl("run", "db", "--image=postgres")
    fake_cluster.kubectl("run", "migrate", "--image=shop", "--restart=Never", "--command", "--", "/app/migrate")
    assert "pod/migrate was only assumed to succeed" in diagnosis(fake_cluster)
    with pytest.raises(Exception, match="not scripted"):
        fake_cluster.kubectl("exec", "db", "--", "pg_dump", "shop")
    fake_cluster.delete("pod/db")
    assert "The exec of `pg_dump shop` in pod/db ended with 127" in diagnosis(fake_cluster)
    fake_cluster.reset()
    assert "no likely cause" in diagnosis(fake_cluster)


@pytest.mark.parametrize(
    ("container", "cause"),
    [
        (
            {"resources": {"requests": {"cpu": 9999}}},
            "cannot be scheduled: 0/3 nodes are available: 3 Insufficient cpu.",
        ),
        ({"command": ["sh", "-c", "exit 3"]}, "has a container, a, that exited with 3."),
        ({"image": "${REGISTRY}/shop"}, "cannot pull the image ${REGISTRY}/shop."),
    ],
)
def test_the_diagnosis_names_the_first_of_the_pods_that_fail_alike(fake_cluster, diagnosis, container, cause):
    spec = {"containers": [{"name": "a", "image": "shop"} | container]}
    fake_cluster.apply([{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": name}, "spec": spec} for name in "ab"])
    assert (causes := diagnosis(fake_cluster)).startswith(f"Likely causes pod/a {cause}")
    assert "pod/b" not in causes
