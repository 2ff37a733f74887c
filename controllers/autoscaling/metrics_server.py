"""Plays the part of the metrics-server add-on. Without it, nothing serves its API group."""

from fakeapi.meta.objects import Key
from fakeapi.resources.apiregistration.apiservice import API_SERVICES
from fakeapi.resources.metrics.readings import GROUP, METRICS, VERSION
from fakeapi.runtime.controller import Controller
from fakeapi.store.indexes import by_name

_NAME = f"{VERSION}.{GROUP}"
# Helm takes over an object that bears the marks of the release that is being installed.
_METADATA = {
    "name": _NAME,
    "labels": {"app.kubernetes.io/managed-by": "Helm"},
    "annotations": {"meta.helm.sh/release-name": "metrics-server", "meta.helm.sh/release-namespace": "kube-system"},
}


class MetricsServer(Controller):
    name = component = manager = "metrics-server"
    resource = API_SERVICES

    def start(self) -> None:
        served = self.api.resources
        if missing := [each for each in METRICS if served.at(each.api_version, each.plural) is None]:
            served.change(add=missing)
        self.enqueue(("", _NAME))

    async def reconcile(self, key: Key) -> None:
        """Registers the group, for the scripts that wait for its APIService."""
        if self.api.find(API_SERVICES, key) is None:
            spec = {"group": GROUP, "version": VERSION, "groupPriorityMinimum": 100, "versionPriority": 100}
            kind = {"apiVersion": API_SERVICES.api_version, "kind": API_SERVICES.kind}
            await self.api.create(API_SERVICES, kind | {"metadata": _METADATA, "spec": spec})


class InstalledMetricsServer(Controller):
    """For a cluster without the add-on. It serves the group while the user's own metrics-server is registered."""

    name = component = "installed-metrics-server"
    resource = API_SERVICES

    def start(self) -> None:
        self.watch(API_SERVICES, self.own_key, by_name, ("", _NAME))
        self.enqueue(("", _NAME))

    async def reconcile(self, key: Key) -> None:
        served, is_wanted = self.api.resources, self.api.find(API_SERVICES, key) is not None
        if is_wanted != any(each in METRICS for each in served):
            served.change(add=METRICS if is_wanted else (), remove=() if is_wanted else METRICS)
