"""CronJob. Upstream: pkg/registry/batch/cronjob."""

import re
from collections.abc import Iterator

from fakeapi.meta import checks, field, times
from fakeapi.meta.checks import Errors
from fakeapi.meta.objects import Obj
from fakeapi.resources.apps import workload
from fakeapi.rest.columns import AGE, NAME, Column
from fakeapi.rest.interfaces import STATUS, Resource

from ..core import podspec
from . import job_spec, schedule

_JOB = "spec.jobTemplate.spec"
_MAX_NAME = 52  # its Jobs' names are 11 longer, and must fit in a label
_ZONE_PART = re.compile(r"(?!-|\.\.?$)[A-Za-z.\-_0-9+]{1,14}")


def _validate_schedule(text: str) -> Errors:
    if not text:
        yield field.required("spec.schedule")
        return
    try:
        schedule.parse(text)
    except ValueError as error:
        yield field.invalid("spec.schedule", text, str(error))
    if "TZ" in text:
        yield field.invalid("spec.schedule", text, "cannot use TZ or CRON_TZ in schedule, use timeZone field instead")


def _validate_zone(zone: str) -> Errors:
    if not zone:
        yield field.invalid("spec.timeZone", zone, "timeZone must be nil or non-empty string")
    elif not all(map(_ZONE_PART.fullmatch, zone.split("/"))):
        yield field.invalid("spec.timeZone", zone, f"unknown time zone {zone}")
    else:
        if zone.lower() == "local":
            detail = "timeZone must be an explicit time zone as defined in https://www.iana.org/time-zones"
            yield field.invalid("spec.timeZone", zone, detail)
        try:
            schedule.zone_named(zone)
        except ValueError as error:
            yield field.invalid("spec.timeZone", zone, str(error))


class CronJobStrategy(workload.WorkloadStrategy):
    template_at = ("spec", "jobTemplate", "spec", "template")

    def default(self, draft: Obj) -> None:
        spec = draft["spec"]
        spec.setdefault("concurrencyPolicy", "Allow")
        spec.setdefault("suspend", False)
        spec.setdefault("successfulJobsHistoryLimit", 3)
        spec.setdefault("failedJobsHistoryLimit", 1)
        job_spec.default_spec(spec["jobTemplate"]["spec"])
        podspec.keep_refused_empties(draft, "spec", "jobTemplate", "spec", "template", "spec")

    def validate(self, obj: Obj) -> Errors:
        spec, job = obj["spec"], obj["spec"]["jobTemplate"]["spec"]
        yield from _validate_schedule(spec["schedule"])
        yield from checks.non_negative("spec.startingDeadlineSeconds", spec.get("startingDeadlineSeconds"))
        if "timeZone" in spec:
            yield from _validate_zone(spec["timeZone"])
        yield from checks.one_of("spec.concurrencyPolicy", spec["concurrencyPolicy"], ("Allow", "Forbid", "Replace"))
        yield from job_spec.validate_spec(_JOB, job)
        if "selector" in job:
            shown = workload.shown_selector(job["selector"])
            yield field.invalid(f"{_JOB}.selector", shown, "`selector` will be auto-generated")
        if job.get("manualSelector"):
            yield field.unsupported(f"{_JOB}.manualSelector", True, ("nil", "false"))
        for name in ("successfulJobsHistoryLimit", "failedJobsHistoryLimit"):
            yield from checks.non_negative(f"spec.{name}", spec[name])
        if len(name := obj["metadata"].get("name", "")) > _MAX_NAME:
            yield field.invalid("metadata.name", name, f"must be no more than {_MAX_NAME} characters")

    def spec_warnings(self, spec: Obj) -> Iterator[str]:
        return job_spec.spec_warnings(_JOB, spec["jobTemplate"]["spec"])


def _last_schedule(cron_job: Obj, now: float) -> str:
    last = cron_job["status"].get("lastScheduleTime")
    return times.age(last, now) if last else "<none>"


def _of_template(column: Column) -> Column:
    return column._replace(cell=lambda obj, now: column.cell(obj["spec"]["jobTemplate"], now))


CRON_JOBS = Resource(
    api_version="batch/v1",
    kind="CronJob",
    plural="cronjobs",
    short_names=("cj",),
    categories=("all",),
    namespaced=True,
    strategy=CronJobStrategy(),
    subresources=(STATUS,),
    columns=(
        NAME,
        Column("Schedule", lambda obj, now: obj["spec"]["schedule"]),
        Column("Timezone", lambda obj, now: obj["spec"].get("timeZone", "<none>")),
        Column("Suspend", lambda obj, now: str(obj["spec"]["suspend"]), "boolean"),
        Column("Active", lambda obj, now: len(obj["status"].get("active", ())), "integer"),
        Column("Last Schedule", _last_schedule),
        AGE,
        *map(_of_template, (workload.CONTAINERS, workload.IMAGES, workload.SELECTOR)),
    ),
)
