"""Build. It has no `status` subresource: its status is written with the rest, and the builder's part at `details`."""

from collections.abc import Iterable

from fakeapi.meta import field, times
from fakeapi.meta.checks import Errors
from fakeapi.meta.objects import Obj, copy, dig, put
from fakeapi.resources.openshift.image.columns import ago
from fakeapi.rest.columns import NAME, Column
from fakeapi.rest.interfaces import Resource, Subresource
from fakeapi.rest.strategy import Strategy, WriteContext

from .defaults import default_spec
from .generator import Clone
from .log import BuildLog
from .model import API_VERSION, FINAL, PHASES, phase_of, pod_key
from .validation import validate_spec


def pipeline_warnings(obj: Obj) -> list[str]:
    is_pipeline = "jenkinsPipelineStrategy" in obj["spec"]["strategy"]
    return ["fakeapi does not simulate Jenkins: a JenkinsPipeline build stays New"] * is_pipeline


def _note_phase(status: Obj, now: str) -> None:
    """There is a condition for each phase reached, and only the current one is True."""
    conditions = {condition["type"]: condition for condition in status.get("conditions", ())}
    conditions.setdefault(status["phase"], {})
    for kind, condition in conditions.items():
        wanted = {"status": "False"}
        if kind == status["phase"]:
            wanted = {"status": "True"} | {name: status[name] for name in ("reason", "message") if name in status}
        elif kind not in PHASES:
            continue
        if any(condition.get(name) != wanted.get(name) for name in ("status", "reason", "message")):
            conditions[kind] = {"type": kind, **wanted, "lastUpdateTime": now, "lastTransitionTime": now}
    status["conditions"] = list(conditions.values())


class BuildStrategy(Strategy):
    counts_generations = True
    needs_resource_version = True

    def default(self, draft: Obj) -> None:
        default_spec(draft["spec"])

    def prepare_create(self, draft: Obj, call: WriteContext) -> None:
        draft["status"]["phase"] = phase_of(draft) or "New"
        _note_phase(draft["status"], call.registry.clock.stamp())

    def prepare_update(self, draft: Obj, old: Obj, call: WriteContext) -> None:
        draft["status"]["phase"] = phase_of(draft) or phase_of(old)
        _note_phase(draft["status"], call.registry.clock.stamp())

    def validate(self, obj: Obj) -> Errors:
        return validate_spec(obj["spec"])

    def validate_update(self, new: Obj, old: Obj) -> Errors:
        if phase_of(old) in FINAL and phase_of(new) != phase_of(old):
            yield field.invalid("status.phase", phase_of(new), "phase cannot be updated from a terminal state")
        if new["spec"] != old["spec"]:
            shown = 'content of spec is not printed out, please refer to the "details"'
            yield field.invalid("spec", shown, "spec is immutable")

    def warnings(self, new: Obj, old: Obj | None) -> Iterable[str]:
        return pipeline_warnings(new)


class DetailsStrategy(Strategy):
    """What a builder reports: the revision that it found, how it went, and what it pushed."""

    def prepare_update(self, draft: Obj, old: Obj, call: WriteContext) -> None:
        revision, sent = draft["spec"].get("revision"), draft["status"]
        draft |= copy({"spec": old["spec"], "status": old["status"]})
        put(draft["spec"], "revision", revision)
        status = draft["status"]
        for name in ("stages", "reason", "message"):
            put(status, name, sent.get(name))
        status["output"] = sent["output"]
        if sent["phase"] == "Failed" and phase_of(old) not in FINAL:
            status["phase"] = "Failed"
        _note_phase(status, call.registry.clock.stamp())

    def validate_update(self, new: Obj, old: Obj) -> Errors:
        if (before := old["spec"].get("revision")) not in (None, new["spec"].get("revision")):
            yield field.duplicate("spec.revision", before)


def source_cell(spec: Obj) -> str:
    source = spec["source"]
    commit = dig(spec, "revision", "git", "commit", default="")[:7]
    version = commit or dig(source, "git", "ref")
    suffix = f"@{version}" if version else ""
    if "binary" in source:
        return f"Binary{suffix}"
    kinds = [kind for kind, member in (("Dockerfile", "dockerfile"), (f"Git{suffix}", "git")) if member in source]
    return ",".join(kinds)


def _status(build: Obj, now: float) -> str:
    reason = build["status"].get("reason")
    return f"{phase_of(build)} ({reason})" if reason else phase_of(build)


def _duration(build: Obj, now: float) -> str:
    nanoseconds = build["status"].get("duration")
    return times.duration(nanoseconds / 1e9) if nanoseconds else ""


BUILDS = Resource(
    api_version=API_VERSION,
    kind="Build",
    plural="builds",
    categories=("all",),
    namespaced=True,
    strategy=BuildStrategy(),
    subresources=(
        Subresource("clone", ("create",), "BuildRequest", storage=Clone()),
        Subresource("details", ("update",), strategy=DetailsStrategy()),
        Subresource("log", ("get",), "BuildLog", storage=BuildLog(), raw=True),
    ),
    fields={"status": phase_of, "podName": lambda build: pod_key(build)[1]},
    rows_by_age=True,
    columns=(
        NAME,
        Column("Type", lambda build, now: build["spec"]["strategy"]["type"]),
        Column("From", lambda build, now: source_cell(build["spec"])),
        Column("Status", _status),
        Column("Started", lambda build, now: ago(build["status"].get("startTimestamp"), now)),
        Column("Duration", _duration),
    ),
)
