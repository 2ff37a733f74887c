"""A Job's pods: how they are made, and what they say of themselves."""

import re
from collections.abc import Collection, Hashable, Iterator

from fakeapi.helpers import pod_state
from fakeapi.meta import conditions, times
from fakeapi.meta.objects import Obj, annotations_of, controller_of, dig, is_terminating, merged, name_of
from fakeapi.runtime.pod_control import pod_from_template

from .. import TRACKING

"""The finalizer that keeps a pod until its Job has counted it."""
INDEX = "batch.kubernetes.io/job-completion-index"
FAILURES = "batch.kubernetes.io/job-index-failure-count"
IGNORED_FAILURES = "batch.kubernetes.io/job-index-ignored-failure-count"
_INDEX_VARIABLE = {
    "name": "JOB_COMPLETION_INDEX",
    "valueFrom": {"fieldRef": {"fieldPath": f"metadata.labels['{INDEX}']"}},
}
_MAX_PREFIX = 58
_NUMBER = re.compile(r"\+?[0-9]{1,18}")


def is_tracked(pod: Obj) -> bool:
    return TRACKING in pod["metadata"].get("finalizers", ())


def untracked(pod: Obj) -> Obj:
    finalizers = [each for each in pod["metadata"].get("finalizers", ()) if each != TRACKING]
    return pod | {"metadata": pod["metadata"] | {"finalizers": finalizers}}


def open_by_job(pod: Obj) -> Collection[Hashable]:
    """An index: under its Job's UID, until it has both ended and been counted. A pass looks at no other pods."""
    if (owner := controller_of(pod)) is None or owner["kind"] != "Job":
        return ()
    return (owner["uid"],) if is_tracked(pod) or not pod_state.is_finished(pod) else ()


def has_succeeded(pod: Obj) -> bool:
    return bool(pod["status"].get("phase") == "Succeeded")


def has_failed(pod: Obj, spec: Obj) -> bool:
    """Unless the Job waits for its pods to end, one that is being deleted has failed already."""
    if pod["status"].get("phase") == "Failed":
        return True
    return spec["podReplacementPolicy"] != "Failed" and is_terminating(pod) and not has_succeeded(pod)


def number(pod: Obj, annotation: str, default: int = 0) -> int:
    text = annotations_of(pod).get(annotation, "")
    return int(text) if _NUMBER.fullmatch(text) else default


def index_of(pod: Obj) -> int:
    """-1 if it has none."""
    return number(pod, INDEX, -1)


def earlier_failures(pod: Obj) -> int:
    """Counts the earlier failures of the pod's index, ignored ones included."""
    return number(pod, FAILURES) + number(pod, IGNORED_FAILURES)


def container_statuses(pod: Obj) -> Iterator[Obj]:
    yield from pod["status"].get("containerStatuses", ())
    yield from pod["status"].get("initContainerStatuses", ())


def restarts(pod: Obj) -> int:
    return sum(each.get("restartCount", 0) for each in container_statuses(pod))


def ended_at(pod: Obj) -> float:
    """When its last container exited, or failing that the best sign of its end."""
    meta, ready = pod["metadata"], conditions.of(pod, "Ready")
    exits = [dig(each, "state", "terminated", "finishedAt") for each in container_statuses(pod)]
    if exits and all(exits):
        return max(map(times.parse, exits))
    if ready is not None and ready["status"] == "False" and ready.get("lastTransitionTime"):
        return times.parse(ready["lastTransitionTime"])
    if is_terminating(pod):
        return times.parse(meta["deletionTimestamp"]) - int(meta.get("deletionGracePeriodSeconds", 0))
    return times.parse(meta["creationTimestamp"])


def usefulness(pod: Obj) -> tuple[float, ...]:
    """Ranks a pod. When a Job has too many, the least useful are deleted."""
    return (
        "nodeName" in pod["spec"],
        {"Unknown": 1, "Running": 2}.get(pod["status"].get("phase"), 0),
        pod_state.is_ready(pod),
        -(pod_state.ready_since(pod) or 0),
        -restarts(pod),
        -times.parse(pod["metadata"]["creationTimestamp"]),
    )


def pod_for(job: Obj) -> Obj:
    pod = pod_from_template(job, job["spec"]["template"])
    if not is_tracked(pod):
        pod["metadata"]["finalizers"] = [*pod["metadata"].get("finalizers", ()), TRACKING]
    return pod


def indexed_pod_for(job: Obj, index: int, annotations: dict[str, str]) -> Obj:
    pod, name, suffix = pod_for(job), name_of(job), f"-{index}-"
    metadata = {
        "generateName": name[: _MAX_PREFIX - len(suffix)] + suffix,
        "labels": {INDEX: str(index)},
        "annotations": {INDEX: str(index)} | annotations,
    }
    spec = {
        part: list(map(_told_its_index, pod["spec"][part]))
        for part in ("initContainers", "containers")
        if part in pod["spec"]
    }
    indexed: Obj = merged(pod, {"metadata": metadata, "spec": spec | {"hostname": f"{name}-{index}"}})
    return indexed


def _told_its_index(container: Obj) -> Obj:
    env = container.get("env", ())
    if any(each["name"] == _INDEX_VARIABLE["name"] for each in env):
        return container
    return container | {"env": [*env, _INDEX_VARIABLE]}
