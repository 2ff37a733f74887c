"""A pod's priority comes from its PriorityClass. Upstream: plugin/pkg/admission/priority."""

from collections.abc import Collection, Hashable

from fakeapi.meta.objects import Obj, name_of
from fakeapi.resources.scheduling.priorityclass import PRIORITY_CLASSES
from fakeapi.rest.interfaces import Admission, Call

from .errors import forbidden

_WITHOUT_CLASS: Obj = {"value": 0, "preemptionPolicy": "PreemptLowerPriority"}


def _by_default(priority_class: Obj) -> Collection[Hashable]:
    return ("globalDefault" in priority_class,)


def _default_class(call: Call) -> Obj | None:
    defaults = call.registry.table(PRIORITY_CLASSES).lookup(_by_default, True)
    return min(defaults, key=lambda each: each["value"]) if defaults else None


class PodPriority(Admission):
    resources = ("pods",)

    async def mutate(self, call: Call, draft: Obj | None, old: Obj | None) -> None:
        assert draft is not None
        spec = draft["spec"]
        if old is not None:
            for name in ("priority", "preemptionPolicy"):
                if name in old["spec"]:
                    spec.setdefault(name, old["spec"][name])
            return
        if wanted := spec.get("priorityClassName"):
            if (chosen := call.registry.find(PRIORITY_CLASSES, ("", wanted))) is None:
                raise forbidden(call, draft, f"no PriorityClass with name {wanted} was found")
        elif chosen := _default_class(call):
            spec["priorityClassName"] = name_of(chosen)
        chosen = chosen or _WITHOUT_CLASS
        for name, value, label in (
            ("priority", chosen["value"], "integer value of priority"),
            ("preemptionPolicy", chosen["preemptionPolicy"], "string value of PreemptionPolicy"),
        ):
            if spec.setdefault(name, value) != value:
                computed = f"priority admission controller computed {value} from the given PriorityClass name"
                raise forbidden(call, draft, f"the {label} ({spec[name]}) must not be provided in pod spec; {computed}")


class OneDefaultClass(Admission):
    resources = (PRIORITY_CLASSES.name,)

    async def validate(self, call: Call, new: Obj | None, old: Obj | None) -> None:
        assert new is not None
        if "globalDefault" in new and (present := _default_class(call)) and (not old or name_of(present) != call.name):
            why = f"PriorityClass {name_of(present)} is already marked as default. Only one default can exist"
            raise forbidden(call, new, why)
