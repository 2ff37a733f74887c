"""What a DaemonSet does next on each node, and its status. Upstream: pkg/controller/daemon/update.go."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

from fakeapi.helpers import pod_state
from fakeapi.meta.objects import Obj, is_terminating, labels_of, name_of, scaled
from fakeapi.resources.apps.daemonset import template_generation

from ..history import REVISION_HASH
from ..slot_index import SlotIndex, SlotState, available_at
from .placement import GENERATION, Fit


class Target(NamedTuple):
    """A DaemonSet, the hash of its latest revision, and the time."""

    owner: Obj
    digest: str
    now: float

    def is_updated(self, pod: Obj) -> bool:
        labels = labels_of(pod)
        return labels.get(REVISION_HASH) == self.digest or labels.get(GENERATION) == str(
            template_generation(self.owner)
        )

    def is_available(self, pod: Obj) -> bool:
        return pod_state.is_available(pod, self.owner["spec"].get("minReadySeconds", 0), self.now)


class Chores(NamedTuple):
    """What a node needs, whatever the state of an update."""

    create: bool = False
    delete: Sequence[Obj] = ()


def limits(owner: Obj, desired: int) -> tuple[int, int]:
    """How many nodes may be without an available pod, and how many may have two. Just one of them is not zero."""
    strategy = owner["spec"]["updateStrategy"]
    if strategy["type"] != "RollingUpdate":
        return 0, 0
    unavailable, surge = (
        scaled(strategy["rollingUpdate"][name], desired, round_up=True) for name in ("maxUnavailable", "maxSurge")
    )
    return unavailable, surge


def in_order(pods: Sequence[Obj]) -> list[Obj]:
    """The pods that count on a node, the one to keep first: scheduled before unscheduled, then the oldest."""
    counted = (pod for pod in pods if not (is_terminating(pod) and pod_state.is_finished(pod)))
    return sorted(
        counted, key=lambda pod: ("nodeName" not in pod["spec"], pod["metadata"]["creationTimestamp"], name_of(pod))
    )


def chores(target: Target, fit: Fit, pods: Sequence[Obj]) -> Chores:
    """`pods` are `in_order`."""
    staying = [pod for pod in pods if not is_terminating(pod)]
    if fit is Fit.GONE:  # the pod garbage collector takes those that were scheduled
        return Chores(delete=[pod for pod in staying if "nodeName" not in pod["spec"]])
    if fit is Fit.UNFIT:
        return Chores(delete=staying)
    finished = [pod for pod in staying if pod_state.is_finished(pod)]
    running = [pod for pod in staying if not pod_state.is_finished(pod)]
    if not limits(target.owner, 1)[1]:
        return Chores(fit is Fit.WANTED and not pods, finished + running[1:])
    new, old = _by_age(target, running)
    relieved = new and old and (not pod_state.is_ready(old[0]) or target.is_available(new[0]))
    return Chores(fit is Fit.WANTED and not running, finished + new[1:] + (old if relieved else old[1:]))


def _by_age(target: Target, pods: Sequence[Obj]) -> tuple[list[Obj], list[Obj]]:
    return [pod for pod in pods if target.is_updated(pod)], [pod for pod in pods if not target.is_updated(pod)]


def slot_state(target: Target, fit: Fit, pods: Sequence[Obj]) -> SlotState:
    """`pods` are `in_order`. The status goes by the first of them."""
    wanted, todo = fit is Fit.WANTED, chores(target, fit, pods)
    new, old = _by_age(target, [pod for pod in pods if not is_terminating(pod)])
    served = len(new + old) == 1 and target.is_available((new + old)[0])
    outdated = len(old) == 1 and not new
    traits: dict[Hashable, object] = {
        "desired": wanted,
        "scheduled": wanted and pods,
        "misscheduled": pods and fit in (Fit.TOLERATED, Fit.UNFIT),
        "ready": wanted and pods and pod_state.is_ready(pods[0]),
        "available": wanted and pods and target.is_available(pods[0]),
        "updated": wanted and pods and target.is_updated(pods[0]),
        "untidy": todo.create or todo.delete,
        "unserved": (wanted or pods) and not served,
        "doubled": len(new + old) > 1,
        "outdated and serving": outdated and served,
        "outdated and down": outdated and not served,
    }
    used = [("uses", labels_of(pod).get(REVISION_HASH)) for pod in pods]
    return SlotState(frozenset([*filter(traits.get, traits), *used]), available_at(pods, target.owner, target.now))


class Update(NamedTuple):
    vacate: Sequence[str] = ()
    """The nodes whose old pod goes now."""
    double: Sequence[str] = ()
    """The nodes that get a new pod beside the old."""


def update(owner: Obj, nodes: SlotIndex[str]) -> Update:
    """An old pod that is not available is replaced at once, as that can make nothing worse."""
    if owner["spec"]["updateStrategy"]["type"] != "RollingUpdate":
        return Update()
    unavailable, surge = limits(owner, len(nodes["desired"]))
    down, serving = nodes["outdated and down"], nodes["outdated and serving"]
    if not surge:
        return Update(vacate=[*down, *serving[: max(0, unavailable - len(nodes["unserved"]))]])
    chosen = [*down, *serving[: max(0, surge - len(nodes["doubled"]))]]
    return Update(
        vacate=[node for node in chosen if not nodes.has(node, "desired") and nodes.has(node, "outdated and serving")],
        double=[node for node in chosen if nodes.has(node, "desired")],
    )


def status_of(owner: Obj, nodes: SlotIndex[str], collisions: int) -> Obj:
    desired, available = len(nodes["desired"]), len(nodes["available"])
    optional = {
        "updatedNumberScheduled": len(nodes["updated"]),
        "numberAvailable": available,
        "numberUnavailable": desired - available,
        "collisionCount": collisions,
        "conditions": owner["status"].get("conditions"),
    }
    return {name: value for name, value in optional.items() if value} | {
        "observedGeneration": owner["metadata"]["generation"],
        "desiredNumberScheduled": desired,
        "currentNumberScheduled": len(nodes["scheduled"]),
        "numberMisscheduled": len(nodes["misscheduled"]),
        "numberReady": len(nodes["ready"]),
    }
