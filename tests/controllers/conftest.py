import pytest

from fakeapi import Cluster


class Bench:
    """A frozen cluster, and short ways to make pods and behaviours and to read what became of them."""

    def __init__(self, cluster):
        self.cluster, self.advance, self.kubectl = cluster, cluster.clock.advance, cluster.kubectl

    def create(self, kind, name, api_version="v1", **fields):
        self.cluster.apply({"apiVersion": api_version, "kind": kind, "metadata": {"name": name}, **fields})

    def behave(self, name="rule", **spec):
        self.create("PodBehavior", name, "fakeapi.test/v1", spec=spec)

    def run(self, name="p", container=None, **spec):
        self.create("Pod", name, spec={"containers": [{"name": "app", "image": "shop:1", **(container or {})}], **spec})

    def change(self, *arguments):
        self.kubectl(*arguments)
        self.cluster.settle()

    def status(self, name="p"):
        return self.cluster.get(f"pod/{name}")["status"]

    def container(self, name="p"):
        return self.status(name)["containerStatuses"][0]

    def summary(self, name="p"):
        """The phase, what the first container is doing, and whether the pod is Ready."""
        ((state, detail),) = self.container(name)["state"].items()
        ready = self.cluster.condition(f"pod/{name}", "Ready")["status"] == "True"
        return self.status(name)["phase"], detail.get("reason", state), ready

    def events(self, name="p"):
        return [event for event in self.cluster.list("events") if event["involvedObject"]["name"] == name]

    def reasons(self, name="p"):
        return [event["reason"] for event in self.events(name)]


@pytest.fixture
def bench():
    with Cluster(frozen=True, seed=1, openshift=False) as cluster:
        yield Bench(cluster)
