"""The `log` subresource of a DeploymentConfig: that of a rollout's deployer or, once it is complete, of a pod."""

import asyncio
import contextlib
import re
from collections.abc import Callable

from fakeapi.helpers import pod_state
from fakeapi.meta import errors, selectors
from fakeapi.meta.field import quote
from fakeapi.meta.objects import Key, Obj, labels_of, namespace_of, without
from fakeapi.registry import reads
from fakeapi.resources.core.pod.containerlog import pod_log
from fakeapi.resources.core.pod.pod import PODS
from fakeapi.resources.core.pod.streams import flag
from fakeapi.resources.core.replicationcontroller import REPLICATION_CONTROLLERS
from fakeapi.rest.interfaces import Call, Storage
from fakeapi.rest.options import RawReply, RawRequest
from fakeapi.store import indexes

from . import rollouts

PATIENCE = 60.0
"""Real seconds for which a request waits for a rollout to start."""


class DeploymentLog(Storage):
    async def connect(self, call: Call, request: RawRequest) -> RawReply:
        if request.method != "GET":
            raise errors.method_not_allowed()
        registry, config = call.registry, await reads.get(call)
        version = _chosen_version(call, config["status"]["latestVersion"])
        key = rollouts.rollout_key(config, version)
        if version == config["status"]["latestVersion"]:
            await _wait(call, key, lambda rollout: rollout is not None)
        if _is_starting(registry.find(REPLICATION_CONTROLLERS, key)):
            if flag(call.params, "nowait"):
                return RawReply(b"")
            await _wait(call, key, lambda rollout: not _is_starting(rollout))
        if (rollout := registry.find(REPLICATION_CONTROLLERS, key)) is None:
            raise errors.not_found(REPLICATION_CONTROLLERS, key[1])
        if _is_starting(rollout):
            raise errors.bad_request(f"failed to run deployer pod {key[1]}-deploy: timed out waiting for the condition")
        pod = _application_pod(call, rollout) if rollouts.phase_of(rollout) == "Complete" else _deployer(call, rollout)
        params = without(call.params, "previous", "version", "nowait")
        return await pod_log(call, pod, params)


def _chosen_version(call: Call, latest: int) -> int:
    subject = f"deploymentConfig {quote(call.name)}"
    if latest == 0:
        raise errors.bad_request(f"no deployment exists for {subject}")
    if (text := call.params.get("version")) is not None:
        if not re.fullmatch(r"[+-]?[0-9]{1,18}", text):
            raise errors.bad_request(f"strconv.ParseInt: parsing {quote(text)}: invalid syntax")
        if not 0 < int(text) <= latest:
            raise errors.bad_request(f"invalid version for {subject}: {int(text)}")
        return int(text)
    if flag(call.params, "previous") and latest == 1:
        raise errors.bad_request(f"no previous deployment exists for {subject}")
    return latest - 1 if flag(call.params, "previous") else latest


def _is_starting(rollout: Obj | None) -> bool:
    return rollout is not None and rollouts.phase_of(rollout) in ("New", "Pending")


async def _wait(call: Call, key: Key, is_done: Callable[[Obj | None], bool]) -> None:
    table, changed = call.registry.table(REPLICATION_CONTROLLERS), asyncio.Event()
    stop = table.listen(lambda change: changed.set(), indexes.by_name, key)
    try:
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(PATIENCE):
                while not is_done(table.find(key)):
                    changed.clear()
                    await changed.wait()
    finally:
        stop()


def _deployer(call: Call, rollout: Obj) -> Obj:
    key = rollouts.deployer_key(rollout)
    if (pod := call.registry.find(PODS, key)) is None:
        raise errors.not_found(PODS, key[1])
    return pod


def _application_pod(call: Call, rollout: Obj) -> Obj:
    """The one most likely to have a log: running, then ready, then oldest."""
    labels = rollout["spec"]["selector"]
    filed = namespace_of(rollout), ("deployment", labels.get("deployment"))
    selector = selectors.of_labels(labels)
    pods = call.registry.table(PODS).lookup(indexes.by_namespaced_label, filed)
    if not (pods := [pod for pod in pods if selector.matches(labels_of(pod))]):
        raise errors.internal("timed out waiting for the condition")
    return min(pods, key=lambda pod: (pod["status"].get("phase") != "Running", not pod_state.is_ready(pod)))
