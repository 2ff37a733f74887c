"""A build's status, as it follows from its pod."""

from typing import NamedTuple

from fakeapi.meta import times
from fakeapi.meta.objects import Obj, dig, is_terminating, put
from fakeapi.resources.openshift.build.model import FINAL

FAILURE = "build failure"
"""Under this name, the builder notes beside its pod why it has failed."""
PULL_FAILED, PUSH_FAILED = "PullBuilderImageFailed", "PushImageToRegistryFailed"
MESSAGES = {
    PULL_FAILED: "Failed pulling builder image.",
    PUSH_FAILED: "Failed to push the image to the registry.",
    "InvalidOutputReference": "Output image could not be resolved.",
    "InvalidImageReference": "Referenced image could not be resolved.",
    "CannotRetrieveServiceAccount": "Unable to look up the service account associated with this build.",
    "CannotCreateBuildPod": "Failed creating build pod.",
    "BuildPodExists": "The pod for this build already exists and is older than the build.",
    "BuildPodDeleted": "The pod for this build was deleted before the build completed.",
    "OutOfMemoryKilled": "The build pod was killed due to an out of memory condition.",
    "GenericBuildFailed": "Generic Build failure - check logs for details.",
    "CancelledBuild": "The build was cancelled by the user.",
}


class State(NamedTuple):
    phase: str
    reason: str = ""


def state_from(pod: Obj | None, failure: str | None) -> State:
    phase = dig(pod, "status", "phase")
    if phase == "Succeeded":
        return State("Complete")
    if pod is None or is_terminating(pod):
        return State("Error", "BuildPodDeleted")
    if phase == "Failed":
        statuses = [*pod["status"].get("initContainerStatuses", ()), *pod["status"].get("containerStatuses", ())]
        starved = any(dig(status, "state", "terminated", "reason") == "OOMKilled" for status in statuses)
        return State("Failed", "OutOfMemoryKilled" if starved else failure or "GenericBuildFailed")
    return State("Running" if phase == "Running" else "Pending")


def status_in(state: State, before: Obj, pod: Obj | None, now: str) -> Obj:
    """Conditions are left to the API, which keeps them in step with the phase."""
    status = dict(before)
    if before["phase"] not in FINAL and (state.phase != before["phase"] or state.reason):
        status["phase"] = state.phase
        put(status, "reason", state.reason)
        put(status, "message", MESSAGES.get(state.reason))
    if state.phase not in ("New", "Pending"):
        status.setdefault("startTimestamp", dig(pod, "status", "startTime", default=now))
    if state.phase in FINAL:
        status["completionTimestamp"] = now
        put(status, "duration", round(times.parse(now) - times.parse(status["startTimestamp"])) * 10**9)
    return status
