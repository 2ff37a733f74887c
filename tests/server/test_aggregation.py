"""What a real control plane cannot show of APIServices: backends in simulated pods, and mapped ones that are down."""

import socket

GROUP = "/apis/wine.example.com/v1"


def register(cluster):
    cluster.kubectl("create", "deployment", "wine", "--image=wine")
    cluster.kubectl("expose", "deployment/wine", "--port=443")
    spec = {"group": "wine.example.com", "version": "v1", "groupPriorityMinimum": 100, "versionPriority": 10}
    spec |= {"service": {"namespace": "default", "name": "wine"}, "insecureSkipTLSVerify": True}
    kind = {"apiVersion": "apiregistration.k8s.io/v1", "kind": "APIService"}
    cluster.apply(kind | {"metadata": {"name": "v1.wine.example.com"}, "spec": spec})


def test_a_backend_is_available_while_its_pod_is_ready(fake_cluster, http):
    register(fake_cluster)
    assert http.call("GET", GROUP)["resources"] == []
    assert "fakeapi.test/address" in http.send("GET", f"{GROUP}/casks").body["message"]
    assert "deployments" in fake_cluster.kubectl("api-resources")

    fake_cluster.kubectl("scale", "deployment/wine", "--replicas=0")
    assert fake_cluster.condition("apiservice/v1.wine.example.com", "Available")["reason"] == "MissingEndpoints"
    assert http.send("GET", GROUP).code == 503


def test_a_mapped_backend_that_does_not_listen(fake_cluster, http):
    register(fake_cluster)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        for address, cause in ((f"127.0.0.1:{silent.getsockname()[1]}", "connection refused"), ("a/b", "HOST:PORT")):
            fake_cluster.kubectl("annotate", "--overwrite", "service/wine", f"fakeapi.test/address={address}")
            reply = http.send("GET", f"{GROUP}/casks")
            assert reply.code == 503
            assert reply.body["message"].endswith(cause)
