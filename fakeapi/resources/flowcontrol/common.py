"""What FlowSchema and PriorityLevelConfiguration share. fakeapi neither queues nor rejects a request for its load."""

from fakeapi.meta import field
from fakeapi.meta.checks import Errors
from fakeapi.meta.objects import Obj

from ..unenforced import InertStrategy

API_VERSION = "flowcontrol.apiserver.k8s.io/v1"


class FlowControlStrategy(InertStrategy):
    counts_generations = True
    status_unowned = ("metadata",)
    status_keeps = ("labels", "annotations", "finalizers", "ownerReferences")

    def validate_status(self, new: Obj, old: Obj) -> Errors:
        seen = set()
        for index, condition in enumerate(new["status"].get("conditions", ())):
            at, kind = f"status.conditions[{index}].type", condition.get("type", "")
            if kind in seen:
                yield field.duplicate(at, kind)
            if not kind:
                yield field.required(at)
            seen.add(kind)


def mandatory(kind: str, name: str, spec: Obj) -> Obj:
    """One of the objects that every cluster has, in stored form."""
    metadata = {"name": name, "generation": 1, "annotations": {"apf.kubernetes.io/autoupdate-spec": "true"}}
    return {"kind": kind, "apiVersion": API_VERSION, "metadata": metadata, "spec": spec, "status": {}}
