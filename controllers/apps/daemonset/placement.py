"""Which nodes a DaemonSet runs on, and how its pods are sent there."""

from enum import Enum, auto

from fakeapi.helpers import node_affinity
from fakeapi.meta.objects import Obj, merged, name_of
from fakeapi.resources.apps.daemonset import template_generation
from fakeapi.runtime.pod_control import pod_from_template

from ..history import REVISION_HASH

GENERATION = "pod-template-generation"
_ENDURED = {
    "not-ready": "NoExecute",
    "unreachable": "NoExecute",
    "disk-pressure": "NoSchedule",
    "memory-pressure": "NoSchedule",
    "pid-pressure": "NoSchedule",
    "unschedulable": "NoSchedule",
}
_ENDURED_ON_HOST_NETWORK = _ENDURED | {"network-unavailable": "NoSchedule"}


class Fit(Enum):
    WANTED = auto()
    TOLERATED = auto()
    """A pod that is there may stay, but none is made."""
    UNFIT = auto()
    GONE = auto()
    """There is no such node."""


def daemon_spec(owner: Obj) -> Obj:
    """The template's spec with the tolerations of every daemon. They replace any of the same that have a time limit."""
    spec: Obj = owner["spec"]["template"]["spec"]
    tolerations = list(spec.get("tolerations", ()))
    for name, effect in (_ENDURED_ON_HOST_NETWORK if spec.get("hostNetwork") else _ENDURED).items():
        added = {"key": f"node.kubernetes.io/{name}", "operator": "Exists", "effect": effect}
        tolerations = [added if added.items() <= each.items() else each for each in tolerations]
        if added not in tolerations:
            tolerations.append(added)
    return spec | {"tolerations": tolerations}


def fit(spec: Obj, node: Obj | None) -> Fit:
    """Whether there is room is the scheduler's business."""
    if node is None:
        return Fit.GONE
    effects = {taint["effect"] for taint in node["spec"].get("taints", ()) if not node_affinity.tolerates(spec, taint)}
    elsewhere = spec.get("nodeName", name_of(node)) != name_of(node)
    if elsewhere or "NoExecute" in effects or not node_affinity.matches_node(spec, node):
        return Fit.UNFIT
    return Fit.TOLERATED if "NoSchedule" in effects else Fit.WANTED


def pod_for(owner: Obj, digest: str, node: str) -> Obj:
    """Its required node affinity names the node, in the place of the template's."""
    term = {"matchFields": [{"key": "metadata.name", "operator": "In", "values": [node]}]}
    affinity = {"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": [term]}}}
    labels = {REVISION_HASH: digest, GENERATION: str(template_generation(owner))}
    template = owner["spec"]["template"] | {"spec": daemon_spec(owner)}
    return pod_from_template(owner, merged(template, {"metadata": {"labels": labels}, "spec": {"affinity": affinity}}))


def node_of(pod: Obj) -> str:
    """The node that it is on or is meant for. Empty if there is none."""
    if node := pod["spec"].get("nodeName"):
        return str(node)
    for term in node_affinity.required_node_terms(pod["spec"]):
        for each in term.get("matchFields", ()):
            if each["operator"] == "In":
                return str(each["values"][0])
    return ""
