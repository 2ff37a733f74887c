"""Role and ClusterRole. Upstream: pkg/registry/rbac/role."""

from collections.abc import Sequence

from fakeapi.meta import checks, field, names
from fakeapi.meta.checks import Errors
from fakeapi.meta.objects import Obj, is_terminating
from fakeapi.rest.interfaces import Resource
from fakeapi.rest.strategy import Strategy, WriteContext

from . import escalation
from .rules import API_VERSION


class RoleStrategy(Strategy):
    creates_on_update = True

    def check_name(self, name: str) -> Sequence[str]:
        return names.path_segment(name)

    def prepare_create(self, draft: Obj, call: WriteContext) -> None:
        draft["rules"] = draft["rules"] or None
        escalation.check_role(call, draft, None)

    def prepare_update(self, draft: Obj, old: Obj, call: WriteContext) -> None:
        # It is storage that turns an empty list into none, and the write that ends a deletion never gets there.
        if not is_terminating(old) or "finalizers" in draft["metadata"]:
            draft["rules"] = draft["rules"] or None
        escalation.check_role(call, draft, old)

    def validate(self, obj: Obj) -> Errors:
        for index, rule in enumerate(obj["rules"] or ()):
            yield from _validate_rule(f"rules[{index}]", rule, namespaced=obj["kind"] == "Role")
        if "aggregationRule" in obj:
            yield from _validate_selectors(obj["aggregationRule"].get("clusterRoleSelectors", ()))


def _validate_rule(path: str, rule: Obj, *, namespaced: bool) -> Errors:
    if not rule["verbs"]:
        yield field.required(f"{path}.verbs", "verbs must contain at least one value")
    if urls := rule.get("nonResourceURLs"):
        at = f"{path}.nonResourceURLs"
        if namespaced:
            yield field.invalid(at, urls, "namespaced rules cannot apply to non-resource URLs")
        if rule.keys() & {"apiGroups", "resources", "resourceNames"}:
            yield field.invalid(at, urls, "rules cannot apply to both regular resources and non-resource URLs")
        return
    for name, one in (("apiGroups", "api group"), ("resources", "resource")):
        if name not in rule:
            yield field.required(f"{path}.{name}", f"resource rules must supply at least one {one}")


def _validate_selectors(selectors: Sequence[Obj]) -> Errors:
    path = "aggregationRule.clusterRoleSelectors"
    if not selectors:
        yield field.required(path, "at least one clusterRoleSelector required if aggregationRule is non-nil")
    for index, selector in enumerate(selectors):
        if problems := list(checks.label_selector(f"{path}[{index}]", selector)):
            yield from problems
            yield field.invalid(f"{path}[{index}]", None, "invalid label selector.")


ROLES = Resource(api_version=API_VERSION, kind="Role", plural="roles", namespaced=True, strategy=RoleStrategy())
CLUSTER_ROLES = Resource(
    api_version=API_VERSION, kind="ClusterRole", plural="clusterroles", namespaced=False, strategy=RoleStrategy()
)
