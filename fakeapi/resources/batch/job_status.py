"""What a Job's status may be, and how it may change. Most rules are held only against a write to their fields."""

from collections.abc import Callable

from fakeapi.helpers import job_indexes
from fakeapi.meta import checks, conditions, field, times
from fakeapi.meta.checks import Errors
from fakeapi.meta.objects import Obj

from .job_spec import invalid_whole, is_indexed

_CONDITIONS = ("Complete", "Failed", "FailureTarget", "SuccessCriteriaMet", "Suspended")
Changed = Callable[..., bool]


def is_finished(job: Obj) -> bool:
    return conditions.is_true(job, "Complete") or conditions.is_true(job, "Failed")


def _facts(job: Obj) -> Obj:
    """The status, and beside its fields whether each condition holds."""
    holding = {kind: conditions.is_true(job, kind) for kind in _CONDITIONS}
    return {**job["status"], **holding, "finished": is_finished(job)}


def validate_status(new: Obj, old: Obj) -> Errors:
    now, before = _facts(new), _facts(old)

    def changed(*names: str) -> bool:
        return any(now.get(name) != before.get(name) for name in names)

    for name in ("active", "succeeded", "failed", "ready", "terminating"):
        yield from checks.non_negative(f"status.{name}", now.get(name))
    yield from _validate_uncounted(now.get("uncountedTerminatedPods", {}))
    yield from _validate_outcome(now, changed)
    yield from _validate_finished(new["spec"], now, changed)
    yield from _validate_indexes(new["spec"], now, changed)
    if now["finished"] and now.get("terminating", 0) > 0 and changed("finished", "terminating"):
        yield field.invalid("status.terminating", now["terminating"], "terminating>0 is invalid for finished job")
    if "ready" in now and now["ready"] > now.get("active", 0) and changed("ready", "active"):
        yield field.invalid("status.ready", now["ready"], "cannot set more ready pods than active")
    yield from _validate_success(new["spec"], now)
    yield from _validate_change(new["spec"], now, before)


def _refusal(detail: str) -> field.FieldError:
    return invalid_whole("status.conditions", detail)


def _validate_uncounted(uncounted: Obj) -> Errors:
    seen: set[str] = set()
    for name in ("succeeded", "failed"):
        for index, uid in enumerate(uncounted.get(name, ())):
            at = f"status.uncountedTerminatedPods.{name}[{index}]"
            if not uid:
                yield field.invalid(at, uid, "must not be empty")
            elif uid in seen:
                yield field.duplicate(at, uid)
            seen.add(uid)


def _validate_outcome(now: Obj, changed: Changed) -> Errors:
    complete, ended = now["Complete"], now.get("completionTime")
    for rival in ("Failed", "FailureTarget"):
        if complete and now[rival] and changed("Complete", rival):
            yield _refusal(f"cannot set Complete=True and {rival}=true conditions")
    if ended and not complete and changed("Complete", "completionTime"):
        detail = "cannot set completionTime when there is no Complete=True condition"
        yield field.invalid("status.completionTime", ended, detail)
    if complete and not ended and changed("Complete", "completionTime"):
        yield field.required("status.completionTime", "completionTime is required for Complete jobs")
    started = now.get("startTime")
    if started and ended and times.parse(ended) < times.parse(started) and changed("startTime", "completionTime"):
        yield field.invalid("status.completionTime", ended, "must be equal to or after `startTime`")
    if now["Failed"] and not now["FailureTarget"] and changed("Failed", "failedIndexes"):
        yield _refusal("cannot set Failed=True condition without the FailureTarget=true condition")
    if complete and not now["SuccessCriteriaMet"] and changed("Complete", "SuccessCriteriaMet"):
        yield _refusal("cannot set Complete=True condition without the SuccessCriteriaMet=true condition")


def _validate_finished(spec: Obj, now: Obj, changed: Changed) -> Errors:
    if not now["finished"]:
        return
    if now.get("active", 0) > 0 and changed("finished", "active"):
        yield field.invalid("status.active", now["active"], "active>0 is invalid for finished job")
    never_ran = spec["suspend"] and spec.get("completions") == 0
    if "startTime" not in now and not never_ran and changed("finished", "startTime"):
        yield field.required("status.startTime", "startTime is required for finished job")
    if (uncounted := now.get("uncountedTerminatedPods")) and changed("finished", "uncountedTerminatedPods"):
        shown = {"Succeeded": uncounted.get("succeeded"), "Failed": uncounted.get("failed")}
        yield field.invalid("status.uncountedTerminatedPods", shown, "must be empty for finished job")


def _validate_indexes(spec: Obj, now: Obj, changed: Changed) -> Errors:
    if now.get("completedIndexes") and not is_indexed(spec) and changed("completedIndexes"):
        detail = "cannot set non-empty completedIndexes when non-indexed completion mode"
        yield field.invalid("status.completedIndexes", now["completedIndexes"], detail)
    if "failedIndexes" in now and "backoffLimitPerIndex" not in spec and changed("failedIndexes"):
        detail = "cannot set non-null failedIndexes when backoffLimitPerIndex is null"
        yield field.invalid("status.failedIndexes", now["failedIndexes"], detail)
    if "completions" not in spec or not changed("completedIndexes", "failedIndexes"):
        return
    parsed = []
    for name in ("completedIndexes", "failedIndexes"):
        try:
            parsed.append(job_indexes.parse(now.get(name, ""), spec["completions"]))
        except ValueError as error:
            if changed(name) and (name == "completedIndexes" or "backoffLimitPerIndex" in spec):
                yield field.invalid(f"status.{name}", now[name], f"error parsing {name}: {error}")
    if len(parsed) == 2 and (index := job_indexes.first_overlap(*parsed)) is not None:
        detail = f"failedIndexes and completedIndexes overlap at index: {index}"
        yield field.invalid("status.failedIndexes", now["failedIndexes"], detail)


def _validate_success(spec: Obj, now: Obj) -> Errors:
    for rival in ("Failed", "FailureTarget"):
        if now["SuccessCriteriaMet"] and now[rival]:
            yield _refusal(f"cannot set SuccessCriteriaMet=True and {rival}=true conditions")
    if "successPolicy" in spec and now["Complete"] and not now["SuccessCriteriaMet"]:
        yield _refusal("cannot set Complete=True for Job with SuccessPolicy unless SuccessCriteriaMet=True")


def _validate_change(spec: Obj, now: Obj, before: Obj) -> Errors:
    for kind in ("Failed", "Complete", "FailureTarget"):
        if before[kind] and not now[kind]:
            yield _refusal(f"cannot disable the terminal {kind}=True condition")
    elastic = is_indexed(spec) and spec.get("completions") == spec["parallelism"]
    for name in ("failed",) if elastic else ("failed", "succeeded"):
        if now.get(name, 0) < before.get(name, 0):
            yield field.invalid(f"status.{name}", now.get(name, 0), f"cannot decrease the {name} counter")
    if "completionTime" in now and now["completionTime"] != before.get("completionTime", now["completionTime"]):
        yield field.immutable("status.completionTime", now["completionTime"])
    suspension = conditions.find(now.get("conditions"), "Suspended") or {}
    resuming = before["Suspended"] and suspension.get("status") == "False"
    if "startTime" in before and now.get("startTime") != before["startTime"] and not (spec["suspend"] or resuming):
        yield field.required("status.startTime", "startTime cannot be removed for unsuspended job")
    if before["SuccessCriteriaMet"] and not now["SuccessCriteriaMet"]:
        yield _refusal("cannot disable the SuccessCriteriaMet=True condition")
    if before["Complete"] and now["SuccessCriteriaMet"] and not before["SuccessCriteriaMet"]:
        yield _refusal("cannot set SuccessCriteriaMet=True for Job already has Complete=true conditions")
