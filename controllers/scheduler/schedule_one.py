"""The scheduler's decision: a node for a pod. Upstream: pkg/scheduler/schedule_one.go."""

from collections.abc import Iterable
from itertools import chain

from fakeapi.meta.objects import Obj

from . import filters, scoring
from .affinity_cache import AffinityCache
from .cache import NodeCache, demand_of
from .filters import Check, Objection, Unplaceable
from .pod_affinity import PodAffinity


def choose(
    pod: Obj, placement: NodeCache, affinities: AffinityCache, checks: Iterable[Check], promised: str | None
) -> Obj:
    """Raises Unplaceable. A node that was `promised` to the pod wins for as long as it fits."""
    spec, demand, affinity = pod["spec"], demand_of(pod), PodAffinity(pod, affinities, placement)
    checks, loads = [*checks, *affinity.checks()], placement.nodes.counts
    candidates: Iterable[str] = placement.candidates(demand.workload)
    if (named := filters.named_nodes(spec)) is not None:
        candidates = sorted((name for name in named if name in loads), key=lambda name: (loads[name], name))
    elif promised in loads:
        candidates = chain([promised], candidates)
    is_choosy = placement.reluctant or scoring.preferred_node_terms(spec) or affinity.has_preferences()
    fitting: list[Obj] = []
    objections: dict[str, Objection] = {}
    for name in candidates:
        site = placement.sites[name]
        if (objection := filters.objection_to(spec, demand, site, checks)) is not None:
            objections[name] = objection
        elif is_choosy and name != promised:
            fitting.append(site.node)
        else:
            return site.node
    if fitting:
        return scoring.best(spec, affinity, fitting)
    could_preempt = any(
        not objection.lasting and placement.sites[name].has_pod_below(demand.priority)
        for name, objection in objections.items()
    )
    everyone = [*objections.values(), *[filters.NOT_NAMED] * (len(loads) - len(objections))]
    raise Unplaceable(
        filters.summarize(reason for each in everyone for reason in each.reasons), everyone, could_preempt
    )
