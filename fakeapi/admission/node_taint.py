"""Taints a new node as not ready. Upstream: plugin/pkg/admission/nodetaint."""

from fakeapi.meta.objects import Obj
from fakeapi.rest.interfaces import Admission, Call

_NOT_READY = {"key": "node.kubernetes.io/not-ready", "effect": "NoSchedule"}


class TaintNodesByCondition(Admission):
    resources, operations = ("nodes",), ("CREATE",)

    async def mutate(self, call: Call, draft: Obj | None, old: Obj | None) -> None:
        assert draft is not None
        taints = draft["spec"].setdefault("taints", [])
        if not any(_NOT_READY.items() <= taint.items() for taint in taints):
            taints.append(dict(_NOT_READY))
