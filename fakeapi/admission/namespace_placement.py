"""A namespace's annotations give its pods a node selector and tolerations, and limit those that they bring.

Upstream: plugin/pkg/admission/podnodeselector and podtolerationrestriction.
"""

from collections.abc import Mapping

import orjson

from fakeapi.helpers import pod_state
from fakeapi.meta import checks, errors
from fakeapi.meta.objects import NOTHING, Obj, annotations_of, put
from fakeapi.resources.core.namespace import NAMESPACES
from fakeapi.rest.interfaces import Admission, Call
from fakeapi.schema import types
from fakeapi.schema.decode import decode
from fakeapi.schema.scalars import DecodeError

NODE_SELECTOR = "scheduler.alpha.kubernetes.io/node-selector"
_MEMORY_PRESSURE = {"key": "node.kubernetes.io/memory-pressure", "operator": "Exists", "effect": "NoSchedule"}


def namespace_annotations(call: Call) -> Mapping[str, str]:
    namespace = call.registry.find(NAMESPACES, ("", call.namespace))
    return NOTHING if namespace is None else annotations_of(namespace)


def add_node_selector(call: Call, pod: Obj, text: str, whose: str) -> dict[str, str]:
    """Merges a selector such as `a=b,c=d` into the pod's, and returns it. `whose` names its source."""
    pairs = [[part.strip() for part in term.split("=")] for term in text.split(",") if text.strip()]
    wanted = {pair[0]: pair[-1] for pair in pairs}
    if any(len(pair) != 2 for pair in pairs) or any(checks.labels("", wanted)):
        raise errors.failure(f"invalid selector: {text}")
    own = pod["spec"].get("nodeSelector", {})
    if any(own.get(key, value) != value for key, value in wanted.items()):
        why = f"pod node label selector conflicts with its {whose} node label selector"
        raise errors.forbidden(call.resource, call.name, why)
    put(pod["spec"], "nodeSelector", wanted | own)
    return wanted


class PodNodeSelector(Admission):
    resources = ("pods",)
    operations = ("CREATE",)

    async def mutate(self, call: Call, draft: Obj | None, old: Obj | None) -> None:
        assert draft is not None
        add_node_selector(call, draft, namespace_annotations(call).get(NODE_SELECTOR, ""), "namespace")


def _tolerations(call: Call, annotation: str) -> list[Obj]:
    if not (text := namespace_annotations(call).get(f"scheduler.alpha.kubernetes.io/{annotation}")):
        return []
    try:
        return list(decode(types.named("[]io.k8s.api.core.v1.Toleration"), orjson.loads(text)) or ())
    except (ValueError, DecodeError) as error:
        raise errors.failure(
            f"the annotation {annotation} of the namespace {call.namespace} is invalid: {error}"
        ) from None


def _includes(wide: Obj, narrow: Obj) -> bool:
    """Whether the first toleration tolerates all that the second does."""
    exists = wide.get("operator") == "Exists"
    seconds = wide.get("tolerationSeconds") if wide.get("effect") == "NoExecute" else None
    return (
        (wide.get("key") == narrow.get("key") or ("key" not in wide and exists))
        and wide.get("effect") in (None, narrow.get("effect"))
        and (seconds is None or narrow.get("tolerationSeconds", seconds + 1) <= seconds)
        and (exists or (narrow.get("operator") != "Exists" and wide.get("value") == narrow.get("value")))
    )


class PodTolerationRestriction(Admission):
    resources = ("pods",)

    async def mutate(self, call: Call, draft: Obj | None, old: Obj | None) -> None:
        assert draft is not None
        more = _tolerations(call, "defaultTolerations") if old is None else []
        if pod_state.qos_class(draft["spec"]) != "BestEffort":
            more.append(dict(_MEMORY_PRESSURE))
        own = list(draft["spec"].get("tolerations", ()))
        for toleration in more:
            if not any(_includes(each, toleration) for each in own):
                own.append(toleration)
        put(draft["spec"], "tolerations", own)

    async def validate(self, call: Call, new: Obj | None, old: Obj | None) -> None:
        assert new is not None
        allowed = _tolerations(call, "tolerationsWhitelist")
        for toleration in new["spec"].get("tolerations", ()) if allowed else ():
            if not any(_includes(each, toleration) for each in allowed):
                merged = "pod tolerations (possibly merged with namespace default tolerations)"
                raise errors.failure(f"{merged} conflict with its namespace whitelist")
