"""Validation of a build's inputs: its source, the images that it names, and its volumes.

Upstream: pkg/build/apis/build/validation in openshift/openshift-apiserver.
"""

import posixpath
import re

from fakeapi.meta import checks, field, names, urls
from fakeapi.meta.checks import Errors
from fakeapi.meta.objects import Obj
from fakeapi.resources.openshift.image import pullspec

MAX_DOCKERFILE_BYTES = 60_000
_VOLUME_SOURCES = {"secret": ("Secret", "secretName"), "configMap": ("ConfigMap", "name"), "csi": ("CSI", "driver")}
_CLIMBING = "destination dir cannot start with '..'"


def climbs(path: str) -> bool:
    return posixpath.normpath(path).startswith("..")


def validate_named(path: str, parent: Obj, member: str) -> Errors:
    if member in parent and "name" not in parent[member]:
        yield field.required(f"{path}.{member}.name")


def validate_source(source: Obj, strategy: Obj) -> Errors:
    if "git" in source and "binary" in source and "customStrategy" not in strategy:
        yield field.invalid("spec.source.git", "", "may not be set when binary is also set")
        yield field.invalid("spec.source.binary", "", "may not be set when git is also set")
        return
    if "git" in source:
        yield from _validate_git(source["git"])
    name = source.get("binary", {}).get("asFile")
    if name and re.search(r"[/\\]|^\.?$|^\.\.", posixpath.normpath(name).removeprefix("/")):
        detail = "file name may not contain slashes or relative path segments and must be a valid POSIX filename"
        yield field.invalid("spec.source.binary.asFile", name, detail)
    if len(source.get("dockerfile", "").encode()) > MAX_DOCKERFILE_BYTES:
        yield field.invalid("spec.source.dockerfile", "", f"must be smaller than {MAX_DOCKERFILE_BYTES} bytes")
    aliases: set[str] = set()
    for index, image in enumerate(source.get("images", ())):
        yield from _validate_image_source(f"spec.source.images[{index}]", image, aliases)
    pipeline = strategy.get("jenkinsPipelineStrategy")
    if pipeline is not None and "jenkinsfile" not in pipeline and "git" not in source:
        detail = "must be set when using Jenkins Pipeline strategy with Jenkinsfile from a git repo"
        yield field.invalid("spec.source.git", "", detail)
    for group, member in (("secrets", "secret"), ("configMaps", "configMap")):
        for index, entry in enumerate(source.get(group, ())):
            yield from _validate_copied(f"spec.source.{group}[{index}]", entry, member, "dockerStrategy" in strategy)
    yield from validate_named("spec.source", source, "sourceSecret")
    if climbs(folder := source.get("contextDir", "")):
        yield field.invalid("spec.source.contextDir", folder, "context dir must not be a relative path")


def _validate_git(git: Obj) -> Errors:
    """A repository without a scheme is a path, or is written as for scp."""
    if not (uri := git["uri"]):
        yield field.required("spec.source.git.uri")
    elif "://" in uri and (fault := urls.parse_error(uri)):
        yield field.invalid("spec.source.git.uri", uri, fault)
    for name in ("httpProxy", "httpsProxy"):
        # A proxy that cannot be read is tried once more with a scheme in front.
        if (proxy := git.get(name)) and (fault := urls.parse_error(proxy)) and urls.parse_error(f"http://{proxy}"):
            yield field.invalid(f"spec.source.git.{name.lower()}", proxy, fault)


def _validate_copied(path: str, entry: Obj, member: str, is_docker: bool) -> Errors:
    """Checks a Secret or ConfigMap that is copied into the build's folder."""
    name, folder = entry[member].get("name", ""), entry.get("destinationDir", "")
    if not name:
        yield field.required(f"{path}.{member}")
    if names.dns_subdomain(name):
        yield field.invalid(f"{path}.{member}", entry, f"must be valid {member} name")
    if climbs(folder):
        yield field.invalid(f"{path}.destinationDir", folder, _CLIMBING)
    if is_docker and folder.startswith("/"):
        detail = "for the docker strategy the destinationDir has to be relative path"
        yield field.invalid(f"{path}.destinationDir", folder, detail)


def _validate_image_source(path: str, image: Obj, aliases: set[str]) -> Errors:
    yield from validate_input(f"{path}.from", image["from"])
    yield from validate_named(path, image, "pullSecret")
    if not image.get("paths") and not image.get("as"):
        yield from (field.required(f"{path}.{name}", "must specify 'paths' or 'as'") for name in ("paths", "as"))
    for index, copied in enumerate(image.get("paths") or ()):
        at, origin, folder = f"{path}.paths[{index}]", copied["sourcePath"], copied["destinationDir"]
        yield from (field.required(f"{at}.{name}") for name in ("sourcePath", "destinationDir") if not copied[name])
        if not origin.startswith("/"):
            yield field.invalid(f"{at}.sourcePath", origin, "must be an absolute path")
        if folder.startswith("/"):
            yield field.invalid(f"{at}.destinationDir", folder, "must be a relative path")
        if climbs(folder):
            yield field.invalid(f"{at}.destinationDir", folder, _CLIMBING)
    for index, alias in enumerate(image.get("as") or ()):
        if not alias:
            yield field.invalid(f"{path}.as[{index}]", alias, "must not be empty")
        elif alias in aliases:
            yield field.duplicate(f"{path}.as[{index}]", alias)
        aliases.add(alias)


def validate_input(path: str, reference: Obj) -> Errors:
    kind, name, namespace = (reference.get(part, "") for part in ("kind", "name", "namespace"))
    if not kind:
        yield field.required(f"{path}.kind")
        return
    if kind not in ("ImageStreamTag", "ImageStreamImage", "DockerImage"):
        yield field.invalid(f"{path}.kind", kind, "must be 'ImageStreamTag', 'ImageStreamImage', or 'DockerImage'")
        return
    if not name:
        yield field.required(f"{path}.name")
    elif kind == "ImageStreamTag" and ":" not in name:
        yield field.invalid(f"{path}.name", name, "must be <name>:<tag>")
    elif kind == "ImageStreamTag" and not is_stream_name(stream := name.partition(":")[0]):
        yield field.invalid(f"{path}.name", stream, "invalid name syntax")
    elif kind == "DockerImage" and (faults := pullspec.check(name)):
        yield field.invalid(f"{path}.name", name, f"not a valid Docker pull specification: {faults[0]}")
    if namespace and kind == "DockerImage":
        yield field.invalid(f"{path}.namespace", namespace, "not valid when used with a 'DockerImage'")
    elif namespace and names.dns_subdomain(namespace):
        yield field.invalid(f"{path}.namespace", namespace, "must be a valid namespace")


def is_stream_name(name: str) -> bool:
    return re.fullmatch(r"[a-z0-9]+(?:[._-][a-z0-9]+)*", name) is not None


def validate_volume(path: str, volume: Obj) -> Errors:
    if not volume["name"]:
        yield field.required(f"{path}.name")
    else:
        yield from checks.follows(names.dns_label, f"{path}.name", volume["name"])
    source = volume["source"]
    if not source["type"]:
        yield field.required(f"{path}.source.type", "must not be blank")
    present = [member for member in _VOLUME_SOURCES if member in source]
    for member in present:
        at, name = (
            f"{path}.source.{member}.{_VOLUME_SOURCES[member][1]}",
            source[member].get(_VOLUME_SOURCES[member][1]),
        )
        yield from (
            checks.follows(names.dns_subdomain, at, name.lower() if member == "csi" else name)
            if name
            else [field.required(at)]
        )
    if len(present) != 1:
        detail = "only one volume source is allowed" if present else "must specify one volume source"
        yield field.invalid(f"{path}.source", source, detail)
    if present and _VOLUME_SOURCES[present[0]][0] != source["type"]:
        yield field.invalid(f"{path}.source.type", source["type"], "source type and specified type must match")
    if not volume["mounts"]:
        yield field.required(f"{path}.mounts", "must supply at least one mount")
    for index, mount in enumerate(volume["mounts"] or ()):
        if not (place := mount["destinationPath"]):
            yield field.required(f"{path}.mounts.destinationPath", "must not be blank")
            continue
        faults = {
            "must not contain ':'": ":" in place,
            "must be an absolute path": not place.startswith("/"),
            "must not start with '..'": climbs(place),
        }
        at = f"{path}.mounts[{index}].destinationPath"
        yield from (field.invalid(at, place, fault) for fault, applies in faults.items() if applies)
