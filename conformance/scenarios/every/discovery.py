"""Both forms of discovery, for every Kubernetes group."""

from conformance.harness import Kind, Obj, Recorder, scenario
from conformance.samples import samples

AGGREGATED = {"Accept": "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList"}
API_SERVICES = Kind("apiregistration.k8s.io/v1", "APIService", "apiservices", namespaced=False)
_GROUPS = {kind.api_version.rpartition("/")[0] for kind in samples(str)}


def _is_kubernetes(group: str) -> bool:
    """Other scenarios add groups of their own meanwhile, and fakeapi has `fakeapi.test` and `metrics.k8s.io`."""
    return group in _GROUPS or (group.endswith(".k8s.io") and group != "metrics.k8s.io")


@scenario()
def a_document_for_each_version(api: Recorder) -> None:
    groups = [each for each in api.quiet.request("GET", "/apis").body["groups"] if _is_kubernetes(each["name"])]
    api.note("groups", groups)
    api.request("GET", "/api/v1")
    for group in groups:
        api.request("GET", f"/apis/{group['name']}")
        for version in group["versions"]:
            api.request("GET", f"/apis/{version['groupVersion']}")


@scenario()
def aggregated(api: Recorder) -> None:
    tag = api.request("GET", "/api", headers=AGGREGATED).headers["ETag"]
    api.request("GET", "/api", headers=AGGREGATED | {"If-None-Match": tag})
    for group in api.quiet.request("GET", "/apis", headers=AGGREGATED).body["items"]:
        if _is_kubernetes(group["metadata"]["name"]):
            api.note(group["metadata"]["name"], group)


@scenario()
def every_version_has_an_api_service(api: Recorder) -> None:
    def shown(service: Obj) -> Obj:
        return {"labels": service["metadata"]["labels"], "spec": service["spec"], "status": service["status"]}

    for service in api.items(API_SERVICES):
        if _is_kubernetes(service["spec"].get("group", "")):
            api.note(service["metadata"]["name"], shown(service))
