"""Validation of the spec that BuildConfigs and Builds share, and of triggers."""

import posixpath
import re
from collections.abc import Iterable

from fakeapi.meta import checks, field, names
from fakeapi.meta.checks import Errors
from fakeapi.meta.field import Verbatim, quote
from fakeapi.meta.objects import Obj
from fakeapi.resources.openshift.image import pullspec

from .model import STRATEGIES, WEBHOOKS, strategy_of
from .source_validation import is_stream_name, validate_input, validate_named, validate_source, validate_volume

MAX_JENKINSFILE_BYTES = 100_000
_ENV_NAME = names.rule(
    "[-._a-zA-Z][-._a-zA-Z0-9]*",
    None,
    "a valid environment variable name must consist of alphabetic characters, digits, '_', '-', or '.', "
    "and must not start with a digit",
    *("my.env-name", "MY_ENV.NAME", "MyEnvName1"),
)
_TAG_FORM = "ImageStreamTag object references must be in the form <name>:<tag>"


def validate_spec(spec: Obj) -> Errors:
    source, strategy = spec["source"], spec["strategy"]
    if source["type"] == "None" and "dockerStrategy" in strategy:
        detail = "must provide a value for at least one source input(git, binary, dockerfile, images)."
        yield field.invalid("spec.source", "", detail)
    yield from validate_source(source, strategy)
    if (deadline := spec.get("completionDeadlineSeconds")) is not None and deadline <= 0:
        detail = "completionDeadlineSeconds must be a positive integer greater than 0"
        yield field.invalid("spec.completionDeadlineSeconds", deadline, detail)
    yield from _validate_output(spec["output"])
    yield from _validate_strategy(strategy)
    if "script" in spec["postCommit"] and "command" in spec["postCommit"]:
        yield field.invalid("spec.postCommit", spec["postCommit"], "cannot use command and script together")
    for key, value in (spec["nodeSelector"] or {}).items():
        if names.qualified_name(key) or names.label_value(value):
            yield field.invalid(f"spec.nodeSelector[{key}]", value, "must be a valid node selector")


def _validate_output(output: Obj) -> Errors:
    if (target := output.get("to")) is not None:
        yield from _validate_target("spec.output.to", target)
    yield from validate_named("spec.output", output, "pushSecret")
    seen = set()
    for index, label in enumerate(output.get("imageLabels", ())):
        path, name = f"spec.output.imageLabels[{index}].name", label["name"]
        if not name:
            yield field.required(path)
        elif problems := names.qualified_name(name):
            yield field.invalid(path, name, "; ".join(problems))
        if name in seen:
            yield field.invalid(path, name, "duplicate name")
        seen.add(name)


def _validate_target(path: str, reference: Obj) -> Errors:
    kind, name, namespace = reference["kind"], reference.get("name"), reference.get("namespace")
    if kind not in ("ImageStreamTag", "DockerImage"):
        detail = "the target of build output must be an 'ImageStreamTag' or 'DockerImage'"
        yield field.invalid(f"{path}.kind", kind, detail)
        return
    if name is None:
        yield field.required(f"{path}.name")
    elif kind == "ImageStreamTag" and not re.fullmatch(r"[^:]+:[^:]+", name):
        yield field.invalid(f"{path}.name", name, _TAG_FORM)
    elif kind == "ImageStreamTag" and not is_stream_name(stream := name.partition(":")[0]):
        yield field.invalid(f"{path}.name", stream, "ImageStreamTag name contains invalid syntax")
    elif kind == "DockerImage" and (faults := pullspec.check(name)):
        yield field.invalid(f"{path}.name", name, f"name is not a valid Docker pull specification: {faults[0]}")
    if namespace and kind == "DockerImage":
        yield field.invalid(f"{path}.namespace", namespace, "namespace is not valid when used with a 'DockerImage'")
    elif namespace and names.dns_subdomain(namespace):
        yield field.invalid(f"{path}.namespace", namespace, "namespace must be a valid subdomain")


def _validate_strategy(strategy: Obj) -> Errors:
    present = [member for member in STRATEGIES.values() if member in strategy]
    if len(present) != 1:
        members = "sourceStrategy, customStrategy, dockerStrategy, or jenkinsPipelineStrategy"
        yield field.invalid("spec.strategy", _shown(strategy), f"must provide a value for exactly one of {members}")
        return
    path, settings = f"spec.strategy.{present[0]}", strategy[present[0]]
    if settings.keys() >= {"jenkinsfile", "jenkinsfilePath"}:
        yield field.invalid(path, settings, "must provide a value for at most one of jenkinsfilePath, or jenkinsfile")
        return
    if len(settings.get("jenkinsfile", "").encode()) > MAX_JENKINSFILE_BYTES:
        yield field.invalid(f"{path}.jenkinsfile", "", f"must be smaller than {MAX_JENKINSFILE_BYTES} bytes")
    if "from" in settings:
        yield from validate_input(f"{path}.from", settings["from"])
    yield from validate_named(path, settings, "pullSecret")
    if (policy := settings.get("imageOptimizationPolicy", "None")) not in ("None", "SkipLayers", "SkipLayersAndWarn"):
        detail = "must be unset, 'None', 'SkipLayers', or 'SkipLayersAndWarn'"
        yield field.invalid(f"{path}.imageOptimizationPolicy", policy, detail)
    for name in ("dockerfilePath", "jenkinsfilePath"):
        if posixpath.normpath(file := settings.get(name, "")).partition("/")[0] in ("", ".."):
            yield field.invalid(f"{path}.{name}", file, f"{name} must be a relative path within your source location")
    for index, volume in enumerate(settings.get("volumes", ())):
        yield from validate_volume(f"{path}.volumes[{index}]", volume)
    yield from _validate_env(f"{path}.env", settings.get("env", ()))


def _shown(strategy: Obj) -> Verbatim:
    """As Go prints it. In place of `set`, the real message has an address in memory."""
    members = (
        f"{kind}Strategy:(*build.{kind}BuildStrategy)({'set' if STRATEGIES[kind] in strategy else 'nil'})"
        for kind in ("Docker", "Source", "Custom", "JenkinsPipeline")
    )
    return Verbatim(f"build.BuildStrategy{{{', '.join(members)}}}")


def _validate_env(path: str, variables: Iterable[Obj]) -> Errors:
    for index, variable in enumerate(variables):
        if not variable["name"]:
            yield field.required(f"{path}[{index}].name")
        else:
            yield from checks.follows(_ENV_NAME, f"{path}[{index}].name", variable["name"])
        if "resourceFieldRef" in variable.get("valueFrom", ()):
            detail = "ResourceFieldRef is not valid for valueFrom in build environment variables"
            yield field.invalid(f"{path}[{index}].valueFrom.ResourceFieldRef", variable["name"], detail)


def validate_config(spec: Obj, namespace: str) -> Errors:
    yield from _validate_triggers(spec, namespace)
    if (policy := spec["runPolicy"]) not in ("Parallel", "Serial", "SerialLatestOnly"):
        yield field.invalid("spec.runPolicy", policy, "run policy must Parallel, Serial, or SerialLatestOnly")
    for limit in ("successfulBuildsHistoryLimit", "failedBuildsHistoryLimit"):
        yield from checks.non_negative(f"spec.{limit}", spec.get(limit))
    yield from validate_spec(spec)


def _validate_triggers(spec: Obj, namespace: str) -> Errors:
    followed: list[tuple[str | None, str | None]] = []
    for index, trigger in enumerate(spec.get("triggers", ())):
        path = f"spec.triggers[{index}]"
        if member := WEBHOOKS.get(trigger["type"]):
            yield from _validate_webhook(f"{path}.{member}", trigger.get(member), may_allow_env=member == "generic")
        elif trigger["type"] == "ImageChange":
            source = trigger["imageChange"].get("from")
            if source is not None and source.get("kind") != "ImageStreamTag":
                detail = "only an ImageStreamTag type of reference is allowed in an ImageChange trigger."
                yield field.invalid(f"{path}.imageChange.from.kind", source.get("kind", ""), detail)
                continue
            if source is not None:
                yield from validate_input(f"{path}.from", source)
            source = source or strategy_of(spec)["from"]
            if (tag := (source.get("namespace", namespace), source.get("name"))) in followed:
                detail = "multiple ImageChange triggers refer to the same image stream tag"
                yield field.invalid("spec.triggers", spec["triggers"], detail)
            followed.append(tag)


def _validate_webhook(path: str, hook: Obj | None, *, may_allow_env: bool) -> Errors:
    if hook is None:
        yield field.required(path)
        return
    reference, allows = hook.get("secretReference"), str(hook.get("allowEnv", False)).lower()
    pointer = f"(*build.SecretLocalReference)({'nil' if reference is None else 'set'})"
    secret = quote(hook.get("secret", ""))
    shown = Verbatim(f"build.WebHookTrigger{{Secret:{secret}, AllowEnv:{allows}, SecretReference:{pointer}}}")
    if "secret" not in hook and reference is None:
        yield field.invalid(path, shown, "must provide a value for at least one of secret or secretReference")
    if reference is not None and not reference["name"]:
        yield field.required(f"{path}.secretReference.name")
    if hook.get("allowEnv") and not may_allow_env:
        yield field.invalid(f"{path}.allowEnv", shown, "git webhooks cannot allow env vars")
