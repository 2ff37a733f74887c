"""What the server adds to a new pod, and what only a new pod is checked for."""

from fakeapi.helpers.pod_state import qos_class
from fakeapi.meta import field
from fakeapi.meta.checks import Errors
from fakeapi.meta.objects import NOTHING, Obj, annotations_of, dig, labels_of

from ..podspec.placement import pod_terms
from ..podspec.security import APPARMOR_PREFIX, SECCOMP_POD, SECCOMP_PREFIX, profile_of_annotation
from ..podspec.walk import all_containers, containers_at


def initial_status(spec: Obj, now: str) -> Obj:
    status: Obj = {"phase": "Pending", "qosClass": qos_class(spec)}
    if "schedulingGates" in spec:
        condition = {"type": "PodScheduled", "status": "False", "lastProbeTime": None, "lastTransitionTime": now}
        why = {"reason": "SchedulingGated", "message": "Scheduling is blocked due to non-empty scheduling gates"}
        status["conditions"] = [condition | why]
    return status


def merge_label_keys(draft: Obj) -> None:
    """`matchLabelKeys` and `mismatchLabelKeys` become terms of the selector, with the pod's own values."""
    spec, labels = draft["spec"], labels_of(draft)
    terms = [term for _, term in pod_terms(spec)] if "affinity" in spec else []
    for term in (*terms, *spec.get("topologySpreadConstraints", ())):
        for name, operator in (("matchLabelKeys", "In"), ("mismatchLabelKeys", "NotIn")):
            for key in term.get(name, ()):
                if key in labels and "labelSelector" in term:
                    requirement = {"key": key, "operator": operator, "values": [labels[key]]}
                    term["labelSelector"].setdefault("matchExpressions", []).append(requirement)


def copy_apparmor_annotations(draft: Obj) -> None:
    """The older annotations set the field that replaced them."""
    spec, annotations = draft["spec"], annotations_of(draft)
    for container in all_containers(spec) if annotations and dig(spec, "os", "name") != "windows" else ():
        profile = profile_of_annotation(annotations.get(APPARMOR_PREFIX + container["name"], ""))
        if profile and profile != spec["securityContext"].get("appArmorProfile"):
            container.setdefault("securityContext", {}).setdefault("appArmorProfile", profile)


def validate_new(pod: Obj) -> Errors:
    spec = pod["spec"]
    if "ephemeralContainers" in spec:
        yield field.forbidden("spec.ephemeralContainers", "cannot be set on create")
    if "nodeName" in spec and "schedulingGates" in spec:
        yield field.forbidden("spec.nodeName", "cannot be set until all schedulingGates have been cleared")
    if annotations := annotations_of(pod):
        holders = list(containers_at("spec", spec))
        for at, holder in (("spec", spec), *holders):
            key = SECCOMP_POD if holder is spec else SECCOMP_PREFIX + holder["name"]
            yield from _validate_agreement(at, holder, "seccomp", annotations.get(key))
        for at, holder in holders:
            yield from _validate_agreement(at, holder, "appArmor", annotations.get(APPARMOR_PREFIX + holder["name"]))


def _validate_agreement(path: str, holder: Obj, kind: str, annotation: str | None) -> Errors:
    profile = holder.get("securityContext", NOTHING).get(f"{kind}Profile")
    if annotation is None or profile is None:
        return
    meant = profile_of_annotation("runtime/default" if annotation == "docker/default" else annotation) or {}
    at = f"{path}.securityContext.{kind}Profile"
    if meant.get("type") != profile["type"]:
        yield field.forbidden(f"{at}.type", f"{kind.lower()} type in annotation and field must match")
    elif meant != profile:
        yield field.forbidden(f"{at}.localhostProfile", f"{kind.lower()} profile in annotation and field must match")
