"""Which pods an undecided Job deletes, and which it makes. Upstream: pkg/controller/job/job_controller.go."""

import math
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from fakeapi.meta.objects import Obj, is_terminating

from . import pods, policies
from .backoff import Backoff
from .progress import Progress

BURST = 500
"""The most pods that one pass makes, so that a huge Job keeps no other waiting."""


class Plan(NamedTuple):
    delete: Sequence[Obj] = ()
    create: Sequence[Obj] = ()
    retry_at: float = math.inf


def plan(progress: Progress, backoff: Backoff, now: float) -> Plan:
    job, wanted = progress.job, _wanted(progress)
    if is_terminating(job):
        return Plan()
    if surplus := _surplus(progress, wanted):
        return Plan(delete=surplus)
    occupying = progress.active + (progress.terminating if progress.spec["podReplacementPolicy"] == "Failed" else [])
    if (missing := min(wanted - len(occupying), BURST)) <= 0:
        return Plan()
    if not progress.per_index and backoff.ends > now:
        return Plan(retry_at=backoff.ends)
    if not progress.indexed:
        return Plan(create=[pods.pod_for(job)] * missing)
    taken = (progress.completed_indexes | progress.failed_indexes).plus(
        pods.index_of(pod) for pod in occupying if progress.in_range(pod)
    )
    create, retry_at = [], math.inf
    for index in islice(taken.gaps(progress.spec["completions"]), missing):
        replaced = progress.awaiting_retry.get(index)
        if (due := Backoff.of_index(replaced).ends) > now:
            retry_at = min(retry_at, due)
        else:
            record = policies.failure_annotations(progress.spec, replaced) if progress.per_index else {}
            create.append(pods.indexed_pod_for(job, index, record))
    return Plan(create=create, retry_at=retry_at)


def _wanted(progress: Progress) -> int:
    spec = progress.spec
    if spec["suspend"]:
        return 0
    if "completions" not in spec:
        return len(progress.active) if progress.succeeded else int(spec["parallelism"])
    return max(0, int(min(spec["parallelism"], spec["completions"] - progress.succeeded)))


def _surplus(progress: Progress, wanted: int) -> list[Obj]:
    """Pods without a valid index go, and all but one of those that share an index; then the least useful."""
    kept, surplus = progress.active, []
    if progress.indexed:
        holders: dict[int, Obj] = {}
        for pod in progress.active:
            if not progress.in_range(pod):
                surplus.append(pod)
            elif (rival := holders.setdefault(index := pods.index_of(pod), pod)) is not pod:
                loser, holders[index] = sorted((pod, rival), key=pods.usefulness)
                surplus.append(loser)
        kept = list(holders.values())
    if len(kept) > wanted:
        surplus += sorted(kept, key=pods.usefulness, reverse=True)[wanted:]
    return surplus
