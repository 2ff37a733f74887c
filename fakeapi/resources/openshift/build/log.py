"""The `log` subresource of a Build: the logs of its pod's containers, one after the other."""

from collections.abc import AsyncGenerator
from contextlib import aclosing

from fakeapi.meta import errors
from fakeapi.meta.objects import Obj, name_of, without
from fakeapi.registry import reads
from fakeapi.resources.core.pod.containerlog import pod_log
from fakeapi.resources.core.pod.pod import PODS
from fakeapi.resources.core.pod.streams import flag
from fakeapi.rest.interfaces import Call, Storage
from fakeapi.rest.options import RawReply, RawRequest

from . import model, waiting

PATIENCE = 30.0
_WITHOUT_LOGS = {"Cancelled": "was cancelled", "Error": "is in an error state"}


class BuildLog(Storage):
    async def connect(self, call: Call, request: RawRequest) -> RawReply:
        if request.path:
            raise errors.no_such_resource()
        build = await reads.get(call)
        previous = flag(call.params, "previous")
        name = f"{model.config_name_of(build)}-{model.number_of(build) - 1}" if previous else call.name
        if flag(call.params, "nowait") and name == call.name and model.phase_of(build) in ("New", "Pending"):
            return RawReply(b"")
        build = await waiting.started(call.registry, (call.namespace, name), PATIENCE)
        if excuse := _WITHOUT_LOGS.get(model.phase_of(build)):
            raise errors.bad_request(f"build {name_of(build)} {excuse}. No logs are available.")
        if (pod := call.registry.find(PODS, key := model.pod_key(build))) is None:
            raise errors.bad_request(errors.not_found(PODS, key[1]).message)
        params = without(call.params, "previous")
        containers = [params["container"]] if params.get("container") else _started_containers(pod)
        return RawReply(_joined([await pod_log(call, pod, params | {"container": each}) for each in containers]))


def _started_containers(pod: Obj) -> list[str]:
    statuses = [*pod["status"].get("initContainerStatuses", ()), *pod["status"].get("containerStatuses", ())]
    return [status["name"] for status in statuses if "waiting" not in status["state"]]


async def _joined(logs: list[RawReply]) -> AsyncGenerator[bytes, None]:
    for log in logs:
        if not isinstance(log.body, bytes):
            async with aclosing(log.body) as chunks:
                async for chunk in chunks:
                    yield chunk
        elif log.body:
            yield log.body
