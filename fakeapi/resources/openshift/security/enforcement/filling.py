"""Fills in the parts of a pod's security context that the pod leaves unset and a constraint has a value for.

Upstream: the Create methods of the provider in pkg/securitycontextconstraints/sccmatching.
"""

from typing import Any

from fakeapi.meta.objects import NOTHING, Obj, annotations_of, put
from fakeapi.resources.core.podspec.walk import CONTAINER_LISTS

from . import seccomp
from .provider import Provider


def effective(pod: Obj, container: Obj, name: str) -> Any:
    """Returns a container's own setting, or else the pod's."""
    return container.get("securityContext", NOTHING).get(name, pod["spec"].get("securityContext", NOTHING).get(name))


def filled(provider: Provider, pod: Obj) -> Obj:
    """Returns a new pod, which shares all that is unchanged."""
    context, annotations = dict(pod["spec"].get("securityContext", NOTHING)), dict(annotations_of(pod))
    if provider.supplemental_groups:
        context.setdefault("supplementalGroups", [provider.supplemental_groups[0].first])
    if provider.fs_groups:
        context.setdefault("fsGroup", provider.fs_groups[0].first)
    if provider.selinux is not None:
        context.setdefault("seLinuxOptions", dict(provider.selinux))
    if "seccompProfile" in context:
        profile = seccomp.as_name(context["seccompProfile"])
    else:
        profile = next((each for each in provider.scc.get("seccompProfiles", ()) if each != "*"), "")
    if profile := annotations.get(seccomp.OF_POD) or profile:
        annotations[seccomp.OF_POD] = profile
        put(context, "seccompProfile", seccomp.as_field(profile))
    result = pod | {"metadata": dict(pod["metadata"]), "spec": pod["spec"] | {"securityContext": context}}
    put(result["metadata"], "annotations", annotations)
    for section in CONTAINER_LISTS:
        if containers := pod["spec"].get(section):
            result["spec"][section] = [_filled_container(provider, result, each) for each in containers]
    return result


def _filled_container(provider: Provider, pod: Obj, container: Obj) -> Obj:
    scc, context = provider.scc, dict(container.get("securityContext", NOTHING))
    if (uid := effective(pod, container, "runAsUser")) is None and provider.uids is not None:
        uid = context["runAsUser"] = provider.uids.first
    is_non_root = scc["runAsUser"]["type"] == "MustRunAsNonRoot" if uid is None else uid > 0
    if is_non_root and effective(pod, container, "runAsNonRoot") is None:
        context["runAsNonRoot"] = True
    own = context.get("capabilities", NOTHING)
    add, drop = set(own.get("add", ())), set(own.get("drop", ()))
    more = {
        "add": add | set(scc["defaultAddCapabilities"] or ()) - drop,
        "drop": drop | set(scc["requiredDropCapabilities"] or ()),
    }
    if more != {"add": add, "drop": drop}:
        context["capabilities"] = {name: sorted(members) for name, members in more.items() if members}
    if scc["readOnlyRootFilesystem"]:
        context.setdefault("readOnlyRootFilesystem", True)
    if (profile := annotations_of(pod).get(seccomp.OF_CONTAINER + container["name"])) is not None:
        put(context, "seccompProfile", seccomp.as_field(profile))
    if "defaultAllowPrivilegeEscalation" in scc and not (context.get("privileged") or "CAP_SYS_ADMIN" in more["add"]):
        context.setdefault("allowPrivilegeEscalation", scc["defaultAllowPrivilegeEscalation"])
    if scc.get("allowPrivilegeEscalation") is False:
        context.setdefault("allowPrivilegeEscalation", False)
    return container | {"securityContext": context} if context or "securityContext" in container else container
