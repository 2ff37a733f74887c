"""PodDisruptionBudget. Upstream: pkg/registry/policy/poddisruptionbudget."""

from fakeapi.meta import checks, field, names
from fakeapi.meta.checks import Errors
from fakeapi.meta.objects import Obj
from fakeapi.resources.apps import workload
from fakeapi.rest.columns import AGE, NAME, Column
from fakeapi.rest.interfaces import STATUS, Resource
from fakeapi.rest.strategy import Strategy

_LIMITS = ("minAvailable", "maxUnavailable")
_COUNTS = ("disruptionsAllowed", "currentHealthy", "desiredHealthy", "expectedPods")
_EVICTION_POLICY = "unhealthyPodEvictionPolicy"


class PodDisruptionBudgetStrategy(Strategy):
    rechecks_name_prefix = False
    counts_generations = True
    needs_resource_version = True
    allows_bare_finalizers = True

    def check_name(self, name: str) -> list[str]:
        return [] if name in (".", "..") else list(names.path_segment(name))  # these may still start a name

    def validate(self, obj: Obj) -> Errors:
        spec = obj["spec"]
        if all(name in spec for name in _LIMITS):
            shown = {
                "MinAvailable": spec["minAvailable"],
                "Selector": workload.shown_selector(spec.get("selector")),
                "MaxUnavailable": spec["maxUnavailable"],
                "UnhealthyPodEvictionPolicy": spec.get(_EVICTION_POLICY),
            }
            yield field.invalid("spec", shown, "minAvailable and maxUnavailable cannot be both set")
        for name in _LIMITS:
            yield from workload.validate_int_or_percent(f"spec.{name}", spec.get(name, 0))
            yield from workload.validate_at_most_all(f"spec.{name}", spec.get(name, 0))
        yield from checks.label_selector("spec.selector", spec.get("selector"))
        if _EVICTION_POLICY in spec:
            supported = ("AlwaysAllow", "IfHealthyBudget")
            yield from checks.one_of(f"spec.{_EVICTION_POLICY}", spec[_EVICTION_POLICY], supported)

    def validate_status(self, new: Obj, old: Obj) -> Errors:
        yield from checks.conditions("status.conditions", new["status"].get("conditions", []))
        for name in _COUNTS:
            yield from checks.non_negative(f"status.{name}", new["status"][name])


POD_DISRUPTION_BUDGETS = Resource(
    api_version="policy/v1",
    kind="PodDisruptionBudget",
    plural="poddisruptionbudgets",
    short_names=("pdb",),
    namespaced=True,
    strategy=PodDisruptionBudgetStrategy(),
    subresources=(STATUS,),
    columns=(
        NAME,
        Column("Min Available", lambda obj, now: str(obj["spec"].get("minAvailable", "N/A"))),
        Column("Max Unavailable", lambda obj, now: str(obj["spec"].get("maxUnavailable", "N/A"))),
        workload.count_column("Allowed Disruptions", "status", "disruptionsAllowed"),
        AGE,
    ),
)
