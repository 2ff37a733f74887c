"""SubjectAccessReview, its local and self forms, and SelfSubjectRulesReview."""

from fakeapi.meta import errors, field
from fakeapi.meta.checks import Errors
from fakeapi.meta.identity import User
from fakeapi.meta.objects import Obj, dig, put
from fakeapi.rest.authorizer import Attributes
from fakeapi.rest.interfaces import Call

from ..authentication.review import review_resource

_API_VERSION = "authorization.k8s.io/v1"
_RESOURCE_PARTS = ("verb", "group", "resource", "subresource", "namespace", "name")


def _review_access(call: Call, review: Obj) -> Obj:
    spec, about_self = review["spec"], review["kind"] == "SelfSubjectAccessReview"
    errors.refuse_invalid(call.resource.group, "", "", _validate(call, review, about_self=about_self))
    user = call.user if about_self else User(spec.get("user", ""), tuple(spec.get("groups", ())))
    allowed, reason = call.registry.authorizer.decide(user, _attributes(spec))
    status: Obj = {"allowed": allowed}
    put(status, "reason", reason)
    return review | {"status": status}


def _attributes(spec: Obj) -> Attributes:
    if (wanted := spec.get("resourceAttributes")) is not None:
        return Attributes(*(wanted.get(part, "") for part in _RESOURCE_PARTS))
    wanted = spec["nonResourceAttributes"]
    return Attributes(wanted.get("verb", ""), path=wanted.get("path") or "*")  # only `*` allows an empty path


def _validate(call: Call, review: Obj, *, about_self: bool) -> Errors:
    spec = review["spec"]
    url = spec.get("nonResourceAttributes")
    shown_url = None if url is None else {"Path": url.get("path", ""), "Verb": url.get("verb", "")}
    if url is not None and "resourceAttributes" in spec:
        detail = "cannot be specified in combination with resourceAttributes"
        yield field.invalid("spec.nonResourceAttributes", shown_url, detail)
    if url is None and "resourceAttributes" not in spec:
        detail = "exactly one of nonResourceAttributes or resourceAttributes must be specified"
        yield field.invalid("spec.resourceAttributes", None, detail)
    if not about_self and "user" not in spec and "groups" not in spec:
        yield field.invalid("spec.user", "", "at least one of user or group must be specified")
    for name in ("fieldSelector", "labelSelector"):
        if (selector := dig(spec, "resourceAttributes", name)) is not None:
            yield from _validate_selector(f"spec.resourceAttributes.{name}", selector)
    if review["metadata"].keys() - {"namespace", "managedFields"}:
        detail = "must be empty except for namespace" if call.namespace else "must be empty"
        yield field.invalid("metadata", review["metadata"], detail)
    if call.namespace:
        namespace = dig(spec, "resourceAttributes", "namespace", default="")
        if "resourceAttributes" in spec and namespace != call.namespace:
            yield field.invalid("spec.resourceAttributes.namespace", namespace, "must match metadata.namespace")
        if url is not None:
            yield field.invalid("spec.nonResourceAttributes", shown_url, "disallowed on this kind of request")


def _validate_selector(path: str, selector: Obj) -> Errors:
    if not selector:
        yield field.required(
            f"{path}.requirements", f"when {path} is specified, requirements or rawSelector is required"
        )
    elif "rawSelector" in selector and "requirements" in selector:
        yield field.invalid(
            f"{path}.rawSelector", selector["rawSelector"], "may not specified at the same time as requirements"
        )


def _review_rules(call: Call, review: Obj) -> Obj:
    if not (namespace := review["spec"].get("namespace")):
        raise errors.bad_request("no namespace on request")
    rules, problems = call.registry.authorizer.rules_for(call.user, namespace)
    status: Obj = {
        "resourceRules": [rule for rule in rules if "resources" in rule],
        "nonResourceRules": [rule for rule in rules if "nonResourceURLs" in rule],
        "incomplete": False,
    }
    put(status, "evaluationError", problems and field.summary(problems))
    return review | {"metadata": {}, "spec": {}, "status": status}


SUBJECT_ACCESS_REVIEWS = review_resource(_API_VERSION, "SubjectAccessReview", _review_access)
SELF_SUBJECT_ACCESS_REVIEWS = review_resource(_API_VERSION, "SelfSubjectAccessReview", _review_access)
LOCAL_SUBJECT_ACCESS_REVIEWS = review_resource(
    _API_VERSION, "LocalSubjectAccessReview", _review_access, namespaced=True
)
SELF_SUBJECT_RULES_REVIEWS = review_resource(_API_VERSION, "SelfSubjectRulesReview", _review_rules)
