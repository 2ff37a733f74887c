"""A pod must fit a SecurityContextConstraints that its creator or its service account may use.

Upstream: pkg/securitycontextconstraints/sccadmission in openshift/apiserver-library-go.
"""

from collections.abc import Callable, Iterable
from contextlib import suppress

from fakeapi.meta import errors, field
from fakeapi.meta.errors import ApiError
from fakeapi.meta.field import quote
from fakeapi.meta.identity import AUTHENTICATED, User, account_user
from fakeapi.meta.objects import Obj, annotations_of, copy, name_of, without
from fakeapi.resources.core.namespace import NAMESPACES
from fakeapi.resources.core.pod.pod import PODS
from fakeapi.resources.openshift.security import ranges
from fakeapi.resources.openshift.security.constraints import SECURITY_CONTEXT_CONSTRAINTS
from fakeapi.resources.openshift.security.enforcement import matching
from fakeapi.resources.openshift.security.enforcement.matching import Match
from fakeapi.rest.interfaces import Admission, Call
from fakeapi.store import indexes

from ..errors import forbidden
from ..pod_security import plugin as pod_security

CHOSEN, REQUIRED = "openshift.io/scc", "openshift.io/required-scc"
_SUBJECT_TYPE = "security.openshift.io/validated-scc-subject-type"
_NO_MATCH = "unable to validate against any security context constraint: "
_STANDARD = frozenset(map(name_of, matching.default_constraints())) - {
    *("restricted-v3", "nested-container", "hostmount-anyuid-v2")
}
"""While one of these is missing, no pod is admitted."""


def _with_real_rights(user: User) -> User:
    """Our controllers may write anything, but they use only the constraints that their service accounts may."""
    match user.name.split(":"):
        case ["system", "serviceaccount", namespace, name] if user.controller:
            return account_user(namespace, name)
    return user


def subject_finder(call: Call, pod: Obj) -> Callable[[Obj], str]:
    """Returns a function that tells who may use a constraint for this pod. The pod's account is asked first."""
    subjects = {"user": _with_real_rights(call.user)}
    if name := pod["spec"].get("serviceAccountName"):
        account = account_user(call.namespace, name)
        groups = tuple(group for group in account.groups if group != AUTHENTICATED)
        subjects = {"serviceaccount": account._replace(groups=groups)} | subjects
    authorizer = call.registry.authorizer
    return lambda scc: next(
        (sort for sort, user in subjects.items() if matching.may_use(authorizer, user, scc, call.namespace)), ""
    )


def _namespace(call: Call, pod: Obj) -> Obj | None:
    """Returns the pod's namespace, unless the pod is exempt."""
    namespace = call.registry.find(NAMESPACES, ("", call.namespace))
    is_windows = pod["spec"].get("os", {}).get("name") == "windows"
    if namespace is None or is_windows or ranges.is_exempt(namespace):
        return None
    return namespace if call.registry.settings.controllers else ranges.with_usual_ranges(namespace)


def _essence(pod: Obj) -> tuple[Obj, Obj, Obj]:
    """Returns all of a pod whose change has it checked again."""
    rest = without(pod["metadata"], "annotations", "finalizers", "ownerReferences", "managedFields", "resourceVersion")
    return pod["spec"], without(annotations_of(pod), "k8s.ovn.org/pod-networks"), rest


def _candidates(call: Call, pod: Obj) -> Iterable[Obj]:
    table = call.registry.table(SECURITY_CONTEXT_CONSTRAINTS)
    if missing := sorted(name for name in _STANDARD if ("", name) not in table.rows):
        why = f"{SECURITY_CONTEXT_CONSTRAINTS.name} cache is missing {', '.join(missing)}"
    elif not (required := annotations_of(pod).get(REQUIRED)):
        return table.lookup(indexes.everything, None)
    elif (scc := table.find(("", required))) is not None:
        return [scc]
    else:
        absent = f"securitycontextconstraints.{matching.GROUP} {quote(required)} not found"
        why = f"failed to retrieve the required SCC {quote(required)}: {absent}"
    raise forbidden(call, pod, why)


def _choose(call: Call, pod: Obj, namespace: Obj, accepts: Callable[[Obj], bool], first: str = "") -> Match | list[str]:
    try:
        providers = matching.providers(_candidates(call, pod), namespace, first)
    except ValueError as error:
        raise forbidden(call, pod, str(error)) from None
    return matching.choose(providers, pod, subject_finder(call, pod), accepts)


def admitted(call: Call, pod: Obj, accepts: Callable[[Obj], bool] = lambda result: True) -> Obj:
    """Returns the pod as a constraint admits it, or raises the refusal."""
    if (namespace := _namespace(call, pod)) is None:
        return pod
    if not isinstance(match := _choose(call, pod, namespace, accepts), Match):
        raise forbidden(call, pod, _NO_MATCH + (field.summary(match) if match else "<nil>"))
    annotations = {**annotations_of(match.pod), CHOSEN: match.scc, _SUBJECT_TYPE: match.subject}
    return match.pod | {"metadata": match.pod["metadata"] | {"annotations": annotations}}


class SecurityContextConstraint(Admission):
    resources = ("pods", "pods/ephemeralcontainers", "pods/resize")

    async def mutate(self, call: Call, draft: Obj | None, old: Obj | None) -> None:
        assert draft is not None
        if old is None:
            result = admitted(call, draft)
        elif _namespace(call, draft) is None or _essence(draft) == _essence(old):
            return
        elif annotations_of(draft).get(REQUIRED, "") != annotations_of(old).get(REQUIRED, ""):
            raise forbidden(
                call, draft, f"invalid change of required security context constraint annotation: {REQUIRED}"
            )
        else:
            free = ("ephemeralContainers",) if call.subresource == "ephemeralcontainers" else ()

            def changes_nothing(pod: Obj) -> bool:
                return pod["metadata"] == draft["metadata"] and without(pod["spec"], *free) == without(
                    draft["spec"], *free
                )

            result = admitted(call, draft, changes_nothing)
        draft.update(result)

    async def validate(self, call: Call, new: Obj | None, old: Obj | None) -> None:
        """A webhook may have changed the pod since, and now no constraint may fill anything in."""
        assert new is not None
        if (namespace := _namespace(call, new)) is None or (old is not None and _essence(new) == _essence(old)):
            return
        chosen = annotations_of(new).get(CHOSEN, "")
        if (required := annotations_of(new).get(REQUIRED)) and required != chosen:
            raise forbidden(call, new, f"required scc/{required} does not match the suggested scc/{chosen}")
        if not isinstance(match := _choose(call, new, namespace, new.__eq__, chosen), Match):
            raise forbidden(call, new, f"{_NO_MATCH}[{' '.join(match)}]")


class SCCExecRestrictions(Admission):
    """Only those who could have created a pod may run a command in it."""

    resources = ("pods/exec", "pods/attach")
    operations = ("CONNECT",)

    async def validate(self, call: Call, new: Obj | None, old: Obj | None) -> None:
        if (pod := call.registry.find(PODS, call.key)) is None:
            return
        try:
            admitted(call, pod)
        except ApiError as error:
            why = f"operation is not allowed because the pod's security context exceeds your permissions: {error}"
            raise errors.forbidden(PODS, call.name, f"{call.subresource} {why}") from None


class PodSecurity(pod_security.PodSecurity):
    """Pod Security as OpenShift configures it. Build pods are privileged, so their creator is exempt by name."""

    default_warning = "restricted"

    def is_exempt(self, user: User) -> bool:
        return user.name == "system:serviceaccount:openshift-infra:build-controller"


class TemplateSecurity(pod_security.TemplateSecurity):
    """Warns of a workload's pods as they will be once their service account's constraint has filled them in."""

    default_warning = "restricted"

    def as_pod(self, call: Call, template: Obj) -> Obj:
        pod = copy(template)
        account = account_user(call.namespace, pod["spec"].setdefault("serviceAccountName", "default"))
        with suppress(ApiError):
            return admitted(call._replace(user=account), pod)
        return template
