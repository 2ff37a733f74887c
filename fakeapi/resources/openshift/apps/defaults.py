"""What a DeploymentConfig gets where it says nothing."""

from collections.abc import Iterator

from fakeapi.meta.objects import Obj, dig, put
from fakeapi.resources.core.podspec import default_template

TIMEOUT_SECONDS = 600
ACTIVE_DEADLINE_SECONDS = 21600
HISTORY_LIMIT = 10
BOUND = "25%"
MOMENTS = ("pre", "mid", "post")


def default_config(draft: Obj) -> None:
    spec = draft["spec"]
    if spec.get("triggers") is None:
        spec["triggers"] = [{"type": "ConfigChange"}]
    for trigger in spec["triggers"]:
        if "imageChangeParams" in trigger:
            _default_source(trigger["imageChangeParams"]["from"], draft["metadata"].get("namespace", ""))
    _default_strategy(spec["strategy"])
    if (template := spec.get("template")) is None:
        return
    default_template(template)
    if not spec.get("selector"):
        put(spec, "selector", dict(dig(template, "metadata", "labels", default={})))
    if len(containers := template["spec"].get("containers") or []) == 1:
        for action in _hook_actions(spec["strategy"]):
            action["containerName"] = action["containerName"] or containers[0]["name"]


def _default_source(source: Obj, namespace: str) -> None:
    if source.get("kind") in ("ImageStream", "ImageRepository"):
        source["kind"] = "ImageStreamTag"
        if ":" not in source.get("name", ""):
            source["name"] = f"{source.get('name', '')}:latest"
    source.setdefault("kind", "ImageStreamTag")
    put(source, "namespace", source.get("namespace", namespace))


def _default_strategy(strategy: Obj) -> None:
    if (kind := strategy.setdefault("type", "Rolling")) in ("Rolling", "Recreate"):
        strategy.setdefault(f"{kind.lower()}Params", {})
    strategy.setdefault("activeDeadlineSeconds", ACTIVE_DEADLINE_SECONDS)
    if (recreate := strategy.get("recreateParams")) is not None:
        recreate.setdefault("timeoutSeconds", TIMEOUT_SECONDS)
    if (rolling := strategy.get("rollingParams")) is not None:
        rolling.setdefault("updatePeriodSeconds", 1)
        rolling.setdefault("intervalSeconds", 1)
        rolling.setdefault("timeoutSeconds", TIMEOUT_SECONDS)
        # One bound that leaves room is enough, and then the other is 0.
        has_room = any(rolling.get(name, 0) not in (0, "0%") for name in ("maxUnavailable", "maxSurge"))
        for name in ("maxUnavailable", "maxSurge"):
            rolling.setdefault(name, 0 if has_room else BOUND)


def _hook_actions(strategy: Obj) -> Iterator[Obj]:
    for params in ("rollingParams", "recreateParams"):
        for moment in MOMENTS:
            hook = dig(strategy, params, moment, default={})
            yield from hook.get("tagImages", ())
            if "execNewPod" in hook:
                yield hook["execNewPod"]
