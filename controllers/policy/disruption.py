"""Keeps the status of each PodDisruptionBudget, which is all that an eviction reads of it.

Upstream: pkg/controller/disruption.
"""

from collections.abc import Iterable

from fakeapi.helpers.pod_state import is_ready
from fakeapi.meta import selectors, times
from fakeapi.meta.objects import Key, Obj, controller_of, is_terminating, key_of, labels_of, put, scaled
from fakeapi.resources.core.pod.pod import PODS
from fakeapi.resources.policy.budgets import allowing, budgets_of
from fakeapi.resources.policy.pdb import POD_DISRUPTION_BUDGETS
from fakeapi.runtime.controller import Controller

from .scales import UnknownScale, total_scale
from .selected import SelectedPods

DELETION_SECONDS = 120
"""How long a pod that was granted an eviction counts as gone, although it is still there."""
_UNMANAGED = (
    "Pods selected by this PodDisruptionBudget (selector: {}) were found to be unmanaged. As a result, the status of "
    "the PDB cannot be calculated correctly, which may result in undefined behavior. To account for these pods please "
    'set ".spec.minAvailable" field of the PDB to an integer value.'
)


def desired_healthy(spec: Obj, expected: int) -> int:
    if "maxUnavailable" in spec:
        return max(0, expected - scaled(spec["maxUnavailable"], expected, round_up=True))
    return scaled(spec.get("minAvailable", 0), expected, round_up=True)


def status_of(budget: Obj, pods: SelectedPods, expected: int, disrupted: Obj, now: str) -> Obj:
    healthy = len(pods.healthy) - sum(name in pods.healthy for name in disrupted)
    desired = desired_healthy(budget["spec"], expected)
    status = budget["status"] | {"observedGeneration": budget["metadata"]["generation"]}
    status |= {"currentHealthy": healthy, "desiredHealthy": desired, "expectedPods": expected}
    put(status, "disruptedPods", disrupted)
    return allowing(status, max(0, healthy - desired) if expected else 0, now)


class DisruptionController(Controller):
    name = "disruption"
    resource = POD_DISRUPTION_BUDGETS

    def start(self) -> None:
        self.events = self.events._replace(component="controllermanager")
        self._budgets = self.api.table(self.resource)
        self._selected: dict[Key, SelectedPods] = {}
        super().start()
        self.watch(PODS, self._pod_changed)

    def _pod_changed(self, old: Obj | None, new: Obj | None) -> Iterable[Key]:
        if not self._budgets.rows or _standing(old) == _standing(new):
            return ()
        keys = dict.fromkeys(key_of(budget) for pod in (old, new) if pod for budget in budgets_of(self.api, pod))
        for selected in filter(None, map(self._selected.get, keys)):
            selected.record(old, new)
        return keys

    def own_key(self, old: Obj | None, new: Obj | None) -> Iterable[Key]:
        if old is not None and (new is None or old["spec"].get("selector") != new["spec"].get("selector")):
            self._selected.pop(key_of(old), None)
        return super().own_key(old, new)

    def _pods_of(self, budget: Obj) -> SelectedPods:
        if (key := key_of(budget)) not in self._selected:
            given = budget["spec"].get("selector")
            selector = None if given is None else selectors.of_label_selector(given)
            pods = () if selector is None else self.api.select(PODS, key[0], selector)
            self._selected[key] = SelectedPods(selector, pods)
        return self._selected[key]

    async def reconcile(self, key: Key) -> None:
        if (budget := self.api.find(self.resource, key)) is None:
            return
        pods = self._pods_of(budget)
        if not pods.names:
            self.events.normal(budget, "NoPods", "No matching pods found")
        try:
            expected = await self._expected(budget, pods)
        except UnknownScale as error:
            message = f"Failed to calculate the number of expected pods: {error}"
            self.events.warning(budget, "CalculateExpectedPodCountFailed", message)
            status = allowing(budget["status"], 0, self.clock.stamp(), failure=str(error))
        else:
            status = status_of(budget, pods, expected, self._still_disrupted(budget, pods), self.clock.stamp())
        await self.api.set_status(self.resource, budget, status)

    async def _expected(self, budget: Obj, pods: SelectedPods) -> int:
        """Only a whole `minAvailable` can do without the sizes of the pods' owners."""
        spec = budget["spec"]
        if "maxUnavailable" not in spec and not isinstance(spec.get("minAvailable"), str):
            return len(pods.names) if "minAvailable" in spec else 0
        total = await total_scale(self.api, pods.one_of_each_owner())
        if None in pods.by_owner:
            self.events.warning(budget, "UnmanagedPods", _UNMANAGED.format(selectors.as_go_prints(spec["selector"])))
        return total

    def _still_disrupted(self, budget: Obj, pods: SelectedPods) -> Obj:
        granted, kept = budget["status"].get("disruptedPods", {}), {}
        for name, since in granted.items():
            pod = self.api.find(PODS, (key_of(budget)[0], name)) if name in pods.names else None
            if pod is None or not since or is_terminating(pod):
                continue
            if (due := times.parse(since) + DELETION_SECONDS) > self.clock.now():
                kept[name] = since
                self.enqueue_at(key_of(budget), due)
            else:
                message = f"Pod was expected by PDB {'/'.join(key_of(budget))} to be deleted but it wasn't"
                self.events.warning(pod, "NotDeleted", message)
        return kept


def _standing(pod: Obj | None) -> object:
    """All that a budget reads of a pod."""
    return pod and (labels_of(pod), is_ready(pod), is_terminating(pod), controller_of(pod))
