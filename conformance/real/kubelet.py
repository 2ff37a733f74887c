"""A stand-in for the kubelet, which needs a container runtime. The tag of a pod's image decides its fate.

It gives the real controllers pods to react to. It is no evidence of what a real kubelet reports.
"""

import contextlib
import datetime
import http.client
import ipaddress
import time

import orjson

from conformance.client import Connection, Obj, Server

# The same fates, as the specs of fakeapi's PodBehaviors. Any other pod runs, and succeeds unless it restarts Always.
FATES: dict[str, Obj] = {
    "pull-fails": {"outcome": "ImagePullBackOff"},
    "never-ready": {"outcome": "NeverReady"},
    "exit-1": {"outcome": "Failed", "exitCode": 1},
    "runs": {"outcome": "Running"},
}


def register_nodes(connection: Connection, count: int) -> None:
    resources = {"cpu": "1000", "memory": "4000Gi", "pods": "100000"}
    status = {
        "addresses": [{"type": "InternalIP", "address": "127.0.0.1"}],
        "allocatable": resources,
        "capacity": resources,
        "conditions": [{"type": "Ready", "status": "True", "lastHeartbeatTime": timestamp()}],
    }
    for name in (f"node-{number}" for number in range(1, count + 1)):
        labels = {"kubernetes.io/hostname": name, "kubernetes.io/os": "linux"}
        connection.call("POST", "/api/v1/nodes", {"metadata": {"name": name, "labels": labels}, "status": status})


class Kubelet:
    """Serves every node."""

    def __init__(self, server: Server) -> None:
        self._server = server
        self._writer = Connection(server, agent="kubelet")
        self._addresses = ipaddress.ip_network("10.244.0.0/16").hosts()

    def run(self) -> None:
        bound_pods = "/api/v1/pods?watch=true&resourceVersion=0&fieldSelector=spec.nodeName!%3D"
        while True:
            watcher = Connection(self._server, agent="kubelet", timeout=None)
            with contextlib.closing(watcher), contextlib.suppress(OSError, ValueError, http.client.HTTPException):
                for event in map(orjson.loads, watcher.open("GET", bound_pods)):
                    if event.get("type") in ("ADDED", "MODIFIED"):
                        self._tend(event["object"])
            time.sleep(0.1)

    def _tend(self, pod: Obj) -> None:
        """Take a pod one step on. A refusal means that it has changed since, so another event is on its way."""
        metadata = pod["metadata"]
        path = "/api/v1/namespaces/{namespace}/pods/{name}".format_map(metadata)
        if metadata.get("deletionGracePeriodSeconds"):
            self._writer.send("DELETE", path, {"gracePeriodSeconds": 0, "preconditions": {"uid": metadata["uid"]}})
            return
        if "startTime" not in pod["status"]:
            status = started(pod) | {"podIP": str(next(self._addresses))}
        elif is_due_to_exit(pod):
            status = exited(pod)
        else:
            return
        unchanged = {"resourceVersion": metadata["resourceVersion"]}
        self._writer.send("PATCH", f"{path}/status", {"metadata": unchanged, "status": status})


def has_tag(pod: Obj, tag: str) -> bool:
    return any(container["image"].endswith(f":{tag}") for container in pod["spec"]["containers"])


def is_due_to_exit(pod: Obj) -> bool:
    return pod["status"]["phase"] == "Running" and pod["spec"]["restartPolicy"] != "Always" and not has_tag(pod, "runs")


def started(pod: Obj) -> Obj:
    placed = {"startTime": timestamp(), "hostIP": "127.0.0.1"}
    if has_tag(pod, "pull-fails"):
        return placed | report(pod, "Pending", {"waiting": {"reason": "ImagePullBackOff"}}, ready=False)
    return placed | report(pod, "Running", {"running": {"startedAt": timestamp()}}, not has_tag(pod, "never-ready"))


def exited(pod: Obj) -> Obj:
    phase, code = ("Failed", 1) if has_tag(pod, "exit-1") else ("Succeeded", 0)
    return report(pod, phase, terminated(code, since=pod["status"]["startTime"]), ready=False)


def terminated(code: int, since: str) -> Obj:
    reason = "Error" if code else "Completed"
    return {"terminated": {"exitCode": code, "reason": reason, "startedAt": since, "finishedAt": timestamp()}}


def report(pod: Obj, phase: str, state: Obj, ready: bool) -> Obj:
    def statuses(field: str, state: Obj, ready: bool) -> list[Obj]:
        shared = {"state": state, "ready": ready, "started": "running" in state, "restartCount": 0, "imageID": ""}
        return [shared | {"name": each["name"], "image": each["image"]} for each in pod["spec"].get(field, [])]

    now = timestamp()
    holds = (("PodScheduled", True), ("Initialized", True), ("ContainersReady", ready), ("Ready", ready))
    return {
        "phase": phase,
        "conditions": [{"type": name, "status": str(value), "lastTransitionTime": now} for name, value in holds],
        "initContainerStatuses": statuses("initContainers", terminated(0, since=now), ready=True),
        "containerStatuses": statuses("containers", state, ready),
    }


def timestamp() -> str:
    return f"{datetime.datetime.now(datetime.UTC):%Y-%m-%dT%H:%M:%SZ}"
