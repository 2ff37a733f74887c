"""The requests that several measurements make. Each checks that the work was done, so no failure counts as speed."""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from time import perf_counter
from typing import Any

import orjson

from conformance.bench.sides import PATIENCE, Side
from conformance.client import Connection, Obj, Refused, Reply
from conformance.harness.kinds import NAMESPACES, PODS, Kind
from conformance.harness.manifests import container, template

DEPLOYMENT_CONFIGS = Kind("apps.openshift.io/v1", "DeploymentConfig", "deploymentconfigs")
NEXT_IMAGE = "shop:2"
WARM_UP_REQUESTS = 50


def timed(api: Connection, expected: int, method: str, path: str, body: Any = None, **how: Any) -> tuple[float, Reply]:
    """From sending a request until its reply is read. Neither encoding nor parsing is timed."""
    encoded = None if body is None else orjson.dumps(body)
    began = perf_counter()
    reply = api.send(method, path, encoded, **how)
    took = perf_counter() - began
    if reply.code != expected:
        raise Refused(f"{method} {path}", reply)
    return took, reply


def deployment_config(name: str, replicas: int) -> Obj:
    return DEPLOYMENT_CONFIGS(name, spec={"replicas": replicas, "selector": {"app": name}, "template": template(name)})


def new_namespace(side: Side, name: str) -> str:
    side.api.call("POST", NAMESPACES.path(None), NAMESPACES(name))
    return name


@contextlib.contextmanager
def watching(side: Side, path: str, patience: int = PATIENCE) -> Iterator[Iterator[Obj]]:
    """The events from now on. The path may end in a selector."""
    start = path + ("&" if "?" in path else "?")
    version = side.api.call("GET", f"{start}limit=1")["metadata"]["resourceVersion"]
    url = f"{start}watch=true&timeoutSeconds={patience}&resourceVersion={version}"
    with side.connect(patience) as watcher, watcher.open("GET", url) as response:
        if response.status != 200:
            raise RuntimeError(f"watching {path}: {response.status} {response.read(1000)!r}")
        yield map(orjson.loads, response)


def create(side: Side, kind: Kind, namespace: str, manifests: Sequence[Obj], patience: int = PATIENCE) -> float:
    """Seconds from the first request until every one of these workloads is available."""
    with watching(side, kind.path(namespace), patience) as events:
        began = perf_counter()
        for manifest in manifests:
            side.api.call("POST", kind.path(namespace), manifest)
        _wait(events, {manifest["metadata"]["name"] for manifest in manifests}, _is_rolled_out)
        return perf_counter() - began


def roll(side: Side, kind: Kind, namespace: str, names: Sequence[str], image: str = NEXT_IMAGE) -> float:
    """Seconds from the first request until every one of these workloads is available with only the new image."""
    change = {"spec": {"template": {"spec": {"containers": [container(image=image)]}}}}

    def is_rolled(event: Obj) -> bool:
        return event["object"]["spec"]["template"]["spec"]["containers"][0]["image"] == image and _is_rolled_out(event)

    with watching(side, kind.path(namespace)) as events:
        began = perf_counter()
        for name in names:
            side.api.call("PATCH", kind.path(namespace, name), change)
        _wait(events, set(names), is_rolled)
        return perf_counter() - began


def delete_namespace(side: Side, name: str) -> float:
    """Seconds until it is gone."""
    with watching(side, NAMESPACES.path(None)) as events:
        began = perf_counter()
        side.api.call("DELETE", NAMESPACES.path(None, name))
        _wait(events, {name}, lambda event: event["type"] == "DELETED")
        took = perf_counter() - began
    if side.api.call("GET", f"{PODS.path(name)}?limit=1")["items"]:
        raise RuntimeError(f"the namespace {name} is gone, but its pods are not")
    return took


def _wait(events: Iterator[Obj], names: set[str], is_done: Callable[[Obj], bool]) -> None:
    for event in events:
        if event["type"] == "ERROR":
            raise RuntimeError(f"the watch failed: {event['object']['message']}")
        if is_done(event):
            names.discard(event["object"]["metadata"]["name"])
            if not names:
                return
    raise RuntimeError(f"the watch ended with {len(names)} unfinished, such as {min(names)}")


def _is_rolled_out(event: Obj) -> bool:
    """As `kubectl rollout status` and `oc rollout status` decide."""
    workload = event["object"]
    status, wanted = workload["status"], workload["spec"]["replicas"]
    reasons = {each.get("reason") for each in status.get("conditions", ())}
    return (
        status.get("observedGeneration") == workload["metadata"]["generation"]
        and all(status.get(field) == wanted for field in ("replicas", "updatedReplicas", "availableReplicas"))
        and (workload["kind"] != DEPLOYMENT_CONFIGS.kind or "NewReplicationControllerAvailable" in reasons)
    )
