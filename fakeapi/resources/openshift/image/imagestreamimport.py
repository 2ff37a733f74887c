"""ImageStreamImport. No registry is asked: any pull spec has an image, whose digest follows from the pull spec.

The exception is the internal registry, which has just what the cluster's streams have.
"""

from collections.abc import Iterator
from typing import NamedTuple

from fakeapi.meta import checks, errors, field
from fakeapi.meta.checks import Errors
from fakeapi.meta.field import quote
from fakeapi.meta.objects import Obj, dig, name_of, put, without
from fakeapi.rest.interfaces import Call, Registry, Resource, Storage

from . import pullspec, tagging, tags, validation
from .image import API_VERSION, IMAGES, embedded, ensure_image
from .imagestream import IMAGE_STREAMS, edit_stream
from .references import invented_digest, invented_image

CHECKED = "openshift.io/image.dockerRepositoryCheck"
_ANY = "*"
"""What `oc new-app --list` asks for. It fails alone, and not the whole request."""
_SUCCESS: Obj = {"metadata": {}, "status": "Success"}


class Outcome(NamedTuple):
    request: Obj
    """An entry of `spec.images`."""
    image: Obj | None

    @property
    def source(self) -> str:
        return str(self.request["from"]["name"])

    @property
    def problem(self) -> str:
        return f"dockerimage.image.openshift.io {quote(self.source)} not found"

    def status(self) -> Obj:
        if self.source == _ANY:
            invalid = field.invalid("from.name", _ANY, "invalid name: invalid reference format")
            return {"status": errors.invalid("", "", "", [invalid]).status}
        tag = dig(self.request, "to", "name") or pullspec.parse(self.source).tag
        if self.image is None:
            failure = {"status": "Failure", "message": self.problem, "reason": "NotFound", "code": 404}
            status = {"status": _SUCCESS | failure}
        else:
            status = {"status": _SUCCESS, "image": embedded(self.image)}
        return status | {"tag": tag} if tag else status


def _validate(draft: Obj) -> Errors:
    spec = draft["spec"]
    for path, request in _requests(spec):
        if (kind := request["from"].get("kind", "")) != "DockerImage":
            yield field.invalid(f"{path}.from.kind", kind, "only DockerImage is supported")
            continue
        source, scheduled = request["from"].get("name", ""), request["importPolicy"].get("scheduled", False)
        if source == _ANY and request is not spec.get("repository"):
            continue
        if problems := list(validation.validate_pull_spec(f"{path}.from.name", source, scheduled=scheduled)):
            yield from problems
        elif request is spec.get("repository") and pullspec.parse(source).repository != source:
            detail = "you must specify an image repository, not a tag or ID"
            yield field.invalid(f"{path}.from.name", source, detail)
        yield from validation.validate_policies(path, request)
    if "repository" not in spec and "images" not in spec:
        yield field.invalid("spec.images", None, "you must specify at least one image or a repository import")
    if not name_of(draft):
        yield field.required("metadata.name", "name or generateName is required")
    else:
        yield from checks.follows(validation.stream_name, "metadata.name", name_of(draft))


def _requests(spec: Obj) -> Iterator[tuple[str, Obj]]:
    for index, request in enumerate(spec.get("images", ())):
        yield f"spec.images[{index}]", request
    if "repository" in spec:
        yield "spec.repository", spec["repository"]


def _internal_stream(registry: Registry, spec: pullspec.PullSpec) -> Obj | None:
    namespace, _, name = spec.path.partition("/")
    return registry.find(IMAGE_STREAMS, (namespace, name))


def _pull(registry: Registry, request: Obj) -> Outcome:
    if request["from"]["name"] == _ANY:
        return Outcome(request, None)
    spec = pullspec.parse(request["from"]["name"])
    digest = spec.digest or invented_digest(spec.canonical)
    if spec.registry == pullspec.INTERNAL_REGISTRY:
        stream = _internal_stream(registry, spec)
        digest = spec.digest or dig(tags.head(stream, spec.tag or "latest"), "image", default="")
        if digest not in tags.find_image(stream, digest):
            return Outcome(request, None)
    invented = invented_image(spec.repository, digest)
    image = registry.find(IMAGES, ("", digest)) or invented
    return Outcome(request, image | {"dockerImageReference": invented["dockerImageReference"]})


def _whole_repository(registry: Registry, request: Obj) -> list[Obj]:
    """A request for each of its tags. One outside the cluster has just `latest`."""
    spec, names = pullspec.parse(request["from"]["name"]), ["latest"]
    if spec.registry == pullspec.INTERNAL_REGISTRY:
        names = list(tags.status_tags(_internal_stream(registry, spec))) or names
    return [
        request | {"from": {"kind": "DockerImage", "name": f"{spec.repository}:{name}"}, "to": {"name": name}}
        for name in names
    ]


def _record(stream: Obj, outcome: Outcome, generation: int, now: str) -> None:
    """A spec tag that is left at generation 0 gets the stream's next one, which is `generation`."""
    request, name = outcome.request, outcome.request["to"]["name"]
    declared = tags.spec_tags(stream).get(name)
    policies = {part: request[part] for part in ("importPolicy", "referencePolicy")}
    wanted = (declared or {"name": name}) | policies | {"from": {"kind": "DockerImage", "name": outcome.source}}
    if outcome.image is None:
        condition = {"type": "ImportSuccess", "status": "False", "lastTransitionTime": now, "reason": "NotFound"}
        condition |= {"message": outcome.problem}
        entry = tags.status_tags(stream).get(name, {"tag": name, "items": None})
        tags.set_status_tag(stream, name, entry | {"conditions": [condition | {"generation": generation}]})
    else:
        event = tags.event_of(outcome.image["dockerImageReference"], name_of(outcome.image), generation, now)
        is_current = wanted == declared and not awaits_import(stream, wanted)
        if is_current and dig(tags.head(stream, name), "image") == event["image"]:
            return
        tags.record_with_aliases(stream, name, event)
    tags.set_spec_tag(stream, name, wanted | {"generation": 0})


def awaits_import(stream: Obj, tag: Obj) -> bool:
    if dig(tag, "from", "kind") != "DockerImage" or tag.get("reference"):
        return False
    return bool(tag["generation"] > tags.observed_generation(stream, tag["name"]))


class Import(Storage):
    async def create(self, call: Call, draft: Obj) -> Obj:
        registry, spec = call.registry, draft["spec"]
        for _, request in _requests(spec):
            tagging.default_policies(request)
        errors.refuse_invalid(call.resource.group, call.resource.kind, name_of(draft), _validate(draft))
        singles = [_pull(registry, request) for request in spec.get("images", ())]
        requests = _whole_repository(registry, spec["repository"]) if "repository" in spec else []
        whole = [_pull(registry, request) for request in requests]
        status: Obj = {}
        put(status, "images", [outcome.status() for outcome in singles])
        if whole:
            status["repository"] = {"status": _SUCCESS, "images": [outcome.status() for outcome in whole]}
        if spec["import"]:
            status["import"] = await self._store(call, draft, [*whole, *singles])
        meta = draft["metadata"] | {"uid": registry.entropy.uid(), "creationTimestamp": registry.clock.stamp()}
        return draft | {"metadata": meta, "status": status}

    async def _store(self, call: Call, draft: Obj, outcomes: list[Outcome]) -> Obj:
        now, sent = call.registry.clock.stamp(), draft["metadata"]

        def change(stream: Obj) -> None:
            meta = stream["metadata"]
            if "uid" not in meta:
                meta |= {part: sent[part] for part in ("labels", "annotations") if part in sent}
            elif sent.get("resourceVersion", meta["resourceVersion"]) != meta["resourceVersion"]:
                raise errors.conflict(IMAGE_STREAMS, meta["name"], "the image stream was updated")
            meta["annotations"] = meta.get("annotations", {}) | {CHECKED: now}
            for outcome in outcomes:
                if dig(outcome.request, "to", "name") and outcome.source != _ANY:
                    _record(stream, outcome, meta.get("generation", 0) + 1, now)

        for outcome in outcomes:
            if outcome.image is not None:
                await ensure_image(call, outcome.image)
        stream = await edit_stream(call, name_of(draft), change, may_create=True)
        return without(stream, "kind", "apiVersion")


IMAGE_STREAM_IMPORTS = Resource(
    api_version=API_VERSION,
    kind="ImageStreamImport",
    plural="imagestreamimports",
    namespaced=True,
    verbs=("create",),
    storage=Import(),
)
