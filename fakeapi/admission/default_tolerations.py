"""A pod stays five minutes on a node that is not ready or unreachable, unless it says otherwise.

Upstream: plugin/pkg/admission/defaulttolerationseconds.
"""

from fakeapi.meta.objects import Obj
from fakeapi.rest.interfaces import Admission, Call

_TAINTS = ("node.kubernetes.io/not-ready", "node.kubernetes.io/unreachable")


class DefaultTolerationSeconds(Admission):
    resources = ("pods",)

    async def mutate(self, call: Call, draft: Obj | None, old: Obj | None) -> None:
        assert draft is not None
        tolerations = draft["spec"].setdefault("tolerations", [])
        covered = {each.get("key") for each in tolerations if each.get("effect", "NoExecute") == "NoExecute"}
        for key in _TAINTS:
            if key not in covered and None not in covered:
                tolerations.append({"key": key, "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300})
