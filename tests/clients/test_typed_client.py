"""The `kubernetes` client checks types and required fields as it reads, so one bad object fails a whole list."""

from pathlib import Path

import yaml
from kubernetes import client

from tests.clients.shop import WIDGETS

BUSY = Path(__file__).with_name("busy.yaml")


def list_methods(api):
    """The client's method to list each kind, in all namespaces, of the API versions that the cluster serves."""
    for name in dir(client):
        if name.endswith("Api") and name != "CustomObjectsApi" and hasattr(getattr(client, name), "get_api_resources"):
            group = getattr(client, name)(api)
            try:
                resources = group.get_api_resources().resources
            except client.ApiException as error:
                assert error.status == 404
                continue
            methods = {method.replace("_", ""): method for method in dir(group)}
            for resource in resources:
                if "list" in resource.verbs:
                    wanted = f"list{resource.kind.lower()}{'forallnamespaces' if resource.namespaced else ''}"
                    yield resource.kind, getattr(group, methods[wanted])


def test_it_reads_every_kind_in_a_busy_cluster(fake_cluster):
    fake_cluster.apply([WIDGETS, BUSY])
    fake_cluster.clock.advance(90)
    read, refused = set(), {}

    for kind, method in list_methods(fake_cluster.api_client()):
        try:
            if method().items:
                read.add(kind)
        except ValueError as error:
            refused[method.__qualname__] = str(error)

    # As on a real cluster: an event that was written through the core API has no time in the newer one.
    assert "1 validation error for EventsV1Event\neventTime" in refused.pop("EventsV1Api.list_event_for_all_namespaces")
    assert refused == {}
    applied = {each["kind"] for each in list(yaml.safe_load_all(BUSY.read_text()))[-1]["items"]}
    made = {"ControllerRevision", "Endpoints", "EndpointSlice", "Event", "Node", "PersistentVolume", "ClusterRole"}
    assert applied | made <= read
