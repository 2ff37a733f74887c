"""What an object of each kind takes, by the names that a quota's `hard` may use.

Upstream: pkg/quota/v1/evaluator/core.
"""

import math
from functools import lru_cache

from fakeapi.helpers.pod_state import is_finished, is_pod_level_resource
from fakeapi.meta import conditions, times
from fakeapi.meta.objects import NOTHING, Obj, annotations_of, dig

from ..core.podspec.resources import is_extended, is_native
from . import scopes
from .resource_list import ONE, ZERO, Amount, ResourceList, added, amounts, larger, of_container, of_pod

_COMPUTE = ("cpu", "memory", "ephemeral-storage")
_PER_CLASS = ".storageclass.storage.k8s.io/"
_UNCOUNTED = ("events", "events.events.k8s.io", "bindings", "localsubjectaccessreviews.authorization.k8s.io")
_OLDER_NAMES = {
    **{name: name for name in ("configmaps", "replicationcontrollers", "resourcequotas", "secrets")},
    **{name: name for name in ("pods", "services", "persistentvolumeclaims")},
    "imagestreams.image.openshift.io": "openshift.io/imagestreams",
}


class Evaluator:
    """Counts the objects of one resource, such as `deployments.apps`."""

    def __init__(self, resource: str) -> None:
        self._count = f"count/{resource}"
        self._one = {self._count: ONE, _OLDER_NAMES.get(resource, self._count): ONE}

    def measures(self, name: str) -> bool:
        return name in self._one

    def usage(self, obj: Obj, now: float) -> ResourceList:
        return self._one

    def expires(self, obj: Obj) -> float:
        """When its usage drops though it does not change, which is mostly never."""
        return math.inf

    def in_scope(self, term: Obj, obj: Obj) -> bool:
        return False

    def charges_update(self, subresource: str, new: Obj, old: Obj) -> bool:
        return False

    def unspecified(self, names: list[str], obj: Obj) -> dict[str, list[str]]:
        """Those of the limited names that the object must give a figure for and does not, and where."""
        return {}


class PodMeter(Evaluator):
    _NAMES = frozenset(f"{prefix}{name}" for prefix in ("", "requests.", "limits.") for name in _COMPUTE)

    def measures(self, name: str) -> bool:
        if name in self._one or name in self._NAMES or name.startswith(("hugepages-", "requests.hugepages-")):
            return True
        return name.startswith("requests.") and not is_native(name)

    def usage(self, obj: Obj, now: float) -> ResourceList:
        if is_finished(obj) or now >= self.expires(obj):
            return {self._count: ONE}
        usage, overhead = dict(self._one), amounts(obj["spec"].get("overhead", NOTHING))
        for name, request in added(_held(obj, "requests"), overhead).items():
            if name in _COMPUTE or name.startswith("hugepages-"):
                usage[name] = usage[f"requests.{name}"] = request
            elif is_extended(name):
                usage[f"requests.{name}"] = request
        for name, limit in _held(obj, "limits").items():
            if name in _COMPUTE:
                usage[f"limits.{name}"] = limit.plus(overhead.get(name, ZERO)) if limit.millis else limit
        return usage

    def expires(self, obj: Obj) -> float:
        """A pod that is stuck in deletion, as on a lost node, is let off a further grace period after it was due."""
        meta = obj["metadata"]
        if "deletionTimestamp" not in meta:
            return math.inf
        return times.parse(meta["deletionTimestamp"]) + int(meta.get("deletionGracePeriodSeconds", 0))

    def in_scope(self, term: Obj, obj: Obj) -> bool:
        return scopes.covers_pod(term, obj)

    def charges_update(self, subresource: str, new: Obj, old: Obj) -> bool:
        if subresource:
            return subresource == "resize"
        return ("activeDeadlineSeconds" in new["spec"]) != ("activeDeadlineSeconds" in old["spec"])

    def unspecified(self, names: list[str], obj: Obj) -> dict[str, list[str]]:
        spec, missing = obj["spec"], {}
        if any(is_pod_level_resource(name) for part in ("requests", "limits") for name in of_container(spec, part)):
            return {}
        containers = (*spec["containers"], *spec.get("initContainers", ()))
        for name in names:
            section, _, what = name.rpartition(".")
            if name in self._NAMES and what != "ephemeral-storage":
                silent = [it["name"] for it in containers if what not in it["resources"].get(section or "requests", ())]
                if silent:
                    missing[name] = sorted(silent)
        return missing


def _held(pod: Obj, section: str) -> ResourceList:
    """During a resize, a container holds the larger of what it has and what it asks for, unless that is infeasible."""
    spec, status, held = pod["spec"], pod["status"], {}
    statuses = (*status.get("containerStatuses", ()), *status.get("initContainerStatuses", ()))
    if reported := {each["name"]: each for each in statuses if each.get("resources")}:
        infeasible = (conditions.of(pod, "PodResizePending") or NOTHING).get("reason") == "Infeasible"
        for container in (*spec["containers"], *spec.get("initContainers", ())):
            if state := reported.get(container["name"]):
                has = of_container(state, section)
                if section == "requests":
                    has = larger(has, amounts(state.get("allocatedResources", NOTHING)))
                held[container["name"]] = has if infeasible else larger(of_container(container, section), has)
    return of_pod(spec, section, held)


class ServiceMeter(Evaluator):
    def measures(self, name: str) -> bool:
        return name in self._one or name in ("services.nodeports", "services.loadbalancers")

    def usage(self, obj: Obj, now: float) -> ResourceList:
        spec, ports = obj["spec"], obj["spec"].get("ports", ())
        if spec["type"] == "NodePort":
            return self._one | {"services.nodeports": Amount(1000 * len(ports))}
        if spec["type"] != "LoadBalancer":
            return self._one
        taken = sum(spec.get("allocateLoadBalancerNodePorts", True) or "nodePort" in port for port in ports)
        return self._one | {"services.nodeports": Amount(1000 * taken), "services.loadbalancers": ONE}

    def charges_update(self, subresource: str, new: Obj, old: Obj) -> bool:
        return not subresource


class ClaimMeter(Evaluator):
    _NAMES = ("persistentvolumeclaims", "requests.storage")

    def measures(self, name: str) -> bool:
        return name in self._one or name.rpartition(_PER_CLASS)[2] in self._NAMES

    def usage(self, obj: Obj, now: float) -> ResourceList:
        usage, spec = dict(self._one), obj["spec"]
        sizes = larger(of_container(spec, "requests"), amounts(dig(obj, "status", "allocatedResources", default={})))
        if size := sizes.get("storage"):
            usage["requests.storage"] = size._replace(millis=-(-size.millis // 1000) * 1000)  # whole bytes
        if name := annotations_of(obj).get("volume.beta.kubernetes.io/storage-class", spec.get("storageClassName")):
            usage |= {f"{name}{_PER_CLASS}{each}": usage[each] for each in self._NAMES if each in usage}
        return usage

    def in_scope(self, term: Obj, obj: Obj) -> bool:
        return scopes.covers_claim(term, obj)

    def charges_update(self, subresource: str, new: Obj, old: Obj) -> bool:
        return subresource in ("", "status")


@lru_cache(maxsize=1024)
def evaluator_of(resource: str) -> Evaluator | None:
    """None for what no quota counts."""
    special = {"pods": PodMeter, "services": ServiceMeter, "persistentvolumeclaims": ClaimMeter}
    return None if resource in _UNCOUNTED else special.get(resource, Evaluator)(resource)
