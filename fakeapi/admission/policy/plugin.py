"""Finds the policies, bindings and parameters that concern a write, and acts on what their validations say."""

from fakeapi.meta import errors, selectors
from fakeapi.meta.objects import Obj, dig, labels_of, name_of, picked
from fakeapi.resources.admissionregistration import expressions
from fakeapi.resources.admissionregistration.policies import (
    VALIDATING_ADMISSION_POLICIES,
    VALIDATING_ADMISSION_POLICY_BINDINGS,
)
from fakeapi.resources.core.namespace import NAMESPACES
from fakeapi.rest.interfaces import Admission, Call, Resource
from fakeapi.store import indexes

from .. import matching
from ..attributes import Attributes
from ..request import request_for

_EXEMPT_GROUPS = ("authentication.k8s.io", "authorization.k8s.io", "fakeapi.test")
"""Reviews change nothing, and the simulation can always be steered."""
_CODES = {"Forbidden": 403, "RequestEntityTooLarge": 413}
_NAMESPACE_METADATA = """name generateName uid resourceVersion generation creationTimestamp deletionTimestamp
deletionGracePeriodSeconds labels annotations finalizers""".split()  # noqa: SIM905


class _Misconfigured(Exception):
    """A binding's parameters cannot be found. The policy's `failurePolicy` decides what follows."""


class ValidatingAdmissionPolicy(Admission):
    operations = ("CREATE", "UPDATE", "DELETE", "CONNECT")
    configured_by = VALIDATING_ADMISSION_POLICY_BINDINGS

    async def validate(self, call: Call, new: Obj | None, old: Obj | None) -> None:
        """Every binding gets its say, so that all warnings are sent. The first denial, by name, is the answer."""
        bindings = call.registry.table(VALIDATING_ADMISSION_POLICY_BINDINGS).rows
        if _is_exempt(call.resource):
            return
        attributes, denials = Attributes(call, new, old), []
        for _, row in sorted(bindings.items()):
            policy = call.registry.find(VALIDATING_ADMISSION_POLICIES, ("", row.obj["spec"]["policyName"]))
            if policy and (resource := _matched(policy["spec"]["matchConstraints"], attributes)):
                denials += await _denials(policy, row.obj, resource, attributes)
        if denials:
            message, reason = denials[0]
            name = call.name or dig(new, "metadata", "generateName") or "Unknown"
            refusal = errors.forbidden(call.resource, name, message)
            about = errors.details(name, call.resource.group, call.resource.plural) | {"causes": [{"message": message}]}
            raise errors.ApiError(_CODES.get(reason, 422), reason, refusal.message, about)


def _is_exempt(resource: Resource) -> bool:
    """A policy cannot keep itself, or another, from being mended."""
    return resource.group in _EXEMPT_GROUPS or resource in (
        VALIDATING_ADMISSION_POLICIES,
        VALIDATING_ADMISSION_POLICY_BINDINGS,
    )


def _matched(criteria: Obj, attributes: Attributes) -> Resource | None:
    """A binding without `resourceRules` matches whatever its policy does."""
    if "resourceRules" in criteria:
        found = matching.matched_resource(criteria, criteria["resourceRules"], attributes)
    else:
        found = attributes.call.resource if matching.selects(criteria, attributes) else None
    is_excluded = found and matching.covered_resource(criteria, criteria.get("excludeResourceRules", ()), attributes)
    return None if is_excluded else found


async def _denials(policy: Obj, binding: Obj, resource: Resource, attributes: Attributes) -> list[tuple[str, str]]:
    """Returns the message and the reason of each denial, and sends the warnings."""
    from .. import activation
    from . import validator

    call, spec, bound = attributes.call, policy["spec"], binding["spec"]
    subject = f"ValidatingAdmissionPolicy '{name_of(policy)}'"
    fails, kind = spec["failurePolicy"] == "Fail", spec.get("paramKind")
    source = kind and call.registry.resources.of_kind(kind["apiVersion"], kind["kind"])
    if kind and not source:
        group, _, version = kind["apiVersion"].rpartition("/")
        why = f"failed to find resource referenced by paramKind: '{group}/{version}, Kind={kind['kind']}'"
        return [(f"{subject} denied request: failed to configure policy: {why}", "Invalid")] if fails else []
    if "matchResources" in bound and not _matched(bound["matchResources"], attributes):
        return []
    subject += f" with binding '{name_of(binding)}'"
    request = await request_for(attributes, resource)
    try:
        params = await _params(call, source, bound.get("paramRef"), request.get("namespace", ""))
    except _Misconfigured as error:
        return [(f"{subject} denied request: failed to configure binding: {error}", "Invalid")] if fails else []
    compiled, scope, denials = expressions.of_policy(spec), activation.variables_of(call, request), []
    for warning in compiled.unenforced(name_of(policy)):
        call.warn(warning)
    for param in params:
        for failure in validator.failures(spec, compiled, scope | {"params": param}, _namespace(call)):
            if failure.always_denies or "Deny" in bound["validationActions"]:
                denials.append((f"{subject} denied request: {failure.message}", failure.reason))
            elif "Warn" in bound["validationActions"] and failure.message.isprintable():
                call.warn(f"Validation failed for {subject}: {failure.message}")
    return denials


def _namespace(call: Call) -> Obj | None:
    if (found := call.registry.find(NAMESPACES, ("", call.namespace))) is None:
        return None
    return picked(found, "spec", "status") | {"metadata": picked(found["metadata"], *_NAMESPACE_METADATA)}


async def _params(call: Call, source: Resource | None, ref: Obj | None, namespace: str) -> list[Obj | None]:
    """The policy is run once for each of these."""
    if source is None or ref is None:
        return [None]
    if not source.namespaced and "namespace" in ref:
        raise _Misconfigured("paramRef.namespace must not be provided for a cluster-scoped `paramKind`")
    namespace = ref.get("namespace", namespace) if source.namespaced else ""
    if source.namespaced and not namespace:
        raise _Misconfigured("cannot use namespaced paramRef in policy binding that matches cluster-scoped resources")
    table = call.registry.table(source)
    if "name" in ref:
        found = [obj] if (obj := table.find((namespace, ref["name"]))) else []
    else:
        selector = selectors.of_label_selector(ref["selector"])
        found = [obj for obj in table.lookup(indexes.by_namespace, namespace) if selector.matches(labels_of(obj))]
    if not found and ref.get("parameterNotFoundAction") == "Deny":
        raise _Misconfigured("no params found for policy binding with `Deny` parameterNotFoundAction")
    return [*(await source.conversion.outward(call.inner(resource=source), found) if source.conversion else found)]
