"""An informer lists and watches, and lists again when its watch has expired."""

from kubernetes import client, watch

from tests.support import manifests


def inform(core):
    """The code under test. Yields the names that it knows of, after each list and each event."""
    while True:
        listed = core.list_namespaced_config_map("default", label_selector="app=shop")
        names = {item.metadata.name for item in listed.items}
        yield set(names)
        try:
            for event in watch.Watch().stream(
                core.list_namespaced_config_map,
                "default",
                label_selector="app=shop",
                resource_version=listed.metadata.resource_version,
                _request_timeout=30,
            ):
                (names.discard if event["type"] == "DELETED" else names.add)(event["object"].metadata.name)
                yield set(names)
        except client.ApiException as error:
            if error.status != 410:
                raise


def config_map(name):
    return manifests.with_metadata(manifests.config_map(name), labels={"app": "shop"})


def test_it_catches_up_after_an_expired_watch(fake_cluster):
    states = inform(client.CoreV1Api())
    assert next(states) == set()
    fake_cluster.apply(config_map("a"))
    assert next(states) == {"a"}

    # Twice, because the client watches once more by itself before it raises.
    fake_cluster.fault(verbs="watch", resources="configmaps", watch="Expire", times=2)
    fake_cluster.delete("configmap/a")
    fake_cluster.apply(config_map("b"))

    assert next(states) == {"b"}
    assert len(fake_cluster.requests.where(verb="list", resource="configmaps")) == 2
    fake_cluster.apply(config_map("c"))
    assert next(states) == {"b", "c"}
    states.close()
