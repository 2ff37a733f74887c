"""A pod takes its overhead, and where it may run, from its RuntimeClass.

Upstream: plugin/pkg/admission/runtimeclass.
"""

import math
from collections.abc import Mapping

from fakeapi.meta import errors, names, quantity
from fakeapi.meta.field import quote
from fakeapi.meta.objects import Obj, copy, dig, put
from fakeapi.resources.node.runtimeclass import RUNTIME_CLASSES
from fakeapi.rest.draft import as_sent
from fakeapi.rest.interfaces import Admission, Call

from .errors import forbidden

_OTHER_OVERHEAD = "pod rejected: Pod's Overhead doesn't match RuntimeClass's defined Overhead"


def _class_of(call: Call, pod: Obj) -> Obj:
    """Empty for a pod that names none."""
    if (name := pod["spec"].get("runtimeClassName")) is None:
        return {}
    if not name:
        raise errors.failure("resource name may not be empty")
    if problems := names.path_segment(name):
        raise errors.failure(f"invalid resource name {quote(name)}: [{' '.join(problems)}]")
    if (found := call.registry.find(RUNTIME_CLASSES, ("", name))) is None:
        raise forbidden(call, pod, f"pod rejected: RuntimeClass {quote(name)} not found")
    return found


def _has_overhead_of(spec: Obj, runtime_class: Obj) -> bool:
    def amounts(listed: Mapping[str, str]) -> Obj:
        return {name: quantity.parse(amount) for name, amount in listed.items()}

    return amounts(spec.get("overhead", {})) == amounts(runtime_class["overhead"].get("podFixed", {}))


def _covers(wide: Obj, narrow: Obj) -> bool:
    """Whether one toleration makes another needless."""
    exists, seconds = wide.get("operator") == "Exists", wide.get("tolerationSeconds")
    if wide == narrow:
        return True
    if wide.get("key") != narrow.get("key") and ("key" in wide or not exists):
        return False
    if "effect" in wide and wide["effect"] != narrow.get("effect"):
        return False
    is_timed = wide.get("effect") == "NoExecute" and seconds is not None
    if is_timed and narrow.get("tolerationSeconds", math.inf) > seconds:
        return False
    equal = wide.get("operator", "Equal") == narrow.get("operator") == "Equal"
    return exists or (equal and wide.get("value") == narrow.get("value"))


def _without_needless(tolerations: list[Obj]) -> list[Obj]:
    kept: list[Obj] = []
    for index, each in enumerate(tolerations):
        rivals = kept + [later for later in tolerations[index + 1 :] if later != each]
        if not any(_covers(rival, each) for rival in rivals):
            kept.append(each)
    return kept


class PodRuntimeClass(Admission):
    resources = ("pods",)
    operations = ("CREATE",)

    async def mutate(self, call: Call, draft: Obj | None, old: Obj | None) -> None:
        assert draft is not None
        spec, runtime_class = draft["spec"], _class_of(call, draft)
        if "overhead" in runtime_class:
            if "overhead" in spec and not _has_overhead_of(spec, runtime_class):
                raise forbidden(call, draft, _OTHER_OVERHEAD)
            put(spec, "overhead", copy(dig(runtime_class, "overhead", "podFixed")))
        if (scheduling := runtime_class.get("scheduling")) is None:
            return
        for key, value in scheduling.get("nodeSelector", {}).items():
            if (own := spec.setdefault("nodeSelector", {}).setdefault(key, value)) != value:
                theirs = f"runtimeClass.scheduling.nodeSelector[{key}] = {value}"
                raise forbidden(call, draft, f"conflict: {theirs}; pod.spec.nodeSelector[{key}] = {own}")
        tolerations = spec.get("tolerations", []) + copy(scheduling.get("tolerations", []))
        put(spec, "tolerations", _without_needless(tolerations))

    async def validate(self, call: Call, new: Obj | None, old: Obj | None) -> None:
        assert new is not None
        if "overhead" in (runtime_class := _class_of(call, new)):
            if not _has_overhead_of(new["spec"], runtime_class):
                raise forbidden(call, new, _OTHER_OVERHEAD)
        elif "overhead" in new["spec"] or dig(as_sent(new), "spec", "overhead") == {}:
            why = "pod rejected: Pod Overhead set without corresponding RuntimeClass defined Overhead"
            raise forbidden(call, new, why)
