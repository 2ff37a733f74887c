"""Plays a case from `cases/` on either side, and says where two results differ. docs/conformance.md has the format."""

import contextlib
import functools
import itertools
import re
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import orjson
import yaml

import fakeapi
from conformance.client import Obj, Server, poll
from conformance.harness import differences
from conformance.harness.compare import mismatches, show
from conformance.harness.kinds import CONFIG_MAPS, NAMESPACES, PODS, SECRETS, SERVICE_ACCOUNTS, Kind
from conformance.harness.recorder import Recorder

FOLDER = Path(__file__).parent
RECORDINGS = FOLDER / "recordings.json"
PATIENCE = 90
"""The seconds that a pod gets to reach the state that a case waits for."""
_EVENTS, _SERVICES = Kind("v1", "Event", "events"), Kind("v1", "Service", "services")
_UID = re.compile("[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")


@functools.cache
def cases() -> dict[str, Obj]:
    files = sorted((FOLDER / "cases").glob("*.yaml"))
    return {name: case for path in files for name, case in yaml.safe_load(path.read_text()).items()}


@functools.cache
def accepted() -> list[differences.Difference]:
    return [differences.Difference(**entry) for entry in yaml.safe_load((FOLDER / "differences.yaml").read_text())]


def report(name: str, real: list[Obj], fake: list[Obj], ignoring: list[differences.Difference] | None = None) -> str:
    """Returns all that differs, or nothing."""
    real, fake = (
        differences.without(accepted() if ignoring is None else ignoring, name, each) for each in (real, fake)
    )
    found = mismatches("$", real, fake)
    return "\n".join(f"{name} {path}\n  real: {show(left)}\n  fake: {show(right)}" for path, left, right in found)


def on_fake(name: str) -> list[Obj]:
    with fakeapi.Cluster(seed=1, frozen=True, nodes=1, openshift=False) as cluster:
        return play(name, Server.from_kubeconfig(cluster.kubeconfig), lambda: cluster.clock.advance(1))


def on_real(name: str, server: Server) -> list[Obj]:
    return play(name, server, lambda: time.sleep(1))


def play(name: str, server: Server, tick: Callable[[], object]) -> list[Obj]:
    """`tick` lets a second pass."""
    with (
        tempfile.TemporaryDirectory() as folder,
        contextlib.closing(Recorder(server, "", Path(folder), PATIENCE)) as api,
    ):
        api.namespace = name
        steps = list(_Play(api.quiet, api, cases()[name], tick).steps())
    return orjson.loads(
        _UID.sub("<uid>", re.sub(r"\b10\.(?:128|244)\.\d+\.\d+", "<pod-ip>", orjson.dumps(steps).decode()))
    )


def _container(given: Obj, name: str) -> Obj:
    """`script` is short for a command of `sh -c`."""
    command = {"command": ["sh", "-c", given["script"]]} if "script" in given else {}
    return {"name": name, "image": "busybox:1", **command, **{key: given[key] for key in given.keys() - {"script"}}}


def _statuses(pod: Obj) -> list[Obj]:
    return [*pod["status"].get("initContainerStatuses", ()), *pod["status"].get("containerStatuses", ())]


def _state(state: Obj) -> Obj:
    return {
        kind: {key: told[key] for key in told.keys() & {"reason", "message", "exitCode"}}
        for kind, told in state.items()
    }


class _Play:
    def __init__(self, api: Recorder, recording: Recorder, case: Obj, tick: Callable[[], object]) -> None:
        self._api, self._recording, self._case, self._tick = api, recording, case, tick
        self._markers = itertools.count()

    def steps(self) -> Iterator[Obj]:
        api, case = self._api, self._case
        api.create(NAMESPACES, NAMESPACES(api.namespace))
        api.wait(SERVICE_ACCOUNTS, "default")
        api.wait(CONFIG_MAPS, "kube-root-ca.crt")
        api.create(CONFIG_MAPS, CONFIG_MAPS("settings", data={"MODE": "blue", "app.conf": "port=80\nworkers=4\n"}))
        api.create(SECRETS, SECRETS("login", stringData={"user": "baker"}))
        for name, data in case.get("configMaps", {}).items():
            api.create(CONFIG_MAPS, CONFIG_MAPS(name, data=data))
        for name, spec in case.get("services", {}).items():
            api.create(_SERVICES, _SERVICES(name, spec=spec))
        if "neighbour" in case:
            api.create(PODS, PODS("neighbour", spec=self._spec(case["neighbour"])))
            self._wait(lambda: api.get(PODS, "neighbour").body["status"]["phase"] == "Running")
        metadata = {"labels": {"tier": "web"}, "finalizers": ["example.com/keep"]}
        api.create(PODS, PODS("p", metadata=metadata, spec=self._spec(case)))
        for step in case.get("steps") or [{"until": case.get("until", "finished")}]:
            yield from self._take(step)
        api.patch(PODS, "p", {"metadata": {"finalizers": None}})
        api.delete_collection(PODS, {"gracePeriodSeconds": 0})

    def _spec(self, case: Obj) -> Obj:
        spec = {"restartPolicy": "Never", "terminationGracePeriodSeconds": 1, **case.get("pod", {})}
        spec["containers"] = [
            _container(case["main"], "main"),
            *(_container(each, "other") for each in case.get("others", ())),
        ]
        spec["initContainers"] = [_container(each, f"init-{index}") for index, each in enumerate(case.get("inits", ()))]
        return spec

    def _take(self, step: Obj) -> Iterator[Obj]:
        api = self._api
        if "exec" in step:
            yield self._kubectl(
                "exec", *["-i"] * ("stdin" in step), "p", "-c", "main", "--", *step["exec"], stdin=step.get("stdin", "")
            )
        if "attach" in step:
            yield self._kubectl("attach", "-qi", "p", stdin=step["attach"])
        if "patch" in step:
            api.patch(PODS, "p", step["patch"], "strategic")
        if "resize" in step:
            resized = {"spec": {"containers": [{"name": "main", "resources": step["resize"]}]}}
            api.patch(PODS, "p", resized, "strategic", sub="resize")
        if "settings" in step:
            api.patch(CONFIG_MAPS, "settings", {"data": step["settings"]})
        if "delete" in step:
            api.delete(PODS, "p")
        if "wait" in step:
            self._wait(lambda: self._holds(step["wait"]))
        if "until" in step:
            self._wait(lambda: self._holds(step["until"]))
            self._tick()
            self._wait_for_events()
            yield {"step": f"until {step['until']}", **self._summary()}

    def _wait_for_events(self) -> None:
        """Events trail the status. A kubelet sends them in order, so one about a pod that it rejects comes last."""
        spec = {"nodeName": "node-1", "nodeSelector": {"absent": "label"}, "containers": [_container({}, "main")]}
        name = self._api.create(PODS, PODS(f"marker-{next(self._markers)}", spec=spec)).body["metadata"]["name"]
        poll(lambda: self._api.items(_EVENTS, fields=f"involvedObject.name={name}"), "the Events", timeout=PATIENCE)

    def _kubectl(self, *arguments: str, stdin: str) -> Obj:
        done = self._recording.kubectl(*arguments, stdin=stdin)
        return {"step": " ".join(arguments), "exit": done.returncode, "stdout": done.stdout, "stderr": done.stderr}

    def _wait(self, holds: Callable[[], object]) -> None:
        for _ in range(PATIENCE):
            if holds():
                return
            self._tick()
        raise TimeoutError(f"{self._api.namespace} did not get there; last seen: {self._summary()}")

    def _holds(self, condition: str) -> object:
        pod = self._api.get(PODS, "p").body
        statuses, (word, _, operand) = _statuses(pod), condition.partition(" ")
        true = {each["type"] for each in pod["status"].get("conditions", ()) if each["status"] == "True"}
        is_ready = "Ready" in true
        match word:
            case "finished":
                return pod["status"]["phase"] in ("Succeeded", "Failed") and "PodReadyToStartContainers" not in true
            case "ready":
                return is_ready
            case "unready":
                return pod["status"]["phase"] == "Running" and not is_ready and self._has_event("Unhealthy")
            case "restarted":
                return is_ready and any(each["restartCount"] for each in statuses)
            case "crashing":
                return any(each["restartCount"] and each["lastState"] for each in statuses) and self._has_event(
                    "BackOff"
                )
            case "held":
                return any("message" in each["state"].get("waiting", ()) for each in statuses)
            case "condition":
                return operand in true
            case "event":
                return self._has_event(operand)
            case "logged":
                return is_ready and operand in self._log("main")
        raise ValueError(f"no such condition: {condition}")

    def _has_event(self, reason: str) -> bool:
        return any(event["reason"] == reason for event in self._events())

    def _events(self) -> list[Obj]:
        return self._api.items(_EVENTS, fields="involvedObject.name=p,source=kubelet")

    def _log(self, container: str) -> list[str]:
        reply = self._recording.get(PODS, "p", sub="log", query={"container": container})
        *lines, rest = reply.raw.decode().split("\n") if reply.ok else [""]
        return [*lines, f"{rest}<no newline>"] if rest else lines

    def _summary(self) -> Obj:
        """Leaves out what depends on the moment: how often something has happened, and where a crash loop stands."""
        pod, containers = self._api.get(PODS, "p").body, {}
        is_crashing = self._has_event("BackOff")
        for status in _statuses(pod):
            seen: dict[str, Any] = {"lastState": _state(status["lastState"])}
            if not (is_crashing and status["restartCount"]):
                seen |= {key: status.get(key) for key in ("ready", "started", "restartCount")}
                seen["state"] = _state(status["state"])
                if "deletionTimestamp" not in pod["metadata"]:
                    seen["log"] = self._log(status["name"])[: self._case.get("lines")]
            containers[status["name"]] = seen
        events = {
            f"{each['type']} {each['reason']} {each['involvedObject'].get('fieldPath', '')}: {each.get('message', '')}"
            for each in self._events()
        }
        conditions = {
            each["type"]: [each["status"], each.get("reason")] for each in pod["status"].get("conditions", ())
        }
        summary = {key: pod["status"].get(key) for key in ("phase", "reason", "message")}
        return summary | {
            "conditions": {} if is_crashing else conditions,
            "containers": containers,
            "events": sorted(events),
        }
