"""PodMetrics and NodeMetrics, computed on request. They are served only while the `metrics-server` controller runs."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from fakeapi.helpers.pod_state import by_node
from fakeapi.meta import errors
from fakeapi.meta.objects import Obj, name_of
from fakeapi.registry import reads
from fakeapi.rest.columns import NAME, Column
from fakeapi.rest.interfaces import Call, Registry, Resource, Storage
from fakeapi.rest.options import Page, Query
from fakeapi.store.indexer import StoredObject

from ..core.node import NODES
from ..core.pod.pod import PODS
from ..simulation.matching import newest_first
from . import usage

GROUP, VERSION = "metrics.k8s.io", "v1beta1"
_WINDOW = "15s"

_Measure = Callable[[Registry, Obj, Sequence[Obj]], Obj]
"""From a pod or node and the cluster's behaviours to the fields of its reading. Empty if it has none."""


def _measure_pod(registry: Registry, pod: Obj, behaviors: Sequence[Obj]) -> Obj:
    containers = [{"name": name, "usage": used} for name, used in usage.of_containers(pod, behaviors).items()]
    return {"containers": containers} if containers else {}


def _measure_node(registry: Registry, node: Obj, behaviors: Sequence[Obj]) -> Obj:
    pods = registry.table(PODS).lookup(by_node, name_of(node))
    return {"usage": usage.total(used for pod in pods for used in usage.of_containers(pod, behaviors).values())}


class _Readings(Storage):
    def __init__(self, subject: Resource, measure: _Measure) -> None:
        self._subject, self._measure = subject, measure

    async def get(self, call: Call) -> Obj:
        subject = await reads.get(call.inner(resource=self._subject))
        for reading in self._read(call, [subject]):
            return reading
        raise errors.not_found(replace(call.resource, plural=call.resource.kind.lower()), "/".join(call.key))

    async def list(self, call: Call, query: Query) -> Page:
        scope = reads.scope_of(call, query)
        rows = call.registry.table(self._subject).bucket(scope.index, scope.value)
        subjects = [rows[key].obj for key in sorted(rows) if scope.test(rows[key].obj)]
        return Page([StoredObject(reading) for reading in self._read(call, subjects)], {})

    def _read(self, call: Call, subjects: Iterable[Obj]) -> Iterable[Obj]:
        behaviors, now = newest_first(call.registry), call.registry.clock.stamp()
        for subject in subjects:
            if measured := self._measure(call.registry, subject, behaviors):
                meta = subject["metadata"]
                shown = {name: meta[name] for name in ("name", "namespace", "labels") if name in meta}
                yield {
                    "kind": call.resource.kind,
                    "apiVersion": call.resource.api_version,
                    "metadata": shown | {"creationTimestamp": now},
                    "timestamp": now,
                    "window": _WINDOW,
                    **measured,
                }


def _amount(name: str) -> Column:
    def cell(reading: Obj, now: float) -> str:
        return usage.total(part["usage"] for part in reading.get("containers", [reading]))[name]

    return Column(name, cell, format="quantity")


def _metrics(subject: Resource, measure: _Measure) -> Resource:
    return Resource(
        api_version=f"{GROUP}/{VERSION}",
        kind=f"{subject.kind}Metrics",
        plural=subject.plural,
        own_singular="",
        namespaced=subject.namespaced,
        verbs=("get", "list"),
        storage=_Readings(subject, measure),
        columns=(NAME, *map(_amount, usage.IDLE), Column("Window", lambda obj, now: obj["window"], format="duration")),
    )


METRICS = (_metrics(NODES, _measure_node), _metrics(PODS, _measure_pod))
"""In a tuple, which `collect` passes over."""
