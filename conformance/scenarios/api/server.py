"""The server as a whole: who may ask, what it refuses and how, and the encodings it reads."""

from conformance.harness import Recorder, scenario
from conformance.harness.kinds import CONFIG_MAPS, DEPLOYMENTS, SECRETS
from conformance.harness.manifests import config_map, with_metadata


@scenario()
def version_and_health(api: Recorder) -> None:
    for path in ("/version", "/version/", "/healthz", "/livez", "/readyz"):
        api.request("GET", path)


@scenario()
def strangers_are_refused(api: Recorder) -> None:
    api.list(SECRETS, token="wrong")
    api.list(SECRETS, token=None)
    api.get(DEPLOYMENTS, "web", token=None)
    api.create(CONFIG_MAPS, config_map("settings"), token=None)
    api.request("GET", "/apis", token=None)
    api.request("GET", "/healthz", token=None)


@scenario()
def errors_about_objects(api: Recorder) -> None:
    api.get(DEPLOYMENTS, "absent")
    api.replace(CONFIG_MAPS, config_map("absent"))
    api.create(CONFIG_MAPS, config_map("settings"), namespace=api.unique("absent"))
    api.create(CONFIG_MAPS, config_map("settings"))
    api.create(CONFIG_MAPS, config_map("settings"))
    api.create(CONFIG_MAPS, with_metadata(config_map("elsewhere"), namespace="default"))
    api.replace(CONFIG_MAPS, config_map("other"), "settings")
    api.create(CONFIG_MAPS, with_metadata(config_map("Bad_Name"), labels={"tier": "not valid"}))


@scenario()
def errors_about_requests(api: Recorder) -> None:
    api.quiet.create(CONFIG_MAPS, config_map("settings"))
    api.request("POST", api.path(CONFIG_MAPS, "settings"), config_map("settings"))
    api.request("PUT", api.path(CONFIG_MAPS), config_map("settings"))
    api.get(CONFIG_MAPS, "settings", sub="status")
    api.request("GET", "/api/v1/gadgets")
    api.request("GET", "/apis/absent.example.com/v1/gadgets")
    api.create(CONFIG_MAPS, config_map("plain"), headers={"Content-Type": "text/plain"})
    api.patch(CONFIG_MAPS, "settings", {}, headers={"Content-Type": "application/json"})
    api.get(CONFIG_MAPS, "settings", headers={"Accept": "text/html"})


@scenario()
def unknown_fields(api: Recorder) -> None:
    api.create(CONFIG_MAPS, CONFIG_MAPS("default", colour="red"))
    for level in ("Ignore", "Warn", "Strict"):
        api.create(CONFIG_MAPS, CONFIG_MAPS(level.lower(), colour="red"), query={"fieldValidation": level})


@scenario()
def kubectl_creates_with_protobuf(api: Recorder) -> None:
    api.kubectl("create", "configmap", "settings", "--from-literal=mode=a")
    api.get(CONFIG_MAPS, "settings")
    api.kubectl("create", "secret", "generic", "keys", "--from-literal=key=é")
    api.get(SECRETS, "keys")
    api.kubectl("create", "deployment", "web", "--image=shop:1", "--port=80", "--replicas=0", "--output=json")
    api.kubectl("get", "secrets")
