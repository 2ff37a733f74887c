"""OpenShift's own access reviews, behind `oc policy who-can`, `oc login` and `oc status`. RBAC answers them."""

from fakeapi.meta import errors, field
from fakeapi.meta.checks import Errors
from fakeapi.meta.identity import User
from fakeapi.meta.objects import Obj, put
from fakeapi.resources.authentication.review import review_resource
from fakeapi.rest.authorizer import Attributes
from fakeapi.rest.interfaces import Call

GROUP = "authorization.openshift.io"

API_VERSION = f"{GROUP}/v1"


def _validate(action: Obj) -> Errors:
    if not action["verb"]:
        yield field.required("verb")
    if not action["isNonResourceURL"] and not action["resource"]:
        yield field.required("resource")


def _attributes(call: Call, action: Obj) -> Attributes:
    """What a review asks about."""
    errors.refuse_invalid(GROUP, call.resource.kind, "", _validate(action))
    if call.namespace and action["namespace"] not in ("", call.namespace):
        mismatch = field.invalid("namespace", action["namespace"], f"namespace must be: {call.namespace}")
        raise errors.bad_request(str(mismatch))
    if action["isNonResourceURL"]:
        return Attributes(verb=action["verb"], path=action["path"])
    resource, _, subresource = action["resource"].partition("/")
    return Attributes(
        verb=action["verb"],
        group=action["resourceAPIGroup"],
        resource=resource,
        subresource=subresource,
        namespace=call.namespace or action["namespace"],
        name=action["resourceName"],
    )


def _subject(call: Call, review: Obj) -> User:
    """Whom a review is about. If it names nobody, that is the caller."""
    if review.get("scopes"):
        raise errors.not_simulated("OAuth scopes")
    name, groups = review.get("user", ""), review.get("groups") or ()
    return User(name, tuple(groups)) if name or groups else call.user


def _response(kind: str, attributes: Attributes) -> Obj:
    response: Obj = {"kind": kind, "apiVersion": API_VERSION}
    put(response, "namespace", attributes.namespace)
    return response


def _summary(problems: list[str]) -> str:
    return field.summary(problems) if problems else ""


def _may(call: Call, draft: Obj) -> Obj:
    if (subject := _subject(call, draft)) is not call.user:
        # The request was let in as if it were about the caller.
        asking = Attributes(verb="create", group=GROUP, resource=call.resource.plural, namespace=call.namespace)
        call.registry.authorizer.require(call.user, asking)
    attributes = _attributes(call, draft)
    decision = call.registry.authorizer.decide(subject, attributes)
    response = _response("SubjectAccessReviewResponse", attributes) | {"allowed": decision.allowed}
    put(response, "reason", decision.reason)
    return response


def _who_may(call: Call, draft: Obj) -> Obj:
    attributes = _attributes(call, draft)
    users, groups, missing = call.registry.authorizer.who_can(attributes)
    found = {"users": users, "groups": groups, "evalutionError": _summary(missing)}  # the API's own spelling
    return _response("ResourceAccessReviewResponse", attributes) | found


def _rules(call: Call, draft: Obj) -> Obj:
    rules, missing = call.registry.authorizer.rules_for(_subject(call, draft["spec"]), call.namespace)
    status = {"rules": [{"resources": None} | rule for rule in rules]}
    put(status, "evaluationError", _summary(missing))
    return draft | {"status": status}


SUBJECT_ACCESS_REVIEWS = review_resource(API_VERSION, "SubjectAccessReview", _may)
LOCAL_SUBJECT_ACCESS_REVIEWS = review_resource(API_VERSION, "LocalSubjectAccessReview", _may, namespaced=True)
RESOURCE_ACCESS_REVIEWS = review_resource(API_VERSION, "ResourceAccessReview", _who_may)
LOCAL_RESOURCE_ACCESS_REVIEWS = review_resource(API_VERSION, "LocalResourceAccessReview", _who_may, namespaced=True)
SELF_SUBJECT_RULES_REVIEWS = review_resource(API_VERSION, "SelfSubjectRulesReview", _rules, namespaced=True)
SUBJECT_RULES_REVIEWS = review_resource(API_VERSION, "SubjectRulesReview", _rules, namespaced=True)
