"""The vocabulary that BuildConfigs, Builds and their controllers share."""

from fakeapi.meta.objects import Key, Obj, annotations_of, dig, labels_of, name_of, namespace_of
from fakeapi.rest.interfaces import Registry, Resource

GROUP = "build.openshift.io"
API_VERSION = f"{GROUP}/v1"
CONFIG_NAME = "openshift.io/build-config.name"
RUN_POLICY = "openshift.io/build.start-policy"
NUMBER = "openshift.io/build.number"
POD_NAME = "openshift.io/build.pod-name"
BUILD_NAME = "openshift.io/build.name"
CLONE_OF = "openshift.io/build.clone-of"
PAUSED = "openshift.io/build-config.paused"

UNSUCCESSFUL = ("Failed", "Error", "Cancelled")
FINAL = ("Complete", *UNSUCCESSFUL)
PHASES = ("New", "Pending", "Running", *FINAL)
STRATEGIES = {
    "Source": "sourceStrategy",
    "Docker": "dockerStrategy",
    "Custom": "customStrategy",
    "JenkinsPipeline": "jenkinsPipelineStrategy",
}
WEBHOOKS = {"GitHub": "github", "Generic": "generic", "GitLab": "gitlab", "Bitbucket": "bitbucket"}
"""From the type of a trigger to its field, which is also the last part of its URL."""


def sibling(registry: Registry, plural: str) -> Resource:
    """Each of the two kinds has subresources that write the other, so they cannot import each other."""
    resource = registry.resources.at(API_VERSION, plural)
    assert resource is not None
    return resource


def strategy_of(spec: Obj) -> Obj:
    """The settings of whichever strategy is set."""
    strategy = spec["strategy"]
    return next((strategy[member] for member in STRATEGIES.values() if member in strategy), {})


def inputs_of(spec: Obj) -> list[Obj]:
    """What has a `from` that names an image to build on or to copy from."""
    return [part for part in (strategy_of(spec), *spec["source"].get("images", ())) if "from" in part]


def image_triggers(config: Obj) -> list[tuple[Obj, Obj]]:
    """Each ImageChange trigger's settings, and the tag that it follows."""
    spec = config["spec"]
    settings = [trigger["imageChange"] for trigger in spec.get("triggers", ()) if trigger["type"] == "ImageChange"]
    return [(each, each.get("from") or strategy_of(spec)["from"]) for each in settings]


def trigger_status(config: Obj, source: Obj) -> Obj:
    """What the status remembers about a tag."""
    named = tag_reference(source)
    return next((each for each in config["status"].get("imageChangeTriggers", ()) if each["from"] == named), {})


def tag_reference(source: Obj) -> Obj:
    return {name: source[name] for name in ("namespace", "name") if name in source}


def phase_of(build: Obj) -> str:
    return str(build["status"]["phase"])


def config_name_of(build: Obj) -> str:
    """Empty for a build that stands alone."""
    return annotations_of(build).get(CONFIG_NAME) or labels_of(build).get(CONFIG_NAME, "")


def number_of(build: Obj) -> int:
    text = annotations_of(build).get(NUMBER, "")
    return int(text) if text.isdecimal() and len(text) < 20 else 0


def pod_key(build: Obj) -> Key:
    return namespace_of(build), f"{name_of(build)}-build"


def output_of(build: Obj) -> Obj:
    """Empty for a build that pushes nothing."""
    output: Obj = dig(build, "spec", "output", "to", default={})
    return output
