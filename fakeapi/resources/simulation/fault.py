"""Fault: makes the API fail for the requests of outside clients that it matches."""

from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from typing import NamedTuple

from fakeapi.meta import checks, field
from fakeapi.meta.checks import Errors
from fakeapi.meta.objects import Obj
from fakeapi.rest.columns import AGE, NAME, Column
from fakeapi.rest.interfaces import ALL_VERBS, STATUS, Resource
from fakeapi.rest.reader import APIResource
from fakeapi.rest.strategy import Strategy, WriteContext

from .schemas import closed, closed_kind

GROUP = "fakeapi.test"
STATUSES = (401, 403, 404, 409, 410, 422, 429, 500, 503, 504)
_CHOICES = {"disconnect": ("Before", "After"), "watch": ("Close", "Expire", "Withhold", "Lag"), "list": ("Stale",)}
_FAILURES = ("status", *_CHOICES)
"""A request can fail in only one of these ways."""
_EFFECTS = (*_FAILURES, "delaySeconds")
_LONGEST_DELAY = 3600

_GLOBS = dict.fromkeys(("namespace", "name", "user", "userAgent"), "string")
_MATCH = closed("RequestMatch", "spec.match.", {"verbs": "[]string", "resources": "[]string", **_GLOBS})
_SPEC = closed(
    "FaultSpec",
    "spec.",
    {
        "match": _MATCH,
        "times": "int32",
        "probability": "float",
        "status": "int32",
        "message": "string",
        "delaySeconds": "float",
        "disconnect": "string",
        "watch": "string",
        "list": "string",
    },
    optional=tuple(_CHOICES),
)


class Asked(NamedTuple):
    """What a match looks at."""

    verb: str
    resource: Resource
    subresource: str
    namespace: str
    name: str
    user: str
    user_agent: str
    may_be_old: bool = False
    """It is a list that allows an answer from an earlier state."""


def _spellings(resource: APIResource, subresource: str) -> tuple[str, str]:
    suffix = f"/{subresource}" if subresource else ""
    return resource.plural + suffix, resource.name + suffix


def _any_match(values: Iterable[str], globs: Iterable[str]) -> bool:
    return any(fnmatchcase(value, glob) for value in values for glob in globs)


def applies(spec: Obj, asked: Asked) -> bool:
    match = spec["match"]
    return (
        asked.resource.group != GROUP
        and (asked.verb == "watch" or "watch" not in spec)
        and (asked.may_be_old or "list" not in spec)
        and _any_match([asked.verb], match.get("verbs", ["*"]))
        and _any_match(_spellings(asked.resource, asked.subresource), match.get("resources", ["*"]))
        and fnmatchcase(asked.namespace, match.get("namespace", "*"))
        and fnmatchcase(asked.name, match.get("name", "*"))
        and fnmatchcase(asked.user, match.get("user", "*"))
        and fnmatchcase(asked.user_agent, match.get("userAgent", "*"))
    )


def hits_of(fault: Obj) -> int:
    hits: int = fault.get("status", {}).get("hits", 0)
    return hits


def is_spent(fault: Obj) -> bool:
    return "times" in fault["spec"] and hits_of(fault) >= fault["spec"]["times"]


def _validate_match(spec: Obj) -> Errors:
    for index, verb in enumerate(spec["match"].get("verbs", ())):
        if not _any_match(ALL_VERBS, [verb]):
            yield field.unsupported(f"spec.match.verbs[{index}]", verb, ALL_VERBS)
        elif effect := next((name for name in ("watch", "list") if name in spec and not fnmatchcase(name, verb)), None):
            yield field.invalid(f"spec.match.verbs[{index}]", verb, f'must be "{effect}" when `{effect}` is set')
    for index, resource in enumerate(spec["match"].get("resources", ())):
        if not resource:
            yield field.required(f"spec.match.resources[{index}]", "such as pods, deployments.apps or pods/log")


def _validate_frequency(spec: Obj) -> Errors:
    if spec.get("times", 1) < 1:
        yield field.invalid("spec.times", spec["times"], "must be greater than 0")
    if not 0 <= spec.get("probability", 1) <= 1:
        yield field.invalid("spec.probability", spec["probability"], "must be between 0 and 1, inclusive")
    if "times" in spec and "probability" in spec:
        yield field.forbidden("spec.probability", "only one of `times` and `probability` may be set")


def _validate_effects(spec: Obj) -> Errors:
    if not any(name in spec for name in _EFFECTS):
        yield field.required("spec", f"must set one of {', '.join(_EFFECTS)}")
    for name in [name for name in _FAILURES if name in spec][1:]:
        yield field.forbidden(f"spec.{name}", f"only one of {', '.join(_FAILURES)} may be set")
    if "status" in spec and spec["status"] not in STATUSES:
        yield field.unsupported("spec.status", spec["status"], map(str, STATUSES))
    if spec.get("watch") == "Lag" and not spec.get("delaySeconds"):
        yield field.required("spec.delaySeconds", "it says by how much the events lag")
    if "message" in spec and "status" not in spec:
        yield field.forbidden("spec.message", "may be set only with `status`")
    for name, choices in _CHOICES.items():
        if name in spec:
            yield from checks.one_of(f"spec.{name}", spec[name], choices)
    if not 0 <= (delay := spec.get("delaySeconds", 0)) <= _LONGEST_DELAY:
        yield field.invalid("spec.delaySeconds", delay, f"must be between 0 and {_LONGEST_DELAY}, inclusive")


def _unserved(globs: Iterable[str], served: list[APIResource]) -> Iterator[str]:
    """Only a warning, because a definition may come later."""
    known = [name for each in served for sub in ("", *each.subresource) for name in _spellings(each, sub)]
    for index, glob in enumerate(globs):
        if not _any_match(known, [glob]):
            meant = [each.name for each in served if glob.lower() in (each.plural, each.singular, *each.short_names)]
            hint = f"; did you mean {field.quote(meant[0])}?" if meant else ""
            yield f"spec.match.resources[{index}]: {field.quote(glob)} matches no served resource that can fail{hint}"


class FaultStrategy(Strategy):
    counts_generations = True

    def prepare_create(self, draft: Obj, call: WriteContext) -> None:
        draft["status"] = {"hits": 0}
        served = [resource for resource in call.registry.resources if resource.group != GROUP]
        for warning in _unserved(draft["spec"]["match"].get("resources", ()), served):
            call.warn(warning)

    def prepare_update(self, draft: Obj, old: Obj, call: WriteContext) -> None:
        """A changed fault starts afresh: it must not be spent before it has done anything."""
        if self.is_new_generation(draft, old):
            self.prepare_create(draft, call)

    def validate(self, obj: Obj) -> Errors:
        for check in (_validate_match, _validate_frequency, _validate_effects):
            yield from check(obj["spec"])

    def validate_status(self, new: Obj, old: Obj) -> Iterable[field.FieldError]:
        return checks.non_negative("status.hits", hits_of(new))


def _match(fault: Obj, now: float) -> str:
    match = [(key, value) for key in _MATCH.fields if (value := fault["spec"]["match"].get(key))]
    return ",".join(f"{key}={'|'.join(value) if isinstance(value, list) else value}" for key, value in match) or "<all>"


def _effect(fault: Obj, now: float) -> str:
    return ",".join(f"{name}={fault['spec'][name]}" for name in _EFFECTS if name in fault["spec"])


def _times(fault: Obj, now: float) -> str:
    spec = fault["spec"]
    return f"{spec['probability'] * 100:g}%" if "probability" in spec else str(spec.get("times", "always"))


FAULTS = Resource(
    api_version=f"{GROUP}/v1",
    kind="Fault",
    plural="faults",
    namespaced=False,
    strategy=FaultStrategy(),
    subresources=(STATUS,),
    own_schema=closed_kind("Fault", spec=_SPEC, status=closed("FaultStatus", "status.", {"hits": "int32"})),
    columns=(
        NAME,
        Column("Match", _match),
        Column("Effect", _effect),
        Column("Times", _times),
        Column("Hits", lambda fault, now: hits_of(fault), "integer"),
        AGE,
    ),
)
