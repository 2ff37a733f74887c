"""Nobody may grant what they do not hold, unless they may `escalate` the role or `bind` it.

Upstream: pkg/registry/rbac/escalation_check.go.
"""

from collections.abc import Iterable, Sequence

from fakeapi.meta import errors
from fakeapi.meta.field import quote
from fakeapi.meta.objects import Obj
from fakeapi.rest.authorizer import Attributes
from fakeapi.rest.strategy import WriteContext

from .rules import GROUP, not_held, permissions

_EVERYTHING = [{"verbs": ["*"], "apiGroups": ["*"], "resources": ["*"]}, {"verbs": ["*"], "nonResourceURLs": ["*"]}]


def check_role(call: WriteContext, new: Obj, old: Obj | None) -> None:
    named = "" if call.verb == "create" else call.name  # the URL of a create names nothing
    if _is_exempt(call, Attributes("escalate", GROUP, call.resource.plural, "", call.namespace, named), new, old):
        return
    _require_held(call, new["rules"] or ())
    aggregates = any(role.get("aggregationRule", {}).get("clusterRoleSelectors") for role in (new, old or {}))
    if aggregates and not_held(call.registry.authorizer.rules_for(call.user, "").rules, _EVERYTHING):
        why = "must have cluster-admin privileges to use the aggregationRule"
        raise errors.forbidden(call.resource, call.name, why)


def check_binding(call: WriteContext, new: Obj, old: Obj | None) -> None:
    kind, name = new["roleRef"]["kind"], new["roleRef"]["name"]
    bind = Attributes("bind", GROUP, f"{kind.lower()}s", "", call.namespace, name)
    if _is_exempt(call, bind, new, old):
        return
    if kind not in ("Role", "ClusterRole"):
        raise errors.failure(f"unsupported role reference kind: {quote(kind)}")
    if (rules := call.registry.authorizer.rules_of(new)) is None:
        raise errors.not_found(call.resource, name)
    _require_held(call, rules)


def _is_exempt(call: WriteContext, permission: Attributes, new: Obj, old: Obj | None) -> bool:
    if call.registry.authorizer.decide(call.user, permission).allowed:
        return True
    return old is not None and _without_collector_fields(new) == _without_collector_fields(old)


def _without_collector_fields(obj: Obj) -> Obj:
    return obj | {"metadata": obj["metadata"] | dict.fromkeys(("ownerReferences", "finalizers", "managedFields"))}


def _require_held(call: WriteContext, granted: Sequence[Obj]) -> None:
    for right in (right for rule in granted for right in permissions(rule)):
        call.registry.authorizer.note(call.user, right._replace(namespace=call.namespace))
    held, problems = call.registry.authorizer.rules_for(call.user, call.namespace)
    if missing := not_held(held, granted):
        who = f"user {quote(call.user.name)} (groups={_listed(call.user.groups)})"
        why = f"{who} is attempting to grant RBAC permissions not currently held:\n{_describe(missing)}"
        unresolved = f"; resolution errors: [{' '.join(problems)}]" if problems else ""
        raise errors.forbidden(call.resource, call.name, why + unresolved)


def _describe(missing: list[Attributes]) -> str:
    """A line for each resource with all its verbs, and one for each verb on a URL."""
    verbs: dict[Attributes, dict[str, None]] = {}
    for each in missing:
        verbs.setdefault(each if each.path else each._replace(verb=""), {})[each.verb] = None
    return "\n".join(sorted(f"{{{_subject(each)}, Verbs:{_listed(wanted)}}}" for each, wanted in verbs.items()))


def _subject(each: Attributes) -> str:
    if each.path:
        return f"NonResourceURLs:[{quote(each.path)}]"
    named = f", ResourceNames:[{quote(each.name)}]" if each.name else ""
    return f"APIGroups:[{quote(each.group)}], Resources:[{quote(each.full_resource)}]{named}"


def _listed(values: Iterable[str]) -> str:
    return f"[{' '.join(map(quote, values))}]"
