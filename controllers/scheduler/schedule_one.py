"""The scheduler's decision about one pod: a node for it, or else the pods that have to make room for it.

Upstream: pkg/scheduler/schedule_one.go.
"""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

from fakeapi.meta.objects import Obj, uid_of
from fakeapi.resources.core.volume.persistentvolumeclaim import pods_by_claim
from fakeapi.resources.policy.pdb import POD_DISRUPTION_BUDGETS
from fakeapi.runtime.client import Client

from . import filters, preemption, scoring
from .cache import demand_of
from .dynamic_resources import DeviceBinder
from .filters import Check, Objection, Unplaceable
from .occupancy import Occupancy
from .pod_affinity import PodAffinity
from .preemption import Candidate, priority_of
from .volume_binding import VolumeBinder

_NO_HELP = Objection(("Preemption is not helpful for scheduling",))
_NO_VICTIMS = Objection(("No preemption victims found for incoming pod",))


class Refusal(NamedTuple):
    message: str
    nominated: str | None = None
    """The node on which room is being made for the pod."""
    victims: Sequence[Obj] = ()
    reason: str = "Unschedulable"


class Attempt:
    """Writes nothing. What it changes in the caches to try something out, it changes back."""

    def __init__(self, api: Client, occupancy: Occupancy, pod: Obj, resource_claims: list[Obj]) -> None:
        self._api, self._occupancy, self._pod = api, occupancy, pod
        self._nodes, self._spec, self._demand = occupancy.nodes, pod["spec"], demand_of(pod)
        self._nominated: str | None = pod["status"].get("nominatedNodeName")
        self._attractions: list[Check] = []
        self.volumes: VolumeBinder | None = None
        self.devices = DeviceBinder(api, pod, resource_claims) if resource_claims else None

    def decide(self, promised: str | None) -> Obj | Refusal:
        """Returns a node. One that was `promised` to the pod, or is nominated for it, wins for as long as it fits."""
        if not self._nodes.nodes.counts:
            return Refusal("no nodes available to schedule pods")
        # Room that is being made for a pod is kept for it, unless this one is more important.
        rivals = [each for each in self._occupancy.nominated.values() if priority_of(each) >= self._demand.priority]
        rivals = [each for each in rivals if uid_of(each) != uid_of(self._pod)]
        # A pod that has yet to come can keep this one away, but cannot satisfy its affinity.
        self._attractions = list(self._affinity().attractions()) if rivals else []
        with self._occupancy.supposing(rivals):
            try:
                return self._choose(promised or self._nominated)
            except Unplaceable as refusal:
                return self._refuse(refusal)
            except filters.SchedulerError as error:
                return Refusal(str(error), reason="SchedulerError")

    def _affinity(self) -> PodAffinity:
        return PodAffinity(self._pod, self._occupancy.affinities, self._nodes)

    def _checks(self, affinity: PodAffinity) -> list[Check]:
        volumes = self.volumes.checks(self._occupancy.absent) if self.volumes else ()
        return [*volumes, *affinity.checks(), *self._attractions, *([self.devices.check] if self.devices else ())]

    def _choose(self, favoured: str | None) -> Obj:
        spec, nodes, loads = self._spec, self._nodes, self._nodes.nodes.counts
        self.volumes = VolumeBinder(self._api, self._pod) if pods_by_claim(self._pod) else None
        if self.devices and (why := self.devices.missing_class()):
            self.devices = None
            raise Unplaceable(why, dict.fromkeys(loads, Objection((why,))))
        checks = self._checks(affinity := self._affinity())
        candidates: Iterable[str] = nodes.candidates(self._demand.workload)
        if (named := filters.named_nodes(spec)) is not None:
            candidates = sorted((name for name in named if name in loads), key=lambda name: (loads[name], name))
        elif favoured in loads:
            candidates = chain([favoured], candidates)
        is_choosy = nodes.reluctant or scoring.preferred_node_terms(spec) or affinity.has_preferences()
        fitting: list[Obj] = []
        objections: dict[str, Objection] = {}
        for name in candidates:
            site = nodes.sites[name]
            if (objection := filters.objection_to(spec, self._demand, site, checks)) is not None:
                objections[name] = objection
            elif is_choosy and name != favoured:
                fitting.append(site.node)
            else:
                return site.node
        if fitting:
            return scoring.best(spec, affinity, fitting)
        objections = dict.fromkeys(loads, filters.NOT_NAMED) | objections
        raise Unplaceable(filters.summarize(objections.values()), objections)

    def _refuse(self, refusal: Unplaceable) -> Refusal:
        opening = f"0/{len(self._nodes.nodes.counts)} nodes are available:"
        if not refusal.objections:
            return Refusal(f"{opening} {refusal}. not found")
        claims = "still not schedulable" if self.devices else "no new claims to deallocate"
        message = f"{opening} {refusal}. {claims}, preemption:"
        if self._spec.get("preemptionPolicy") == "Never":
            return Refusal(f"{message} not eligible due to preemptionPolicy=Never.", self._nominated)
        node = self._nominated or ""
        if not refusal.objections.get(node, _NO_HELP).lasting and any(
            map(preemption.is_making_room, self._below(node))
        ):
            return Refusal(f"{message} not eligible due to a terminating pod on the nominated node.", node)
        candidates, failures = self._candidates(refusal.objections)
        if not candidates:
            return Refusal(f"{message} {opening} {filters.summarize(failures)}.")
        chosen = preemption.least_harmful(candidates)
        return Refusal(f"{opening} {refusal}.", chosen.node, chosen.victims)

    def _below(self, node: str) -> list[Obj]:
        """Returns the node's pods of lower priority."""
        if not self._nodes.sites[node].has_pod_below(self._demand.priority):
            return []
        return [pod for pod in self._occupancy.pods_on(node) if priority_of(pod) < self._demand.priority]

    def _candidates(self, objections: Mapping[str, Objection]) -> tuple[list[Candidate], list[Objection]]:
        candidates: list[Candidate] = []
        failures: list[Objection] = []
        for node, objection in objections.items():
            found = _NO_HELP if objection.lasting else self._victims_on(node)
            if isinstance(found, Objection):
                failures.append(found)
                continue
            candidates.append(found)
            if len(candidates) >= preemption.MOST_CANDIDATES and not all(each.violations for each in candidates):
                break
        return candidates, failures

    def _victims_on(self, node: str) -> Candidate | Objection:
        def objection() -> Objection | None:
            checks = self._checks(self._affinity())
            return filters.objection_to(self._spec, self._demand, self._nodes.sites[node], checks)

        def spare(pod: Obj) -> bool:
            self._occupancy.suppose_gone(pod, False)
            self._occupancy.suppose_gone(pod, is_in_the_way := objection() is not None)
            return not is_in_the_way

        if not (pods := preemption.by_importance(self._below(node))):
            return _NO_VICTIMS
        try:
            for pod in pods:
                self._occupancy.suppose_gone(pod, True)
            guards = preemption.guarded(pods, lambda name: self._api.in_namespace(POD_DISRUPTION_BUDGETS, name))
            return objection() or preemption.candidate(node, pods, guards, spare)
        finally:
            for pod in pods:
                self._occupancy.suppose_gone(pod, False)
