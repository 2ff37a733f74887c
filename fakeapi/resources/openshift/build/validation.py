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

MAX_DOCKERFILE_BYTES = 60_000
_TAG_FORM = "ImageStreamTag object references must be in the form <name>:<tag>"


def validate_spec(spec: Obj) -> Errors:
    source, strategy = spec["source"], spec["strategy"]
    if source["type"] == "None" and "dockerStrategy" in strategy:
        detail = "must provide a value for at least one source input(git, binary, dockerfile, images)."
        yield field.invalid("spec.source", "", detail)
    yield from _validate_source(source)
    if (deadline := spec.get("completionDeadlineSeconds")) is not None and deadline <= 0:
        detail = "completionDeadlineSeconds must be a positive integer greater than 0"
        yield field.invalid("spec.completionDeadlineSeconds", deadline, detail)
    yield from _validate_output(spec["output"])
    yield from _validate_strategy(strategy)
    if "script" in spec["postCommit"] and "command" in spec["postCommit"]:
        yield field.invalid("spec.postCommit", spec["postCommit"], "cannot use command and script together")
    for key, value in (spec["nodeSelector"] or {}).items():
        if names.qualified_name(key) or names.label_value(value):
            yield field.invalid(f"spec.nodeSelector[{key}]", value, "must be a valid label")


def _validate_source(source: Obj) -> Errors:
    if "git" in source and "binary" in source:
        yield field.invalid("spec.source.git", "", "may not be set when binary is also set")
        yield field.invalid("spec.source.binary", "", "may not be set when git is also set")
    elif "git" in source and not source["git"]["uri"]:
        yield field.required("spec.source.git.uri")
    elif re.search(r"[/\\]|^\.\.?$", name := source.get("binary", {}).get("asFile", "")):
        detail = "file name may not contain slashes or relative path segments and must be a valid POSIX filename"
        yield field.invalid("spec.source.binary.asFile", name, detail)
    if len(source.get("dockerfile", "").encode()) > MAX_DOCKERFILE_BYTES:
        yield field.invalid("spec.source.dockerfile", "", f"must be smaller than {MAX_DOCKERFILE_BYTES} bytes")
    for index, image in enumerate(source.get("images", ())):
        yield from _validate_input(f"spec.source.images[{index}].from", image["from"])
        if not image.get("paths") and not image.get("as"):
            yield field.required(f"spec.source.images[{index}].paths", "must provide a value for paths or as")
    for group, member in (("secrets", "secret"), ("configMaps", "configMap")):
        for index, entry in enumerate(source.get(group, ())):
            yield from _validate_named(f"spec.source.{group}[{index}]", entry, member)
    yield from _validate_named("spec.source", source, "sourceSecret")
    if _climbs(folder := source.get("contextDir", "")):
        yield field.invalid("spec.source.contextDir", folder, "context dir must not be a relative path")


def _climbs(path: str) -> bool:
    return posixpath.normpath(path).startswith("..")


def _validate_named(path: str, parent: Obj, member: str) -> Errors:
    if member in parent and "name" not in parent[member]:
        yield field.required(f"{path}.{member}.name")


def _validate_output(output: Obj) -> Errors:
    if (target := output.get("to")) is not None:
        if target["kind"] in ("ImageStreamTag", "DockerImage"):
            yield from _validate_reference("spec.output.to", target)
        else:
            detail = "the target of build output must be an 'ImageStreamTag' or 'DockerImage'"
            yield field.invalid("spec.output.to.kind", target["kind"], detail)
    yield from _validate_named("spec.output", output, "pushSecret")


def _validate_input(path: str, reference: Obj) -> Errors:
    if (kind := reference.get("kind")) is None:
        yield field.required(f"{path}.kind")
    elif kind in ("ImageStreamTag", "ImageStreamImage", "DockerImage"):
        yield from _validate_reference(path, reference)
    else:
        detail = "the source of a builder image must be an 'ImageStreamTag', 'ImageStreamImage', or 'DockerImage'"
        yield field.invalid(f"{path}.kind", kind, detail)


def _validate_reference(path: str, reference: Obj) -> Errors:
    kind, name, namespace = reference["kind"], reference.get("name"), reference.get("namespace")
    if name is None:
        yield field.required(f"{path}.name")
    elif kind == "ImageStreamTag" and not re.fullmatch(r"[^:]+:[^:]+", name):
        yield field.invalid(f"{path}.name", name, _TAG_FORM)
    elif kind == "DockerImage":
        try:
            pullspec.parse(name)
        except ValueError as error:
            yield field.invalid(f"{path}.name", name, f"name is not a valid Docker pull specification: {error}")
    if namespace and kind == "DockerImage":
        yield field.invalid(f"{path}.namespace", namespace, "namespace is not valid when used with a 'DockerImage'")
    elif namespace and names.dns_subdomain(namespace):
        yield field.invalid(f"{path}.namespace", namespace, "namespace must be a valid subdomain")


def _validate_strategy(strategy: Obj) -> Errors:
    present = [member for member in STRATEGIES.values() if member in strategy]
    if len(present) != 1:
        members = "sourceStrategy, customStrategy, dockerStrategy, or jenkinsPipelineStrategy"
        yield field.invalid("spec.strategy", _shown(strategy), f"must provide a value for exactly one of {members}")
    for member in present:
        path, settings = f"spec.strategy.{member}", strategy[member]
        if "from" in settings:
            yield from _validate_input(f"{path}.from", settings["from"])
        yield from _validate_named(path, settings, "pullSecret")
        if (file := settings.get("dockerfilePath", "")).startswith("/") or _climbs(file):
            detail = "dockerfilePath must be a relative path within your source location"
            yield field.invalid(f"{path}.dockerfilePath", file, detail)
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
        if "resourceFieldRef" in variable.get("valueFrom", ()):
            detail = "ResourceFieldRef is not supported in valueFrom"
            yield field.invalid(f"{path}[{index}].valueFrom.ResourceFieldRef", variable["valueFrom"], detail)


def validate_config(spec: Obj) -> Errors:
    yield from _validate_triggers(spec)
    if (policy := spec["runPolicy"]) not in ("Parallel", "Serial", "SerialLatestOnly"):
        yield field.invalid("spec.runPolicy", policy, "run policy must Parallel, Serial, or SerialLatestOnly")
    for limit in ("successfulBuildsHistoryLimit", "failedBuildsHistoryLimit"):
        yield from checks.non_negative(f"spec.{limit}", spec.get(limit))
    yield from validate_spec(spec)


def _validate_triggers(spec: Obj) -> Errors:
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
                yield from _validate_reference(f"{path}.from", source)
            source = source or strategy_of(spec)["from"]
            if (tag := (source.get("namespace"), source.get("name"))) in followed:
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
