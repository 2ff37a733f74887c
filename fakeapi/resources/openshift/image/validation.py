"""What makes an ImageStream, its tags and an Image valid."""

import re
from collections.abc import Sequence

from fakeapi.meta import checks, field, names
from fakeapi.meta.checks import Errors
from fakeapi.meta.objects import Obj, name_of, namespace_of

from . import pullspec, tags

_STREAM_NAME = "[a-z0-9]+(?:[._-][a-z0-9]+)*"


def stream_name(name: str) -> Sequence[str]:
    return names.path_segment(name) or (() if re.fullmatch(_STREAM_NAME, name) else [f'must match "{_STREAM_NAME}"'])


def validate_stream(stream: Obj) -> Errors:
    if len(f"{namespace_of(stream)}/{name_of(stream)}") > (limit := pullspec.MAX_REPOSITORY_LENGTH):
        detail = f"'namespace/name' cannot be longer than {limit} characters"
        yield field.invalid("metadata.name", name_of(stream), detail)
    if repository := stream["spec"].get("dockerImageRepository"):
        yield from checks.follows(_repository, "spec.dockerImageRepository", repository)
    for name, tag in tags.spec_tags(stream).items():
        yield from validate_tag(f"spec.tags[{name}]", tag)
    yield from validate_history(stream)


def _repository(text: str) -> Sequence[str]:
    if problems := pullspec.check(text):
        return problems
    spec = pullspec.parse(text)
    parts = {"a tag": spec.tag, "an ID": spec.digest}
    return [f"the repository name may not contain {what}" for what, found in parts.items() if found]


def validate_history(stream: Obj) -> Errors:
    for name, entry in tags.status_tags(stream).items():
        for index, event in enumerate(entry["items"] or ()):
            if not event["dockerImageReference"]:
                yield field.required(f"status.tags[{name}].items[{index}].dockerImageReference")


def validate_tag(path: str, tag: Obj) -> Errors:
    if (source := tag.get("from")) is not None:
        yield from _source(path, source, scheduled=tag["importPolicy"].get("scheduled", False))
    yield from validate_policies(path, tag)


def validate_policies(path: str, holder: Obj) -> Errors:
    if (policy := holder["referencePolicy"]["type"]) not in ("Source", "Local"):
        yield field.invalid(f"{path}.referencePolicy.type", policy, 'valid values are "Source", "Local"')
    if (mode := holder["importPolicy"]["importMode"]) not in ("Legacy", "PreserveOriginal"):
        detail = "invalid import mode, valid modes are '', 'Legacy', 'PreserveOriginal'"
        yield field.invalid(f"{path}.importPolicy.importMode", mode, detail)


def _source(path: str, source: Obj, *, scheduled: bool) -> Errors:
    if not (name := source.get("name")):
        yield field.required(f"{path}.from.name")
    if source.get("kind") == "DockerImage":
        if name:
            yield from validate_pull_spec(f"{path}.from.name", name, scheduled=scheduled)
    elif source.get("kind") not in ("ImageStreamImage", "ImageStreamTag"):
        detail = "valid values are 'DockerImage', 'ImageStreamImage', 'ImageStreamTag'"
        yield field.required(f"{path}.from.kind", detail)
    elif scheduled:
        detail = "only tags pointing to Docker repositories may be scheduled for background import"
        yield field.invalid(f"{path}.importPolicy.scheduled", scheduled, detail)


def validate_pull_spec(path: str, text: str, *, scheduled: bool = False) -> Errors:
    if not text:
        yield field.required(path)
    elif problems := checks.follows(pullspec.check, path, text):
        yield from problems
    elif scheduled and pullspec.parse(text).digest:
        yield field.invalid(path, text, "only tags can be scheduled for import")
