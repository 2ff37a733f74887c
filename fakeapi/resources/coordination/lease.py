"""Lease. Upstream: pkg/registry/coordination/lease."""

from fakeapi.meta import checks, field
from fakeapi.meta.checks import Errors
from fakeapi.meta.objects import Obj
from fakeapi.rest.columns import AGE, NAME, Column
from fakeapi.rest.interfaces import Resource
from fakeapi.rest.strategy import Strategy, WriteContext


def _drop_disabled(spec: Obj) -> None:
    """Coordinated leader election is off by default."""
    for name in ("strategy", "preferredHolder"):
        spec.pop(name, None)


class LeaseStrategy(Strategy):
    creates_on_update = True
    needs_resource_version = True
    allows_bare_finalizers = True
    rechecks_name_prefix = False

    def prepare_create(self, draft: Obj, call: WriteContext) -> None:
        _drop_disabled(draft["spec"])

    def prepare_update(self, draft: Obj, old: Obj, call: WriteContext) -> None:
        _drop_disabled(draft["spec"])

    def validate(self, obj: Obj) -> Errors:
        if (seconds := obj["spec"].get("leaseDurationSeconds", 1)) <= 0:
            yield field.invalid("spec.leaseDurationSeconds", seconds, "must be greater than 0")
        yield from checks.non_negative("spec.leaseTransitions", obj["spec"].get("leaseTransitions"))


LEASES = Resource(
    api_version="coordination.k8s.io/v1",
    kind="Lease",
    plural="leases",
    namespaced=True,
    strategy=LeaseStrategy(),
    columns=(NAME, Column("Holder", lambda obj, now: obj["spec"].get("holderIdentity", "")), AGE),
)
