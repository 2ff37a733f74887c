"""The Job controller. No scenario waits out a back-off, which takes 10 s."""

from conformance.client import Obj
from conformance.harness import Recorder, scenario
from conformance.harness.kinds import JOBS, PODS, SERVICE_ACCOUNTS
from conformance.harness.manifests import IMAGE, container, merged, parked_pod, with_metadata
from conformance.harness.rollouts import condition, note_events, pod_summary

INDEX = "batch.kubernetes.io/job-completion-index"
RUNS, FAILS = "shop:runs", "shop:exit-1"
PARKED = {"spec": {"schedulerName": "nobody"}}
"""A template whose pods do only what the scenario writes in their status."""


def job(name: str = "work", image: str = IMAGE, **spec: object) -> Obj:
    template = {"spec": {"restartPolicy": "Never", "containers": [container(image=image)]}}
    return JOBS(name, spec=merged({"template": template}, spec))


def indexed(completions: int, image: str = IMAGE, **spec: object) -> Obj:
    size = {"completionMode": "Indexed", "completions": completions, "parallelism": completions}
    return job("work", image, **size | spec)


def reach(api: Recorder, *holding: str, **counts: object) -> Obj:
    """Records the status once these conditions hold and these fields have these values, with no pod in transit."""

    def reached(found: Obj) -> bool:
        status, wanted = found["status"], {"terminating": 0} | counts
        settled = not status["uncountedTerminatedPods"] and all(status.get(k, 0) == v for k, v in wanted.items())
        return settled and all(condition(found, each)["status"] == "True" for each in holding)

    found = api.wait(JOBS, "work", reached)
    api.note("status", found["status"])
    return found


def note_pods(api: Recorder, count: int) -> list[Obj]:
    pods = api.wait_items(PODS, lambda found: len(found) == count)
    api.note("pods", [pod_summary(each) for each in pods])
    return pods


def resize(api: Recorder, **spec: object) -> None:
    api.quiet.patch(JOBS, "work", {"spec": spec})


def end(api: Recorder, pod: Obj, code: int, **status: object) -> None:
    exited = {"name": "main", "image": IMAGE, "state": {"terminated": {"exitCode": code}}}
    status |= {"phase": "Failed" if code else "Succeeded", "containerStatuses": [exited]}
    api.quiet.patch(PODS, pod["metadata"]["name"], {"status": status}, sub="status")


def pod_of(api: Recorder, index: int | None = None) -> Obj:
    labels = "job-name=work" if index is None else f"{INDEX}={index}"
    return api.wait_items(PODS, bool, labels=labels)[0]


@scenario()
def job_runs_to_completion(api: Recorder) -> None:
    api.quiet.create(JOBS, job())
    reach(api, "Complete")
    api.get(JOBS, "work")
    [pod] = note_pods(api, 1)
    api.note("owned", [each for each in pod["metadata"]["managedFields"] if "subresource" not in each])
    note_events(api, JOBS, "work", until=["Completed"], messages=True)
    api.kubectl("get", "jobs", "-o", "custom-columns=DONE:.status.succeeded")


@scenario()
def completions_take_turns(api: Recorder) -> None:
    api.quiet.create(JOBS, job(completions=3, parallelism=2))
    reach(api, "Complete")
    note_pods(api, 3)


@scenario()
def no_completions_need_no_pod(api: Recorder) -> None:
    api.quiet.create(JOBS, job(completions=0))
    reach(api, "Complete")
    note_events(api, JOBS, "work", until=["Completed"], messages=True)


@scenario()
def work_queue_drains_after_one_success(api: Recorder) -> None:
    api.quiet.create(JOBS, job(parallelism=2, template=PARKED))
    reach(api, active=2)
    first, second = note_pods(api, 2)
    end(api, first, 0)
    reach(api, succeeded=1)
    end(api, second, 1)
    reach(api, "Complete")


@scenario()
def indexed_pods_know_their_index(api: Recorder) -> None:
    own = container("setup", env=[{"name": "JOB_COMPLETION_INDEX", "value": "mine"}])
    api.quiet.create(JOBS, indexed(4, template=merged(PARKED, {"spec": {"initContainers": [own]}})))
    reach(api, active=4)
    pod = pod_of(api, 2)
    api.note("pod", [pod_summary(pod), pod["spec"]])
    for index in (0, 1, 3):
        end(api, pod_of(api, index), 0)
    reach(api, succeeded=3)
    end(api, pod, 0)
    reach(api, "Complete")


@scenario()
def indexed_job_is_elastic(api: Recorder) -> None:
    api.quiet.create(JOBS, indexed(4, template=PARKED))
    end(api, pod_of(api, 3), 0)
    reach(api, succeeded=1, active=3)
    resize(api, completions=2, parallelism=2)
    reach(api, active=2)
    note_pods(api, 3)
    resize(api, completions=4, parallelism=4)
    reach(api, active=4)


@scenario()
def pods_that_scaling_removes_are_no_failures(api: Recorder) -> None:
    api.quiet.create(JOBS, job(image=RUNS, completions=5, parallelism=3, backoffLimit=0))
    reach(api, ready=3)
    resize(api, parallelism=1)
    note_pods(api, 1)
    reach(api, ready=1)
    note_events(api, JOBS, "work", until=["SuccessfulDelete"])


@scenario()
def failure_beyond_the_limit_fails_the_job(api: Recorder) -> None:
    api.quiet.create(JOBS, job(image=FAILS, backoffLimit=0))
    reach(api, "Failed")
    note_pods(api, 1)
    note_events(api, JOBS, "work", until=["BackoffLimitExceeded"], messages=True)


@scenario()
def failed_pod_is_not_replaced_at_once(api: Recorder) -> None:
    api.quiet.create(JOBS, job(image=FAILS))
    reach(api, failed=1)
    note_pods(api, 1)


@scenario()
def restarts_count_against_the_limit(api: Recorder) -> None:
    api.quiet.create(JOBS, job(backoffLimit=2, template=merged(PARKED, {"spec": {"restartPolicy": "OnFailure"}})))
    status = {"containerStatuses": [{"name": "main", "image": IMAGE, "restartCount": 2}]}
    api.quiet.patch(PODS, pod_of(api)["metadata"]["name"], {"status": status}, sub="status")
    reach(api, "Failed")
    note_pods(api, 0)


@scenario()
def deleted_pod_is_a_failure(api: Recorder) -> None:
    api.quiet.create(JOBS, job(parallelism=2, backoffLimit=0, template=PARKED))
    reach(api, active=2)
    api.quiet.delete(PODS, pod_of(api)["metadata"]["name"])
    reach(api, "Failed")
    note_pods(api, 0)


@scenario()
def deadline_ends_running_pods(api: Recorder) -> None:
    api.quiet.create(JOBS, job(image=RUNS))
    reach(api, ready=1)
    resize(api, activeDeadlineSeconds=1)
    reach(api, "Failed")
    note_pods(api, 0)
    note_events(api, JOBS, "work", until=["DeadlineExceeded"], messages=True)


@scenario()
def suspended_job_starts_when_resumed(api: Recorder) -> None:
    api.quiet.create(JOBS, job(suspend=True))
    reach(api, "Suspended")
    resize(api, suspend=False)
    reach(api, "Complete")
    note_events(api, JOBS, "work", until=["Completed"], messages=True)


@scenario()
def suspension_removes_pods_and_resumption_restarts_the_clock(api: Recorder) -> None:
    api.quiet.create(JOBS, job(image=RUNS, backoffLimit=0))
    reach(api, ready=1)
    resize(api, suspend=True)
    note_pods(api, 0)
    reach(api, "Suspended")
    api.quiet.patch(JOBS, "work", {"status": {"startTime": "2020-01-01T00:00:00Z"}}, sub="status")
    resize(api, suspend=False)
    reach(api, ready=1)
    note_events(api, JOBS, "work", until=["Resumed"], messages=True)


@scenario()
def exit_code_fails_the_job(api: Recorder) -> None:
    rules = [
        {"action": "Ignore", "onExitCodes": {"operator": "NotIn", "values": [1]}},
        {"action": "FailJob", "onExitCodes": {"operator": "In", "values": [1], "containerName": "main"}},
    ]
    api.quiet.create(JOBS, job(image=FAILS, podFailurePolicy={"rules": rules}))
    reach(api, "Failed")
    note_events(api, JOBS, "work", until=["PodFailurePolicy"], messages=True)


@scenario()
def pod_conditions_excuse_or_fail(api: Recorder) -> None:
    rules = [
        {"action": "Ignore", "onPodConditions": [{"type": "DisruptionTarget"}]},
        {"action": "FailJob", "onPodConditions": [{"type": "ConfigIssue"}]},
    ]
    api.quiet.create(JOBS, indexed(2, backoffLimit=0, podFailurePolicy={"rules": rules}, template=PARKED))
    reach(api, active=2)
    end(api, pod_of(api, 0), 137, conditions=[{"type": "DisruptionTarget", "status": "True"}])
    api.wait_items(PODS, lambda pods: any("finalizers" not in each["metadata"] for each in pods))
    end(api, pod_of(api, 1), 2, conditions=[{"type": "ConfigIssue", "status": "True"}])
    found = api.wait(JOBS, "work", lambda found: condition(found, "Failed"))
    api.note("conditions", found["status"]["conditions"])


@scenario()
def failed_index_lets_the_others_finish(api: Recorder) -> None:
    api.quiet.create(JOBS, indexed(3, backoffLimitPerIndex=0, template=PARKED))
    reach(api, active=3)
    end(api, pod_of(api, 1), 1)
    reach(api, failed=1)
    for index in (0, 2):
        end(api, pod_of(api, index), 0)
    reach(api, "Failed")
    note_pods(api, 3)


@scenario()
def failed_pod_is_kept_until_its_index_runs_again(api: Recorder) -> None:
    api.quiet.create(JOBS, indexed(1, backoffLimitPerIndex=1, template=PARKED))
    long_ago = {"type": "Ready", "status": "False", "lastTransitionTime": "2020-01-01T00:00:00Z"}
    end(api, pod_of(api), 1, conditions=[long_ago])
    reach(api, failed=1, active=1)
    [retry] = api.items(PODS, fields="status.phase=Pending")
    api.note("retry", pod_summary(retry))
    end(api, retry, 1)
    reach(api, "Failed")


@scenario()
def too_many_failed_indexes_end_the_job(api: Recorder) -> None:
    policy = {"rules": [{"action": "FailIndex", "onExitCodes": {"operator": "In", "values": [1]}}]}
    limits = {"backoffLimitPerIndex": 3, "maxFailedIndexes": 1, "podFailurePolicy": policy}
    api.quiet.create(JOBS, indexed(4, FAILS, parallelism=1, **limits))
    reach(api, "Failed")
    note_events(api, JOBS, "work", until=["MaxFailedIndexesExceeded"], messages=True)


@scenario()
def leader_succeeds_for_all(api: Recorder) -> None:
    rules = [{"succeededCount": 2}, {"succeededIndexes": "0,2", "succeededCount": 1}]
    api.quiet.create(JOBS, indexed(3, RUNS, successPolicy={"rules": rules}))
    reach(api, ready=3)
    end(api, pod_of(api, 2), 0)
    found = api.wait(JOBS, "work", lambda found: condition(found, "Complete"))
    api.note("conditions", found["status"]["conditions"])
    note_pods(api, 1)


@scenario()
def job_of_another_controller_is_left_alone(api: Recorder) -> None:
    api.quiet.create(JOBS, job("theirs", managedBy="example.com/queue"))
    api.quiet.create(JOBS, job(managedBy="kubernetes.io/job-controller"))
    reach(api, "Complete")
    api.get(JOBS, "theirs")
    note_pods(api, 1)


@scenario()
def pods_of_a_deleted_job_lose_their_finalizer(api: Recorder) -> None:
    for policy in ("Background", "Foreground", "Orphan"):
        api.quiet.create(JOBS, job(image=RUNS))
        reach(api, ready=1)
        api.quiet.delete(JOBS, "work", {"propagationPolicy": policy})
        api.wait_gone(JOBS, "work")
        api.wait_items(PODS, lambda pods: all("finalizers" not in each["metadata"] for each in pods))
        note_pods(api, policy == "Orphan")


@scenario()
def job_adopts_and_releases(api: Recorder) -> None:
    labels = {"app": "batch"}
    api.quiet.create(PODS, with_metadata(parked_pod("stray"), labels=labels))
    template = PARKED | {"metadata": {"labels": labels}}
    api.quiet.create(JOBS, job(manualSelector=True, selector={"matchLabels": labels}, template=template))
    reach(api, active=1)
    note_pods(api, 1)
    api.quiet.patch(PODS, "stray", {"metadata": {"labels": {"app": "other"}}})
    api.wait(PODS, "stray", lambda pod: "finalizers" not in pod["metadata"])
    note_pods(api, 2)


@scenario()
def refused_pod_is_tried_again(api: Recorder) -> None:
    api.quiet.create(JOBS, job(template={"spec": {"serviceAccountName": "robot"}}))
    note_events(api, JOBS, "work", until=["FailedCreate"], messages=True)
    reach(api, active=0)
    api.quiet.create(SERVICE_ACCOUNTS, SERVICE_ACCOUNTS("robot"))
    reach(api, "Complete")


@scenario()
def finished_job_expires_with_its_pods(api: Recorder) -> None:
    api.quiet.create(JOBS, job(ttlSecondsAfterFinished=3600))
    reach(api, "Complete")
    with api.quiet.watch(JOBS) as watch:
        resize(api, ttlSecondsAfterFinished=0)
        events = watch.take(3)
    api.note("steps", [[each["type"], each["object"]["metadata"].get("finalizers")] for each in events])
    note_pods(api, 0)


@scenario()
def job_that_is_resumed_after_its_deadline_fails(api: Recorder) -> None:
    api.quiet.create(JOBS, job(suspend=True, activeDeadlineSeconds=100))
    reach(api, "Suspended")
    api.quiet.patch(JOBS, "work", {"status": {"startTime": "2020-01-01T00:00:00Z"}}, sub="status")
    resize(api, suspend=False)
    reach(api, "Failed")
