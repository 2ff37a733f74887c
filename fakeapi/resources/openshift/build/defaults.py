"""Defaults of the spec that BuildConfigs and Builds share, and of triggers."""

from fakeapi.meta.objects import Obj, dig, put

from .model import STRATEGIES, WEBHOOKS, strategy_of

_SOURCES = {"Git": "git", "Binary": "binary", "Dockerfile": "dockerfile", "Image": "images"}
_OLD_TRIGGER_TYPES = {"github": "GitHub", "generic": "Generic", "imageChange": "ImageChange"}
_TRIGGER_TYPES = (*WEBHOOKS, "ImageChange", "ConfigChange")


def default_spec(spec: Obj) -> None:
    """A `type` is not kept: it always follows from the member that is present."""
    source, strategy = spec["source"], spec["strategy"]
    if source.get("type") == "Binary":
        source.setdefault("binary", {})
    if strategy.get("type") == "Docker":
        strategy.setdefault("dockerStrategy", {})
    source["type"] = next((kind for kind, member in _SOURCES.items() if member in source), "None")
    put(strategy, "type", next((kind for kind, member in STRATEGIES.items() if member in strategy), ""))
    if "revision" in spec:
        spec["revision"]["type"] = "Git"
    if (base := strategy_of(spec).get("from")) is not None:
        base.setdefault("kind", "ImageStreamTag")
        _as_tag(base)
    if (output := spec["output"].get("to")) is not None:
        output.setdefault("kind", "ImageStream")
        _as_tag(output)


def _as_tag(reference: Obj) -> None:
    if reference["kind"] == "ImageStream":
        reference |= {"kind": "ImageStreamTag", "name": f"{reference.get('name', '')}:latest"}


def default_triggers(spec: Obj) -> None:
    """Drops those that could never fire: of an unknown type, or following a base image that is no tag."""
    has_base_tag = dig(strategy_of(spec), "from", "kind") == "ImageStreamTag"
    kept = []
    for trigger in spec.get("triggers", ()):
        kind = trigger["type"] = _OLD_TRIGGER_TYPES.get(trigger["type"], trigger["type"])
        if kind == "ImageChange" and "from" not in trigger.setdefault("imageChange", {}) and not has_base_tag:
            continue
        if kind in _TRIGGER_TYPES:
            kept.append(trigger)
    put(spec, "triggers", kept)
