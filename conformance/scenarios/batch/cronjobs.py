"""The CronJob controller. No scenario waits for a tick: each says that the last run was long ago."""

import datetime

from conformance.client import Obj
from conformance.harness import Recorder, scenario
from conformance.harness.kinds import CRON_JOBS, JOBS
from conformance.harness.manifests import IMAGE
from conformance.harness.rollouts import condition, note_events, stable

from .jobs import FAILS, RUNS, job


def start(api: Recorder, image: str = IMAGE, years_ago: int = 2, **spec: object) -> None:
    """Leaves this year's run due."""
    template = {"metadata": {"labels": {"team": "a"}, "annotations": {"note": "b"}}}
    template["spec"] = job(image=image, backoffLimit=0)["spec"]
    api.quiet.create(CRON_JOBS, CRON_JOBS("yearly", spec={"schedule": "@yearly", "jobTemplate": template} | spec))
    last = f"{datetime.date.today().year - years_ago}-06-01T00:00:00Z"
    api.quiet.patch(CRON_JOBS, "yearly", {"status": {"lastScheduleTime": last}}, sub="status")


def bring_next_run_forward(api: Recorder) -> None:
    """A new schedule alone brings no look at missed runs, so a second change follows."""
    api.wait(CRON_JOBS, "yearly", lambda found: found["status"]["active"])
    api.wait_items(JOBS, lambda jobs: all(each["status"]["ready"] for each in jobs))
    api.quiet.patch(CRON_JOBS, "yearly", {"spec": {"schedule": "1 0 1 1 *"}})
    api.quiet.patch(CRON_JOBS, "yearly", {"metadata": {"labels": {"looked": "again"}}})


def note_jobs(api: Recorder, count: int) -> list[Obj]:
    jobs = api.wait_items(JOBS, lambda found: len(found) == count)
    api.note("jobs", [stable(each)["metadata"] for each in jobs])
    return jobs


def note_status(api: Recorder, active: int, *having: str) -> None:
    def reached(found: Obj) -> bool:
        return len(found["status"].get("active", ())) == active and found["status"].keys() >= set(having)

    api.note("status", api.wait(CRON_JOBS, "yearly", reached)["status"])


@scenario()
def due_run_becomes_a_job(api: Recorder) -> None:
    start(api, timeZone="Asia/Tokyo")
    note_status(api, 0, "lastSuccessfulTime")
    [made] = note_jobs(api, 1)
    api.note("name", list(made["metadata"]["name"]))  # letter by letter, so that the minute is compared
    api.get(JOBS, made["metadata"]["name"])
    note_events(api, CRON_JOBS, "yearly", until=["SawCompletedJob"], messages=True)


@scenario()
def runs_may_overlap(api: Recorder) -> None:
    start(api, RUNS)
    bring_next_run_forward(api)
    note_status(api, 2)
    note_jobs(api, 2)


@scenario()
def forbidden_run_waits_for_its_turn(api: Recorder) -> None:
    start(api, RUNS, concurrencyPolicy="Forbid")
    bring_next_run_forward(api)
    note_events(api, CRON_JOBS, "yearly", until=["JobAlreadyActive"], messages=True)
    [first] = note_jobs(api, 1)
    api.quiet.delete(JOBS, first["metadata"]["name"], {"propagationPolicy": "Background"})
    note_jobs(api, 1)
    note_events(api, CRON_JOBS, "yearly", until=["MissingJob"])


@scenario()
def run_replaces_the_one_before(api: Recorder) -> None:
    start(api, RUNS, concurrencyPolicy="Replace")
    bring_next_run_forward(api)
    api.wait(CRON_JOBS, "yearly", lambda found: found["status"]["lastScheduleTime"].endswith(":01:00Z"))
    note_status(api, 1)
    note_jobs(api, 1)


@scenario()
def many_missed_runs_make_one(api: Recorder) -> None:
    start(api, FAILS, years_ago=150)
    note_events(api, CRON_JOBS, "yearly", until=["SawCompletedJob"], messages=True)
    note_status(api, 0)
    note_jobs(api, 1)
    api.quiet.patch(CRON_JOBS, "yearly", {"spec": {"failedJobsHistoryLimit": 0}})
    note_jobs(api, 0)
    note_events(api, CRON_JOBS, "yearly", until=["SuccessfulDelete"])


@scenario()
def only_a_manual_run_starts_while_suspended_or_late(api: Recorder) -> None:
    start(api, suspend=True)
    for count, spec in enumerate(({}, {"suspend": False, "startingDeadlineSeconds": 1}), 1):
        api.quiet.patch(CRON_JOBS, "yearly", {"spec": spec})
        api.kubectl("create", "job", f"manual-{count}", "--from=cronjob/yearly")
        api.wait(JOBS, f"manual-{count}", lambda found: condition(found, "Complete"))
        note_status(api, 0, "lastSuccessfulTime")
        note_jobs(api, count)


@scenario()
def manual_run_is_unexpected(api: Recorder) -> None:
    start(api, RUNS, suspend=True)
    api.kubectl("create", "job", "manual", "--from=cronjob/yearly")
    note_events(api, CRON_JOBS, "yearly", until=["UnexpectedJob"], messages=True)
    note_status(api, 0)


@scenario()
def day_that_never_comes_is_reported(api: Recorder) -> None:
    start(api, schedule="0 0 30 2 *")
    note_events(api, CRON_JOBS, "yearly", until=["InvalidSchedule"], messages=True)
