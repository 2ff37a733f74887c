"""Keeps a cluster from using up the machine's memory, which a typo in `replicas` would otherwise do."""

from fakeapi.meta.objects import Obj, controller_of, dig
from fakeapi.rest.interfaces import Admission, Call

from .errors import forbidden

_WORKLOADS = (
    *(f"{kind}s.apps" for kind in ("deployment", "replicaset", "statefulset")),
    *("replicationcontrollers", "deploymentconfigs.apps.openshift.io", "jobs.batch"),
)


def _pods_wanted(workload: Obj | None) -> int:
    """A Job keeps a pod for each of its completions."""
    counts = (dig(workload, "spec", name) for name in ("replicas", "completions", "parallelism"))
    return next((count for count in counts if isinstance(count, int)), 0)


def _limit(call: Call) -> str:
    return f"fakeapi holds at most {call.registry.settings.max_objects:,} objects of a kind (see max_objects)"


class ObjectLimit(Admission):
    """Refuses an object past the limit, and every pod of a workload that could never have all its pods.

    Events are not counted: they expire, and a pod makes several.
    """

    operations = ("CREATE",)

    def handles(self, call: Call) -> bool:
        return not call.subresource and call.resource.table != "events"

    async def validate(self, call: Call, new: Obj | None, old: Obj | None) -> None:
        assert new is not None
        most, table = call.registry.settings.max_objects, call.resource.table
        if len(call.table.rows) >= most:
            raise forbidden(call, new, _limit(call))
        if (
            table == "pods"
            and (owner := controller_of(new))
            and (place := call.registry.store.places.get(owner["uid"]))
        ):
            wanted = _pods_wanted(place.table.find(place.key)) if place.table.name in _WORKLOADS else 0
            if wanted > most:
                raise forbidden(call, new, f"its {owner['kind']} asks for {wanted:,} pods, and {_limit(call)}")


class WorkloadSize(Admission):
    resources = (*_WORKLOADS, *(f"{name}/scale" for name in _WORKLOADS))

    async def validate(self, call: Call, new: Obj | None, old: Obj | None) -> None:
        if (wanted := _pods_wanted(new)) > call.registry.settings.max_objects:
            call.warn(f"{_limit(call)}, so it will not make the {wanted:,} pods of this {call.resource.kind}")
