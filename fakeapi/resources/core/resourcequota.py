"""ResourceQuota. Upstream: pkg/registry/core/resourcequota."""

from collections.abc import Mapping

from fakeapi.meta import field, quantity
from fakeapi.meta.checks import Errors
from fakeapi.meta.objects import NOTHING, Obj, dig
from fakeapi.rest.columns import AGE, NAME, Column
from fakeapi.rest.interfaces import STATUS, Resource
from fakeapi.rest.strategy import Strategy

from .podspec.defaults import round_up
from .podspec.resources import is_extended, validate_any_name
from .podspec.rules import as_struct

_COUNTS = (
    *("pods", "resourcequotas", "services", "replicationcontrollers", "secrets", "configmaps"),
    *("persistentvolumeclaims", "services.nodeports", "services.loadbalancers"),
)
_OF_PODS = ("pods", *(f"{prefix}{name}" for prefix in ("", "requests.", "limits.") for name in ("cpu", "memory")))
_SCOPES = {
    "Terminating": _OF_PODS,
    "NotTerminating": _OF_PODS,
    "BestEffort": ("pods",),
    "NotBestEffort": _OF_PODS,
    "PriorityClass": _OF_PODS,
    "CrossNamespacePodAffinity": _OF_PODS,
    "VolumeAttributesClass": ("persistentvolumeclaims", "requests.storage"),
}
"""The standard names that each scope can limit."""
_ONLY_EXISTS = (
    "must be 'Exists' when scope is any of ResourceQuotaScopeTerminating, ResourceQuotaScopeNotTerminating, "
    "ResourceQuotaScopeBestEffort, ResourceQuotaScopeNotBestEffort or ResourceQuotaScopeCrossNamespacePodAffinity"
)


class ResourceQuotaStrategy(Strategy):
    rechecks_name_prefix = False
    returns_deleted = True

    def default(self, draft: Obj) -> None:
        round_up(draft["spec"].get("hard", {}))

    def default_status(self, draft: Obj) -> None:
        for section in ("hard", "used"):
            round_up(dig(draft, "status", section, default={}))

    def validate(self, obj: Obj) -> Errors:
        spec = obj["spec"]
        yield from _validate_amounts("spec.hard", spec.get("hard", NOTHING))
        scopes = spec.get("scopes", ())
        for scope in scopes:
            if scope not in _SCOPES:
                yield field.invalid("spec.scopes", scopes, "unsupported scope")
            elif not _suits(scope, spec):
                yield field.invalid("spec.scopes", scopes, "unsupported scope applied to resource")
        if _conflict(scopes):
            yield field.invalid("spec.scopes", scopes, "conflicting scopes")
        yield from _validate_selector(spec)

    def validate_update(self, new: Obj, old: Obj) -> Errors:
        yield from self.validate(new)
        if set(new["spec"].get("scopes", ())) != set(old["spec"].get("scopes", ())):
            yield field.immutable("spec.scopes", new["spec"].get("scopes"))

    def validate_status(self, new: Obj, old: Obj) -> Errors:
        for section in ("hard", "used"):
            if (amounts := new["status"].get(section, NOTHING)) != old["status"].get(section):
                yield from _validate_amounts(f"status.{section}", amounts)


def _is_standard(name: str) -> bool:
    if name.startswith(("hugepages-", "requests.hugepages-")) or name in (*_COUNTS, *_OF_PODS, "requests.storage"):
        return True
    return name in ("ephemeral-storage", "requests.ephemeral-storage", "limits.ephemeral-storage")


def _validate_amounts(path: str, amounts: Mapping[str, str]) -> Errors:
    for name, amount in amounts.items():
        at = f"{path}[{name}]"
        yield from validate_any_name(at, name)
        if "/" not in name and not _is_standard(name):
            yield field.invalid(at, name, "must be a standard resource for quota")
        if amount[0] == "-":
            yield field.invalid(at, amount, "must be greater than or equal to 0")
        if not quantity.is_whole(amount) and (name in _COUNTS or is_extended(name)):
            yield field.invalid(at, amount, "must be an integer")


def _suits(scope: str, spec: Obj) -> bool:
    return all(name in _SCOPES[scope] for name in spec.get("hard", ()) if _is_standard(name))


def _conflict(scopes: list[str]) -> bool:
    return any(scope in scopes and f"Not{scope}" in scopes for scope in ("BestEffort", "Terminating"))


def _validate_selector(spec: Obj) -> Errors:
    path, terms = "spec.scopeSelector.matchExpressions", dig(spec, "scopeSelector", "matchExpressions", default=())
    for term in terms:
        scope, operator = term["scopeName"], term["operator"]
        if scope not in _SCOPES:
            yield field.invalid(f"{path}.scopeName", scope, "unsupported scope")
        elif not _suits(scope, spec):
            shown = {"MatchExpressions": [as_struct(each, scopeName="", operator="", values=None) for each in terms]}
            yield field.invalid(path, shown, "unsupported scope applied to resource")
        if scope in _SCOPES and not scope.endswith("Class") and operator != "Exists":
            yield field.invalid(f"{path}.operator", operator, _ONLY_EXISTS)
        if operator in ("In", "NotIn"):
            if "values" not in term:
                detail = "must be at least one value when `operator` is 'In' or 'NotIn' for scope selector"
                yield field.required(f"{path}.values", detail)
        elif operator not in ("Exists", "DoesNotExist"):
            yield field.invalid(f"{path}.operator", operator, "not a valid selector operator")
        elif "values" in term:
            detail = "must be no value when `operator` is 'Exist' or 'DoesNotExist' for scope selector"
            yield field.invalid(f"{path}.values", term["values"], detail)
    if _conflict([term["scopeName"] for term in terms]):
        yield field.invalid(path, spec.get("scopes"), "conflicting scopes")


def _usage_cell(quota: Obj, *, limits: bool) -> str:
    hard, used = (quota["status"].get(section, NOTHING) for section in ("hard", "used"))
    shown = (name for name in sorted(hard) if name.startswith("limits.") == limits)
    return ", ".join(f"{name}: {used.get(name, 0)}/{hard[name]}" for name in shown)


RESOURCE_QUOTAS = Resource(
    api_version="v1",
    kind="ResourceQuota",
    plural="resourcequotas",
    short_names=("quota",),
    namespaced=True,
    strategy=ResourceQuotaStrategy(),
    subresources=(STATUS,),
    columns=(
        NAME,
        Column("Request", lambda obj, now: _usage_cell(obj, limits=False)),
        Column("Limit", lambda obj, now: _usage_cell(obj, limits=True)),
        AGE,
    ),
)
