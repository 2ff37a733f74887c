"""An Ingress gets an address, unless its class says that nobody serves it."""

ADDRESS = {"ingress": [{"ip": "198.51.100.1"}]}
UNSERVED = {
    "apiVersion": "networking.k8s.io/v1",
    "kind": "IngressClass",
    "metadata": {"name": "edge"},
    "spec": {"controller": "fakeapi.test/none"},
}


def balancer(cluster, name):
    cluster.settle()
    return cluster.get(f"ingress/{name}")["status"]["loadBalancer"]


def test_the_address_follows_the_class(fake_cluster):
    fake_cluster.kubectl("create", "ingress", "plain", "--rule=/=web:80")
    fake_cluster.kubectl("create", "ingress", "classy", "--rule=/=web:80", "--class=edge")
    assert balancer(fake_cluster, "plain") == balancer(fake_cluster, "classy") == ADDRESS
    fake_cluster.apply(UNSERVED)
    assert (balancer(fake_cluster, "plain"), balancer(fake_cluster, "classy")) == (ADDRESS, {})
    fake_cluster.kubectl("delete", "ingressclass", "edge")
    assert balancer(fake_cluster, "classy") == ADDRESS


def test_the_address_of_another_controller_stays(fake_cluster):
    fake_cluster.kubectl("create", "ingress", "web", "--rule=/=web:80")
    patch = '{"status": {"loadBalancer": {"ingress": [{"hostname": "edge.example.test"}]}}}'
    fake_cluster.kubectl("patch", "ingress", "web", "--subresource=status", "--type=merge", "-p", patch)
    assert balancer(fake_cluster, "web") == {"ingress": [{"hostname": "edge.example.test"}]}
