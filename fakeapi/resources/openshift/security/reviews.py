"""The reviews behind `oc adm policy scc-review` and `scc-subject-review`: which constraint would admit a pod."""

from collections.abc import Iterator, Sequence

from fakeapi.meta import errors, names
from fakeapi.meta.checks import follows
from fakeapi.meta.identity import User, account_user
from fakeapi.meta.objects import Obj, name_of, picked
from fakeapi.resources.authentication.review import review_resource
from fakeapi.resources.core.namespace import NAMESPACES
from fakeapi.resources.core.podspec.defaults import default_template
from fakeapi.resources.core.podspec.validation import validate_spec
from fakeapi.resources.core.serviceaccount import SERVICE_ACCOUNTS
from fakeapi.rest.interfaces import Call
from fakeapi.store import indexes

from .constraints import SECURITY_CONTEXT_CONSTRAINTS

API_VERSION = SECURITY_CONTEXT_CONSTRAINTS.api_version


def _pod_spec(call: Call, review: Obj) -> Obj:
    template = review["spec"]["template"]
    default_template(template)
    problems = list(validate_spec("spec.template.spec", template["spec"]))
    for index, name in enumerate(review["spec"].get("serviceAccountNames", ())):
        problems += follows(names.dns_subdomain, f"spec.serviceAccountNames[{index}]", name)
    errors.refuse_invalid("", call.resource.kind, "", problems)
    spec: Obj = template["spec"]
    return spec


def _verdicts(call: Call, spec: Obj, users: Sequence[User]) -> Iterator[Obj]:
    """Yields a status for each constraint that any of the users may use. With no users, all constraints count."""
    from .enforcement import matching

    registry = call.registry
    if (namespace := registry.find(NAMESPACES, ("", call.namespace))) is None:
        raise errors.not_found(NAMESPACES, call.namespace)
    usable = [
        scc
        for scc in registry.table(SECURITY_CONTEXT_CONSTRAINTS).lookup(indexes.everything, None)
        if not users or any(matching.may_use(registry.authorizer, user, scc, call.namespace) for user in users)
    ]
    try:
        providers = matching.providers(usable, namespace)
    except ValueError as error:
        raise errors.failure(str(error)) from None
    for provider in providers:
        if (pod := matching.fitted(provider, {"metadata": {}, "spec": spec})) is None:
            yield {"reason": "CantAssignSecurityContextConstraintProvider"}
        else:
            scc = provider.scc
            allowed = {
                "allowedBy": picked(scc, "kind", "apiVersion")
                | picked(scc["metadata"], "name", "uid", "resourceVersion")
            }
            yield (
                allowed | {"template": {"metadata": {}, "spec": pod["spec"]}}
                if "serviceAccountName" in spec
                else allowed
            )


def _first_allowed(call: Call, draft: Obj, user: User | None) -> Obj:
    spec, status = _pod_spec(call, draft), draft["status"]
    users = [] if user is None else [user]
    if "serviceAccountName" in spec:
        users.append(account_user(call.namespace, spec["serviceAccountName"]))
    for verdict in _verdicts(call, spec, users):
        status |= verdict
        if "allowedBy" in verdict:
            break
    return draft


def _for_subject(call: Call, draft: Obj) -> Obj:
    name, groups = draft["spec"].get("user", ""), tuple(draft["spec"].get("groups", ()))
    return _first_allowed(call, draft, User(name, groups) if name or groups else None)


def _for_accounts(call: Call, draft: Obj) -> Obj:
    spec, allowed = _pod_spec(call, draft), []
    for name in draft["spec"].get("serviceAccountNames") or [spec.get("serviceAccountName", "default")]:
        if (account := call.registry.find(SERVICE_ACCOUNTS, (call.namespace, name))) is None:
            raise errors.bad_request(f'unable to retrieve ServiceAccount {name}: serviceaccount "{name}" not found')
        verdicts = _verdicts(call, spec, [account_user(call.namespace, name_of(account))])
        allowed += [verdict | {"name": name} for verdict in verdicts if "allowedBy" in verdict]
    return draft | {"status": {"allowedServiceAccounts": allowed or None}}


ACCOUNT_REVIEWS = review_resource(API_VERSION, "PodSecurityPolicyReview", _for_accounts, namespaced=True)
SUBJECT_REVIEWS = review_resource(API_VERSION, "PodSecurityPolicySubjectReview", _for_subject, namespaced=True)
SELF_SUBJECT_REVIEWS = review_resource(
    API_VERSION,
    "PodSecurityPolicySelfSubjectReview",
    lambda call, draft: _first_allowed(call, draft, call.user),
    namespaced=True,
)
