"""What makes a DeploymentConfig invalid. OpenShift 4.20 prints the offending values in Go's syntax."""

import re
from collections.abc import Mapping, Sequence

from fakeapi.meta import checks, field, names
from fakeapi.meta.checks import Errors
from fakeapi.meta.field import Verbatim, quote
from fakeapi.meta.objects import Obj, copy, dig
from fakeapi.resources.core.podspec import validate_template
from fakeapi.resources.core.podspec.resources import validate_requirements

from .defaults import MOMENTS, TIMEOUT_SECONDS
from .triggers import containers_of, image_triggers

_PERCENT = re.compile(r"[0-9]+%")
_ENV_NAME = names.rule(
    "[-._a-zA-Z][-._a-zA-Z0-9]*",
    None,
    "a valid environment variable name must consist of alphabetic characters, digits, '_', '-', or '.', "
    "and must not start with a digit",
    "my.env-name",
    "MY_ENV.NAME",
    "MyEnvName1",
)


def validate_config(config: Obj) -> Errors:
    spec = config["spec"]
    for index, trigger in enumerate(spec["triggers"]):
        yield from _trigger(f"spec.triggers[{index}]", trigger)
    containers = [container["name"] for container in dig(spec, "template", "spec", "containers", default=())]
    yield from _strategy("spec.strategy", spec["strategy"], containers)
    yield from checks.non_negative("spec.revisionHistoryLimit", spec.get("revisionHistoryLimit"))
    yield from checks.non_negative("spec.minReadySeconds", spec.get("minReadySeconds"))
    if 0 < (timeout := _timeout(spec["strategy"], TIMEOUT_SECONDS)) <= spec.get("minReadySeconds", 0):
        detail = f"must be less than the deployment timeout ({timeout}s)"
        yield field.invalid("spec.minReadySeconds", spec["minReadySeconds"], detail)
    if "template" in spec:
        yield from _template("spec.template", config)
    else:
        yield field.required("spec.template")
    if spec["replicas"] < 0:
        yield field.invalid("spec.replicas", spec["replicas"], "replicas cannot be negative")
    if not spec.get("selector"):
        yield field.invalid("spec.selector", _go_map({}), "selector cannot be empty")


def _go_map(values: Mapping[str, str]) -> Verbatim:
    pairs = ", ".join(f"{quote(key)}:{quote(value)}" for key, value in sorted(values.items()))
    return Verbatim(f"map[string]string{{{pairs}}}" if values else "map[string]string(nil)")


def _go_bound(value: int | str) -> Verbatim:
    kind, number, text = (0, value, "") if isinstance(value, int) else (1, 0, value)
    return Verbatim(f"intstr.IntOrString{{Type:{kind}, IntVal:{number}, StrVal:{quote(text)}}}")


def _timeout(strategy: Obj, otherwise: int) -> int:
    params = strategy.get("rollingParams") or strategy.get("recreateParams")
    return params["timeoutSeconds"] if params else otherwise


def _template(path: str, config: Obj) -> Errors:
    template = config["spec"]["template"]
    labels = dig(template, "metadata", "labels", default={})
    if not config["spec"].get("selector", {}).items() <= labels.items():
        yield field.invalid(f"{path}.metadata.labels", _go_map(labels), "`selector` does not match template `labels`")
    if triggered := {name for trigger in image_triggers(config) for name in trigger.get("containerNames", ())}:
        template = copy(template)
        for container in containers_of(template):
            if container["name"] in triggered:
                container.setdefault("image", "unset")
    yield from validate_template(path, template)
    yield from checks.one_of(f"{path}.spec.restartPolicy", template["spec"]["restartPolicy"], ("Always",))
    if "activeDeadlineSeconds" in template["spec"]:
        detail = "activeDeadlineSeconds in ReplicationController is not Supported"
        yield field.forbidden(f"{path}.spec.activeDeadlineSeconds", detail)


def _trigger(path: str, trigger: Obj) -> Errors:
    if "type" not in trigger:
        yield field.required(f"{path}.type")
    if trigger.get("type") != "ImageChange":
        return
    path = f"{path}.imageChangeParams"
    if (params := trigger.get("imageChangeParams")) is None:
        yield field.required(path)
        return
    if "name" in (source := params["from"]):
        if source["kind"] != "ImageStreamTag":
            yield field.invalid(f"{path}.from.kind", source["kind"], "kind must be an ImageStreamTag")
        if ":" not in source["name"]:
            yield field.invalid(f"{path}.from.name", source["name"], "must be in the form of <name>:<tag>")
        if "namespace" in source and names.dns_subdomain(source["namespace"]):
            yield field.invalid(f"{path}.from.namespace", source["namespace"], "namespace must be a valid subdomain")
    else:
        yield field.required(f"{path}.from")
    if "containerNames" not in params:
        yield field.required(f"{path}.containerNames")


def _strategy(path: str, strategy: Obj, containers: Sequence[str]) -> Errors:
    kind = strategy["type"]
    yield from _environment(
        f"{path}.customParams.environment", dig(strategy, "customParams", "environment", default=())
    )
    if kind not in ("Rolling", "Recreate", "Custom"):
        detail = 'unsupported strategy type, use "Custom" instead and specify your own strategy'
        yield field.invalid(f"{path}.type", kind, detail)
    if kind == "Custom" and "customParams" not in strategy:
        yield field.required(f"{path}.customParams")
    if kind in ("Rolling", "Custom") and "rollingParams" in strategy:
        yield from _params(f"{path}.rollingParams", strategy["rollingParams"], containers)
        yield from _bounds(f"{path}.rollingParams", strategy["rollingParams"])
    if kind in ("Recreate", "Custom") and "recreateParams" in strategy:
        yield from _params(f"{path}.recreateParams", strategy["recreateParams"], containers)
    yield from checks.labels(f"{path}.labels", strategy.get("labels", {}))
    yield from checks.annotations(f"{path}.annotations", strategy.get("annotations", {}))
    yield from validate_requirements(f"{path}.resources", strategy["resources"], {})
    deadline = strategy["activeDeadlineSeconds"]
    yield from checks.non_negative(f"{path}.activeDeadlineSeconds", deadline)
    if deadline <= _timeout(strategy, deadline - 1):
        detail = "activeDeadlineSeconds must be greater than timeoutSeconds"
        yield field.invalid(f"{path}.activeDeadlineSeconds", deadline, detail)


def _params(path: str, params: Obj, containers: Sequence[str]) -> Errors:
    for name in ("intervalSeconds", "updatePeriodSeconds", "timeoutSeconds"):
        if params.get(name, 1) < 1:
            yield field.invalid(f"{path}.{name}", params[name], "must be >0")
    for moment in MOMENTS:
        if moment in params:
            yield from _hook(f"{path}.{moment}", params[moment], containers)


def _bounds(path: str, params: Obj) -> Errors:
    amounts = {}
    for name in ("maxUnavailable", "maxSurge"):
        if isinstance(value := params[name], int):
            amounts[name] = value
            yield from checks.non_negative(f"{path}.{name}", value)
        elif _PERCENT.fullmatch(value) and len(value) < 20:
            amounts[name] = int(value[:-1])
        else:
            amounts[name] = 0
            yield field.invalid(f"{path}.{name}", _go_bound(value), "value should be int(5) or percentage(5%)")
    path, unavailable = f"{path}.maxUnavailable", params["maxUnavailable"]
    if not any(amounts.values()):
        yield field.invalid(path, _go_bound(unavailable), "cannot be 0 when maxSurge is 0 as well")
    if isinstance(unavailable, str) and amounts["maxUnavailable"] > 100:
        yield field.invalid(path, _go_bound(unavailable), "should not be more than 100%")


def _hook(path: str, hook: Obj, containers: Sequence[str]) -> Errors:
    if not hook["failurePolicy"]:
        yield field.required(f"{path}.failurePolicy")
    if "execNewPod" in hook and "tagImages" in hook:
        yield field.invalid(path, "<hook>", "only one of 'execNewPod' or 'tagImages' may be specified")
    elif "execNewPod" in hook:
        yield from _pod_action(f"{path}.execNewPod", hook["execNewPod"])
    elif "tagImages" in hook:
        for index, action in enumerate(hook["tagImages"]):
            yield from _tag_action(f"{path}.tagImages[{index}]", action, containers)
    else:
        yield field.invalid(path, "<empty>", "One of execNewPod or tagImages must be specified")


def _pod_action(path: str, action: Obj) -> Errors:
    for name in ("command", "containerName"):
        if not action.get(name):
            yield field.required(f"{path}.{name}")
    yield from _environment(f"{path}.env", action.get("env", ()))
    for index, volume in enumerate(action.get("volumes", ())):
        if not volume:
            yield field.invalid(f"{path}.volumes[{index}]", volume, "must not be empty")


def _tag_action(path: str, action: Obj, containers: Sequence[str]) -> Errors:
    if not (name := action["containerName"]):
        yield field.required(f"{path}.containerName", "a containerName is required")
    elif name not in containers:
        yield field.invalid(f"{path}.containerName", name, f"no container {quote(name)} found")
    if (kind := action["to"].get("kind", "")) != "ImageStreamTag":
        yield field.invalid(f"{path}.to.kind", kind, "Must be 'ImageStreamTag'")
    if "name" not in action["to"]:
        yield field.required(f"{path}.to.name", "a destination tag name is required")


def _environment(path: str, variables: Sequence[Obj]) -> Errors:
    for index, variable in enumerate(variables):
        if not variable["name"]:
            yield field.required(f"{path}[{index}].name")
        yield from checks.follows(_ENV_NAME, f"{path}[{index}].name", variable["name"])
