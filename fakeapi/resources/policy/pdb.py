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
_reason = names.rule(
    "[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?",
    None,
    "a condition reason must start with alphabetic character, optionally followed by a string of alphanumeric "
    "characters or '_,:', and must end with an alphanumeric character or '_'",
    "my_name",
    "MY_NAME",
    "MyName",
    "ReasonA,ReasonB",
    "ReasonA:ReasonB",
)


def _validate_conditions(path: str, conditions: list[Obj]) -> Errors:
    seen: set[str] = set()
    for index, condition in enumerate(conditions):
        at, kind, reason = f"{path}[{index}]", condition["type"], condition["reason"]
        if kind in seen:
            yield field.duplicate(f"{at}.type", kind)
        seen.add(kind)
        yield from checks.follows(names.qualified_name, f"{at}.type", kind)
        yield from checks.one_of(f"{at}.status", condition["status"], ("False", "True", "Unknown"))
        if (generation := condition.get("observedGeneration", 0)) < 0:
            yield field.invalid(f"{at}.observedGeneration", generation, "must be greater than or equal to zero")
        if not condition.get("lastTransitionTime"):
            yield field.required(f"{at}.lastTransitionTime")
        yield from checks.follows(_reason, f"{at}.reason", reason) if reason else [field.required(f"{at}.reason")]
        for name, limit in (("reason", 1024), ("message", 32768)):
            if len(condition[name].encode()) > limit:
                yield field.too_long(f"{at}.{name}", limit)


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
        yield from _validate_conditions("status.conditions", new["status"].get("conditions", []))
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
