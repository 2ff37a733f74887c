"""Pods that are pinned, so that the real scheduler has no tie to break."""

from typing import Any

from conformance.client import Obj
from conformance.harness import Recorder
from conformance.harness.kinds import PODS
from conformance.harness.manifests import pod, with_metadata
from conformance.harness.rollouts import is_ready

HOST = "kubernetes.io/hostname"


def on(number: int) -> Obj:
    return {"nodeSelector": {HOST: f"node-{number}"}}


def labelled(name: str, labels: Obj, **spec: Any) -> Obj:
    return with_metadata(pod(name, **spec), labels=labels)


def running(api: Recorder, name: str, labels: Obj, **spec: Any) -> Obj:
    api.quiet.create(PODS, labelled(name, labels, **spec))
    return api.wait(PODS, name, is_ready)


def verdict(api: Recorder, name: str, labels: Obj | None = None, **spec: Any) -> None:
    """Creates a pod, and notes its node or why it has none."""
    api.quiet.create(PODS, labelled(name, labels or {}, **spec))
    decided = api.wait(PODS, name, lambda found: found["status"]["conditions"])
    api.note(name, decided["spec"].get("nodeName") or decided["status"]["conditions"])


def remove(api: Recorder, *names: str) -> None:
    for name in names:
        api.quiet.delete(PODS, name)
        api.wait_gone(PODS, name)
