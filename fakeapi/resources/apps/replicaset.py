"""ReplicaSet. Upstream: pkg/registry/apps/replicaset."""

from fakeapi.meta import checks
from fakeapi.meta.checks import Errors
from fakeapi.meta.objects import Obj
from fakeapi.resources.autoscaling.scale import SCALE
from fakeapi.resources.core import podspec
from fakeapi.rest.interfaces import STATUS, Resource

from . import workload


class ReplicaSetStrategy(workload.WorkloadStrategy):
    def default(self, draft: Obj) -> None:
        draft["spec"].setdefault("replicas", 1)
        podspec.default_spec(draft["spec"]["template"]["spec"])
        podspec.keep_refused_empties(draft, "spec", "template", "spec")

    def validate(self, obj: Obj) -> Errors:
        spec = obj["spec"]
        yield from checks.non_negative("spec.replicas", spec["replicas"])
        yield from checks.non_negative("spec.minReadySeconds", spec.get("minReadySeconds"))
        yield from workload.validate_selected_template(spec, "ReplicaSet")

    def validate_update(self, new: Obj, old: Obj) -> Errors:
        yield from self.validate(new)
        yield from workload.validate_same_selector(new, old)

    def validate_status(self, new: Obj, old: Obj) -> Errors:
        return workload.validate_replica_status(new["status"])


REPLICA_SETS = Resource(
    api_version="apps/v1",
    kind="ReplicaSet",
    plural="replicasets",
    short_names=("rs",),
    categories=("all",),
    namespaced=True,
    strategy=ReplicaSetStrategy(),
    subresources=(SCALE, STATUS),
    columns=(*workload.REPLICA_COLUMNS, workload.SELECTOR),
)
