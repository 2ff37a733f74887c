"""APIServices that name a Service. One that is down holds up every namespace, so these have the cluster alone."""

import orjson

from conformance.client import Obj
from conformance.harness import Kind, Recorder, scenario
from conformance.harness.kinds import NAMESPACES, SERVICES
from conformance.harness.rollouts import condition
from conformance.harness.webhook import Raw, Webhook

from .encodings import send

API_SERVICES = Kind("apiregistration.k8s.io/v1", "APIService", "apiservices", namespaced=False)
AGGREGATED = "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList"
GROUP = "wine.example.com"
NAME = f"v1.{GROUP}"


def _register(api: Recorder, port: int) -> None:
    spec = {"group": GROUP, "version": "v1", "groupPriorityMinimum": 100, "versionPriority": 10}
    backend = {"insecureSkipTLSVerify": True, "service": {"namespace": api.namespace, "name": "wine", "port": port}}
    api.quiet.create(API_SERVICES, API_SERVICES(NAME, spec=spec | backend))


def _note_status(api: Recorder, reason: str) -> None:
    found = api.wait(API_SERVICES, NAME, lambda each: each["status"]["conditions"][0]["reason"] == reason)
    api.note(reason, found["status"])


def _note_discovery(api: Recorder, freshness: str) -> None:
    def listed() -> Obj | None:
        groups = orjson.loads(send(api, "GET", "/apis", Accept=AGGREGATED).raw)["items"]
        own = (each for each in groups if each["metadata"]["name"] == GROUP)
        return next((each for each in own if each["versions"][0]["freshness"] == freshness), None)

    api.note("aggregated", api.wait_until(listed, f"the group to be {freshness}"))


@scenario(exclusive=True)
def without_a_backend(api: Recorder) -> None:
    _register(api, 443)
    _note_status(api, "ServiceNotFound")
    _note_discovery(api, "Stale")
    for path in ("", "/v1", "/v1/casks", "/v2"):
        api.request("GET", f"/apis/{GROUP}{path}")
    api.quiet.create(NAMESPACES, NAMESPACES(doomed := api.unique("doomed")))
    api.quiet.delete(NAMESPACES, doomed)

    api.quiet.create(SERVICES, SERVICES("wine", spec={"ports": [{"name": "https", "port": 80}]}))
    _note_status(api, "ServicePortError")
    api.quiet.patch(SERVICES, "wine", {"spec": {"ports": [{"name": "https", "port": 443}]}})
    _note_status(api, "EndpointsNotFound")
    api.quiet.patch(SERVICES, "wine", {"spec": {"selector": {"app": "wine"}}})
    _note_status(api, "MissingEndpoints")

    held = api.wait(NAMESPACES, doomed, lambda namespace: namespace["status"]["conditions"])
    api.note("held up", [held["spec"], condition(held, "NamespaceDeletionDiscoveryFailure")])
    api.quiet.delete(API_SERVICES, NAME)
    api.wait_gone(NAMESPACES, doomed)


class _Backend(Webhook):
    def reply_to_get(self, path: str, headers: Obj) -> Raw:
        cask = {"name": "casks", "singularName": "cask", "namespaced": False, "kind": "Cask", "verbs": ["list"]}
        status = cask | {"name": "casks/status", "singularName": "", "verbs": ["get"]}
        if path == f"/apis/{GROUP}/v1":
            body = {"kind": "APIResourceList", "groupVersion": f"{GROUP}/v1", "resources": [cask, status]}
        elif path.startswith(f"/apis/{GROUP}/v1/"):
            body = {"path": path} | {name: headers.get(name) for name in ("X-Remote-User", "Authorization")}
        else:
            return Raw(404)
        return Raw(200, orjson.dumps(body), (("Content-Type", "application/json"),))


@scenario(exclusive=True)
def mapped_to_a_local_address(api: Recorder) -> None:
    with _Backend() as backend:
        mapped = {"annotations": {"fakeapi.test/address": backend.address}}
        spec = {"type": "ExternalName", "externalName": "localhost"}
        api.quiet.create(SERVICES, SERVICES("wine", metadata=mapped, spec=spec))
        _register(api, int(backend.address.rpartition(":")[2]))
        _note_status(api, "Passed")
        _note_discovery(api, "Current")
        api.request("GET", f"/apis/{GROUP}/v1")
        api.request("GET", f"/apis/{GROUP}/v1/casks?limit=1", headers={"X-Remote-User": "someone-else"})
        api.request("GET", f"/apis/{GROUP}/v1/casks", token=None)
        api.quiet.delete(API_SERVICES, NAME)
