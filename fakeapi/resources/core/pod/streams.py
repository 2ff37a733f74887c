"""What the `log`, `exec` and `portforward` subresources of pods have in common."""

import asyncio
from collections.abc import Callable, Mapping

from fakeapi.meta import errors
from fakeapi.meta.objects import Obj, dig, name_of, uid_of
from fakeapi.rest.interfaces import Call
from fakeapi.store import indexes

from ..node import NODES

_SPECS = ("initContainers", "containers", "ephemeralContainers")
_STATUSES = ("containerStatuses", "initContainerStatuses", "ephemeralContainerStatuses")


def flag(params: Mapping[str, str], name: str) -> bool:
    return params.get(name, "false").lower() not in ("false", "0")


def repeated(params: Mapping[str, str], name: str) -> list[str]:
    """Every value of a parameter. A query string's mapping lists a repeated key once for each."""
    return [value for key, value in params.items() if key == name]


def pod_of(call: Call) -> Obj:
    if (pod := call.table.find(call.key)) is None:
        raise errors.not_found(call.resource, call.name)
    return pod


def containers_of(pod: Obj) -> list[Obj]:
    return [container for group in _SPECS for container in pod["spec"].get(group, ())]


def chosen_container(pod: Obj, asked: str) -> Obj:
    """The one that was asked for, or else the only main one."""
    known = {container["name"]: container for container in containers_of(pod)}
    if asked in known:
        return known[asked]
    if asked:
        raise errors.bad_request(f"container {asked} is not valid for pod {name_of(pod)}")
    main: list[Obj] = pod["spec"]["containers"]
    if len(main) > 1:
        choice = f"choose one of: [{' '.join(known)}]"
        raise errors.bad_request(f"a container name must be specified for pod {name_of(pod)}, {choice}")
    return main[0]


def status_of(pod: Obj, container: str) -> Obj:
    statuses = (status for group in _STATUSES for status in dig(pod, "status", group, default=()))
    return next((status for status in statuses if status["name"] == container), {})


def is_running(pod: Obj, container: str) -> bool:
    return "running" in status_of(pod, container).get("state", ())


def require_node(call: Call, pod: Obj) -> None:
    if not (node := pod["spec"].get("nodeName")):
        raise errors.bad_request(f"pod {name_of(pod)} does not have a host assigned")
    if call.registry.find(NODES, ("", node)) is None:
        raise errors.not_found(call.resource, node)  # the real server calls the node a pod, too


async def until_over(call: Call, pod: Obj, goes_on: Callable[[Obj], bool]) -> None:
    """Returns when the pod is gone, the cluster is restored, or `goes_on` no longer holds for it."""
    changed, store = asyncio.Event(), call.registry.store
    restores = store.restores
    stop = call.table.listen(lambda change: changed.set(), indexes.by_name, call.key)
    try:
        while (now := call.table.find(call.key)) is not None and uid_of(now) == uid_of(pod) and goes_on(now):
            await changed.wait()
            changed.clear()
            if store.restores != restores:
                return
    finally:
        stop()
