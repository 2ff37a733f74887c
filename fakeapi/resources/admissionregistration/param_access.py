"""Whoever points an admission policy at parameters must be allowed to read them, since its messages could show them.

Upstream: authz.go in pkg/registry/admissionregistration/validatingadmissionpolicy and its binding.
"""

from fakeapi.meta.identity import User
from fakeapi.meta.objects import Obj, dig
from fakeapi.rest.authorizer import Attributes
from fakeapi.rest.strategy import WriteContext


def denied_for_policy(policy: Obj, call: WriteContext) -> str:
    """Returns why the user may not write the policy, or nothing."""
    kind = policy["spec"]["paramKind"]
    if _allowed(call, kind, Attributes("get", namespace="*", name="*")):
        return ""
    about = f"the referenced paramKind (kind={kind['kind']}, apiVersion={kind['apiVersion']})"
    return f'user {_shown(call.user)} must have "get" permission on all objects of {about}'


def denied_for_binding(binding: Obj, call: WriteContext) -> str:
    """Returns why the user may not write the binding, or nothing."""
    name, ref = binding["spec"]["policyName"], binding["spec"]["paramRef"]
    policies = next(each for each in call.registry.resources if each.kind == "ValidatingAdmissionPolicy")
    policy = call.registry.find(policies, ("", name))
    kind, verb = dig(policy, "spec", "paramKind"), "get" if "name" in ref else "list"
    if _allowed(call, kind, Attributes(verb, namespace=ref.get("namespace", ""), name=ref.get("name", ""))):
        return ""
    lacks = f'user {_shown(call.user)} does not have "{verb}" permission'
    if policy is None:
        unknown = f"get policy {name}"
    elif kind and _plural(call, kind) == "*":
        unknown = f"resolve paramKind &{{{kind['apiVersion']} {kind['kind']}}}"
    else:
        return f"{lacks} on the object referenced by paramRef"
    everything = "for all groups, versions and resources"
    return f"unable to {unknown} to determine minimum required permissions and {lacks} {everything}"


def _plural(call: WriteContext, kind: Obj) -> str:
    wanted = kind["apiVersion"], kind["kind"]
    return next((each.plural for each in call.registry.resources if (each.api_version, each.kind) == wanted), "*")


def _allowed(call: WriteContext, kind: Obj | None, attributes: Attributes) -> bool:
    group, plural = (kind["apiVersion"].rpartition("/")[0], _plural(call, kind)) if kind else ("*", "*")
    return call.registry.authorizer.decide(call.user, attributes._replace(group=group, resource=plural)).allowed


def _shown(user: User) -> str:
    extra = " ".join(f"{key}:[{' '.join(values)}]" for key, values in sorted(user.extra.items()))
    return f"&{{{user.name} {user.uid} [{' '.join(user.groups)}] map[{extra}]}}"
