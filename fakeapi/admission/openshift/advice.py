"""Where SecurityContextConstraints are not enforced, tells the user when that makes a difference."""

from fakeapi.meta.identity import account_user
from fakeapi.meta.objects import Obj, annotations_of, dig, name_of
from fakeapi.resources.core.namespace import NAMESPACES
from fakeapi.resources.openshift.project.project import DESCRIPTION, DISPLAY_NAME, REQUESTER
from fakeapi.resources.openshift.security import ranges
from fakeapi.resources.openshift.security.constraints import SECURITY_CONTEXT_CONSTRAINTS
from fakeapi.rest.interfaces import Admission, Call
from fakeapi.store import indexes

from ..pod_templates import WITH_CONFIGS, template_of

_PROFILE = "the profile openshift (--profile openshift)"


class ConstraintAdvice(Admission):
    resources = ("pods", *WITH_CONFIGS, SECURITY_CONTEXT_CONSTRAINTS.name)

    async def validate(self, call: Call, new: Obj | None, old: Obj | None) -> None:
        assert new is not None
        if call.response is None:
            return
        if call.resource is SECURITY_CONTEXT_CONSTRAINTS:
            call.warn(f"fakeapi stores SecurityContextConstraints but does not enforce them without {_PROFILE}")
            return
        namespace = call.registry.find(NAMESPACES, ("", call.namespace))
        if namespace is None or annotations_of(namespace).keys().isdisjoint((REQUESTER, DISPLAY_NAME, DESCRIPTION)):
            return
        pod, is_pod = template_of(call, new), call.resource.name == "pods"
        if pod is None or (old is not None and (is_pod or template_of(call, old) == pod)):
            return
        if not is_pod:  # a controller creates the pods, so the requester's rights do not count
            call = call._replace(user=account_user(call.namespace, pod["spec"].get("serviceAccountName", "default")))
        if not ranges.is_exempt(namespace) and (fault := _first_fault(call, pod, namespace)):
            call.warn(f"fakeapi admits a pod that OpenShift would refuse, as would {_PROFILE}: {fault}")


def _first_fault(call: Call, pod: Obj, namespace: Obj) -> str:
    """Returns nothing if a default constraint or one of the user's would admit the pod."""
    from fakeapi.resources.openshift.security.enforcement import matching

    from .constraints import subject_finder

    if dig(pod, "spec", "os", "name") == "windows":
        return ""
    stored = call.registry.table(SECURITY_CONTEXT_CONSTRAINTS).lookup(indexes.everything, None)
    constraints = {name_of(scc): scc for scc in (*matching.default_constraints(), *stored)}
    try:
        providers = matching.providers(constraints.values(), ranges.with_usual_ranges(namespace))
    except ValueError as error:
        return str(error)
    granted = subject_finder(call, pod)
    found = matching.choose(
        providers, pod, lambda scc: "user" if name_of(scc) in matching.FOR_EVERYONE else granted(scc), lambda pod: True
    )
    return "" if isinstance(found, matching.Match) else next(entry for entry in found if "not usable by" not in entry)
