"""Jobs and CronJobs. The stored Jobs are managed by a controller that does not exist."""

from conformance.client import Obj
from conformance.harness import Recorder, scenario
from conformance.harness.kinds import CRON_JOBS, JOBS
from conformance.harness.manifests import container, merged, template, with_metadata

from .trials import DRY, LATER, STAMP, show_table, try_creates, try_statuses, whole_status

SPEC = {"template": {"spec": {"restartPolicy": "Never", "containers": [container()]}}}
JOB = JOBS("work", spec=SPEC | {"managedBy": "example.com/nobody"})
CRON = CRON_JOBS("nightly", spec={"schedule": "0 0 30 2 *", "jobTemplate": {"spec": SPEC}})
INDEXED = {"completionMode": "Indexed", "completions": 5}
DISRUPTED = {"action": "Ignore", "onPodConditions": [{"type": "DisruptionTarget"}]}


def job(name: str, **spec: object) -> Obj:
    return merged(JOB, {"metadata": {"name": name}, "spec": spec})


def holding(*kinds: str, **status: object) -> Obj:
    return {"conditions": [{"type": kind, "status": "True"} for kind in kinds], **status}


@scenario()
def job_is_defaulted_and_validated(api: Recorder) -> None:
    counts = ("parallelism", "completions", "activeDeadlineSeconds", "backoffLimit", "ttlSecondsAfterFinished")
    specs: list[Obj] = [
        dict.fromkeys((*counts, "backoffLimitPerIndex", "maxFailedIndexes"), -1),
        dict.fromkeys(counts, 0),
        {"parallelism": 2},
        {"completions": 2},
        {"completionMode": "Sorted", "podReplacementPolicy": "Never", "maxFailedIndexes": 1},
        {"completionMode": "Indexed", "parallelism": 100_001},
        INDEXED | {"backoffLimitPerIndex": 1},
        INDEXED | {"backoffLimitPerIndex": 1, "maxFailedIndexes": 100_001},
        INDEXED | {"completions": 100_001, "parallelism": 10_001},
        INDEXED | {"completions": 100_001, "parallelism": 10_001, "backoffLimitPerIndex": 1},
        INDEXED | {"completions": 100_001, "maxFailedIndexes": 10_001, "backoffLimitPerIndex": 1},
        *({"managedBy": name} for name in ("", "plain", "A_/b c", "a.io/" + "b" * 60, "/x")),
        *({"template": {"spec": {"restartPolicy": policy}}} for policy in (None, "OnFailure", "Twice")),
        {"template": {"spec": {"nodeSelector": {"beta.kubernetes.io/os": "linux"}, "activeDeadlineSeconds": 5}}},
    ]
    try_creates(api, JOBS, JOB, specs)
    for name in ("n" * 62, "a.b"):
        api.create(JOBS, job(name, **INDEXED), query=DRY)


@scenario()
def job_selector_is_generated_unless_manual(api: Recorder) -> None:
    labelled, selector = {"template": template("web")}, {"selector": {"matchLabels": {"app": "web"}}}
    for spec in (
        labelled,
        labelled | selector,
        labelled | selector | {"manualSelector": True},
        selector | {"manualSelector": True},
        {"manualSelector": True},
        {"manualSelector": True, "selector": {}},
        {"selector": {"matchExpressions": [{"key": "a", "operator": "Near"}]}},
        {"selector": {"matchLabels": {"job-name": "work"}}},
        {"template": {"metadata": {"labels": {"job-name": "other", "batch.kubernetes.io/controller-uid": "1"}}}},
    ):
        api.create(JOBS, job("work", **spec), query=DRY)
    api.create(JOBS, with_metadata(job("work", **labelled), labels={"team": "a"}), query=DRY)
    api.create(JOBS, with_metadata(job("work", **labelled), labels={"app": "web"}), query=DRY)
    api.apply(JOBS, job("applied", **labelled), "one")
    api.apply(JOBS, job("applied", **labelled), "one")


@scenario()
def job_policies_are_validated(api: Recorder) -> None:
    codes = [
        {},
        {"operator": "In", "values": [3, 0, 3], "containerName": "other"},
        {"operator": "Near", "values": list(range(256))},
        {"operator": "NotIn", "values": [0, 1], "containerName": "main"},
    ]
    failures = [
        [],
        [{}],
        [DISRUPTED],
        [DISRUPTED] * 21,
        [DISRUPTED | {"action": "FailIndex"}, DISRUPTED | {"action": "Shrug", "onExitCodes": codes[3]}],
        [{"action": "Count", "onPodConditions": [{"type": "a b", "status": "Maybe"}]}],
        *([{"action": "FailJob", "onExitCodes": each}] for each in codes),
    ]
    for rules in failures:
        api.create(JOBS, job("work", podFailurePolicy={"rules": rules}), query=DRY)
    clashing = {"podReplacementPolicy": "TerminatingOrFailed", "template": {"spec": {"restartPolicy": "OnFailure"}}}
    api.create(JOBS, job("work", podFailurePolicy={"rules": [DISRUPTED]}, **clashing), query=DRY)
    api.create(JOBS, job("work", successPolicy={"rules": [{"succeededCount": 1}]}), query=DRY)
    successes = [
        [],
        [{}],
        [{"succeededCount": 1}] * 21,
        [{"succeededCount": -1}, {"succeededCount": 6}, {"succeededCount": 4, "succeededIndexes": "0,2-3"}],
        [{"succeededIndexes": text} for text in ("", "5", "x", "1-2-3", "2-1", "1,1", "1-1", "-1", "1,")],
        [{"succeededCount": 3, "succeededIndexes": "0,2-3"}],
    ]
    for rules in successes:
        api.create(JOBS, job("work", successPolicy={"rules": rules}, **INDEXED), query=DRY)


@scenario()
def little_of_a_job_can_change(api: Recorder) -> None:
    placed = {
        "template": {
            "metadata": {"annotations": {"a": "b"}},
            "spec": {"nodeSelector": {"a": "b"}, "tolerations": [{"operator": "Exists"}]},
        }
    }
    api.create(JOBS, job("plain"))
    api.create(JOBS, job("held", suspend=True, **INDEXED))
    spec: Obj
    for name in ("plain", "held"):
        for spec in (
            {"parallelism": 3, "backoffLimit": 1, "activeDeadlineSeconds": 9, "ttlSecondsAfterFinished": 9},
            {"completions": 3},
            {"completions": 3, "parallelism": 3},
            {"completions": None},
            {"completionMode": "Indexed", "backoffLimitPerIndex": 1, "managedBy": None},
            {"podFailurePolicy": {"rules": [DISRUPTED]}, "successPolicy": {"rules": [{"succeededCount": 1}]}},
            {"selector": {"matchLabels": {"a": "b"}}},
            {"manualSelector": True},
            {"template": {"spec": {"containers": [container(image="shop:2")]}}},
            {"template": {"spec": {"affinity": {"nodeAffinity": {}}}}},
            {"template": {"metadata": {"labels": {"job-name": None}}}},
            placed,
        ):
            api.patch(JOBS, name, {"spec": spec}, query=DRY)
    api.patch(JOBS, "held", {"status": {"startTime": STAMP}}, sub="status")
    api.patch(JOBS, "held", {"spec": placed})
    api.patch(JOBS, "held", {"metadata": {"labels": None}})


@scenario()
def job_status_follows_rules(api: Recorder) -> None:
    done = holding("SuccessCriteriaMet", "Complete", startTime=STAMP, completionTime=LATER, succeeded=1, failed=1)
    api.quiet.create(JOBS, job("plain"))
    statuses: list[Obj] = [
        dict.fromkeys(("active", "succeeded", "failed", "ready", "terminating"), -1),
        {"uncountedTerminatedPods": {"succeeded": ["a", "", "b"], "failed": ["a"]}},
        {"completionTime": STAMP, "startTime": LATER, "ready": 1},
        {"completedIndexes": "0", "failedIndexes": ""},
        holding("Complete"),
        holding("Failed", active=1, terminating=1, uncountedTerminatedPods={"failed": ["a"]}),
        holding("Complete", "Failed", "FailureTarget", "SuccessCriteriaMet"),
        holding("FailureTarget", "Failed", startTime=STAMP),
    ]
    try_statuses(api, JOBS, "plain", statuses)
    api.patch(JOBS, "plain", whole_status(done), type="json", sub="status")
    try_statuses(api, JOBS, "plain", [{}, done | {"completionTime": STAMP}, done | {"startTime": LATER}])
    api.quiet.create(
        JOBS, job("indexed", backoffLimitPerIndex=1, successPolicy={"rules": [{"succeededCount": 1}]}, **INDEXED)
    )
    pairs = [("0-2", "2,4"), ("9", "x"), ("0,3", "1-2")]
    try_statuses(api, JOBS, "indexed", [{"completedIndexes": good, "failedIndexes": bad} for good, bad in pairs])
    try_statuses(api, JOBS, "indexed", [holding("Complete")])
    api.patch(JOBS, "indexed", {"status": holding("FailureTarget", "Failed", startTime=STAMP)}, sub="status")
    try_statuses(api, JOBS, "indexed", [{"startTime": STAMP}])


@scenario()
def jobs_are_listed_and_deleted(api: Recorder) -> None:
    for name, spec, status in (
        ("done", {}, holding("SuccessCriteriaMet", "Complete", startTime=STAMP, completionTime=LATER, succeeded=1)),
        ("failing", {"parallelism": 3}, holding("FailureTarget")),
        ("held", {"parallelism": 1}, holding("Suspended")),
        ("met", {"completions": 4}, holding("SuccessCriteriaMet")),
        ("new", {}, {}),
    ):
        api.quiet.create(JOBS, job(name, **spec))
        api.quiet.patch(JOBS, name, {"status": status}, sub="status")
    show_table(api, JOBS)
    for fields in ("status.successful=1", "status.succeeded=1"):
        api.list(JOBS, fields=fields)
    api.delete(JOBS, "new")
    api.delete(JOBS, "met", {"propagationPolicy": "Background"})
    api.delete(JOBS, "held", {"orphanDependents": False})
    api.delete_collection(JOBS, fields="metadata.name=done")


@scenario()
def cron_job_is_defaulted_and_validated(api: Recorder) -> None:
    zones = ("", "Europe/Paris", "Local", "local", "Mars/Olympus", "../etc", "UTC", "Etc/GMT+1", "a b", "-x")
    jobs = [
        {"selector": {"matchLabels": {"a": "b"}}, "manualSelector": True},
        {"completionMode": "Indexed", "parallelism": -1},
        {"podFailurePolicy": {"rules": [DISRUPTED]}},
        {"template": {"spec": {"restartPolicy": None}}},
        {"template": {"spec": {"nodeSelector": {"beta.kubernetes.io/os": "linux"}}}},
    ]
    specs: list[Obj] = [
        dict.fromkeys(("startingDeadlineSeconds", "successfulJobsHistoryLimit", "failedJobsHistoryLimit"), -1),
        {"concurrencyPolicy": "Queue"},
        *({"timeZone": zone} for zone in zones),
        *({"jobTemplate": {"spec": each}} for each in jobs),
        {"jobTemplate": {"metadata": {"labels": {"a b": "c"}}}},
        {"schedule": "TZ=UTC 0 * * * *", "timeZone": "UTC"},
    ]
    try_creates(api, CRON_JOBS, CRON, specs, names=["n" * 52, "n" * 53])


@scenario()
def schedules_are_parsed(api: Recorder) -> None:
    minutes = (
        "60",
        "5-1",
        "*/0",
        "1-2-3",
        "1/2/3",
        "x",
        "-1",
        "*/-1",
        "+5",
        ",",
        "1,,2",
        "*-5",
        "5/10",
        "1-",
        "9" * 20,
    )
    for schedule in (
        *(f"{minute} * * * *" for minute in minutes),
        *("@hourly", "@Hourly", "@reboot", "@daily ", " @daily", "@every 1h30m", "@every -1s", "@every"),
        *("@every 1d", "@every 5", "@every x", "@every ", "* * * *", "* * * * * *", " ", "0  0\t? JAN-mar Mon,fri"),
        "@every 9999999h",
        *("0 0 0 * *", "0 0 L * *", "0 0 * * 7", "0 0 * * 1#2", "0 24 * * *", "0 0 * 13 *", "0 0 * * sat-sun"),
        *("TZ=UTC 0 * * * *", "CRON_TZ=Asia/Tokyo @daily", "TZ=Nowhere 0 * * * *", "0 * * * TZ"),
    ):
        api.create(CRON_JOBS, merged(CRON, {"spec": {"schedule": schedule}}), query=DRY)


@scenario()
def cron_job_at_rest(api: Recorder) -> None:
    api.create(CRON_JOBS, merged(CRON, {"spec": {"suspend": True}}))
    show_table(api, CRON_JOBS)
    for spec in ({"schedule": "@yearly", "timeZone": "Asia/Tokyo"}, {"schedule": "TZ=UTC @daily"}, {"timeZone": "X"}):
        api.patch(CRON_JOBS, "nightly", {"spec": spec})
    api.patch(CRON_JOBS, "nightly", {"status": {"lastScheduleTime": STAMP}}, sub="status")
    show_table(api, CRON_JOBS)
    api.delete(CRON_JOBS, "nightly")


@scenario()
def kubectl_creates_jobs(api: Recorder) -> None:
    api.kubectl("create", "cronjob", "nightly", "--image=shop:1", "--schedule=0 0 30 2 *", "--", "echo", "hi")
    api.get(CRON_JOBS, "nightly")
    for source in ("--image=shop:1", "--from=cronjob/nightly"):
        api.kubectl("create", "job", "once", source, "--dry-run=server", "-o", "jsonpath={.spec}{.metadata.labels}")
