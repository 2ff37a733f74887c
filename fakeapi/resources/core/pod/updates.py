"""What may change in the spec of a pod that exists: through the pod, `ephemeralcontainers` and `resize`."""

from fakeapi.helpers.pod_state import is_sidecar, qos_class
from fakeapi.meta import field
from fakeapi.meta.checks import Errors
from fakeapi.meta.field import FieldError
from fakeapi.meta.objects import NOTHING, Obj, annotations_of, dig, put, without

from ..podspec.containers import validate_image_spelling
from ..podspec.placement import REQUIRED
from ..podspec.rules import MAX_INT32, as_struct, between, diff
from ..podspec.security import APPARMOR_PREFIX
from ..podspec.validation import MIRROR

SECTIONS = ("containers", "initContainers")
_ONLY = (
    "pod updates may not change fields other than `spec.containers[*].image`,`spec.initContainers[*].image`,"
    "`spec.activeDeadlineSeconds`,`spec.tolerations` (only additions to existing tolerations),"
    "`spec.terminationGracePeriodSeconds` (allow it to be set to 1 if it was previously negative)"
)


def validate_annotation_changes(new: Obj, old: Obj) -> Errors:
    now, before = annotations_of(new), annotations_of(old)
    for key in {**before, **now}:
        if (key == MIRROR or key.startswith(APPARMOR_PREFIX)) and now.get(key) != before.get(key):
            what = "mirror pod annotation" if key == MIRROR else "AppArmor annotations"
            change = "remove or update" if key in before else "add"
            yield field.forbidden(f"metadata.annotations[{key}]", f"may not {change} {what}")


def validate_spec_changes(spec: Obj, old: Obj) -> Errors:
    for section in SECTIONS:
        containers = spec.get(section) or ()
        if len(containers) != len(old.get(section, ())):
            yield field.forbidden(f"spec.{section}", "pod updates may not add or remove containers")
            return
        for index, container in enumerate(containers):
            yield from validate_image_spelling(f"spec.{section}[{index}]", container)
    if problems := list(_validate_deadline(spec.get("activeDeadlineSeconds"), old.get("activeDeadlineSeconds"))):
        yield from problems
        if "activeDeadlineSeconds" in spec:
            return
    kept = [without(toleration, "tolerationSeconds") for toleration in spec.get("tolerations", ())]
    if any(without(toleration, "tolerationSeconds") not in kept for toleration in old.get("tolerations", ())):
        yield field.forbidden(
            "spec.tolerations", "existing toleration can not be modified except its tolerationSeconds"
        )
    for name, index in {gate["name"]: at for at, gate in enumerate(spec.get("schedulingGates", ()))}.items():
        if {"name": name} not in old.get("schedulingGates", ()):
            detail = f"only deletion is allowed, but found new scheduling gate '{name}'"
            yield field.forbidden(f"spec.schedulingGates[{index}].name", detail)
    gated = "schedulingGates" in old
    if gated:
        yield from _validate_narrowing(spec, old)
    fixed, before = _fixed_part(spec, gated=gated), _fixed_part(old, gated=gated)
    if fixed != before and _without_empty_lists(fixed) != _without_empty_lists(before):
        yield field.forbidden("spec", f"{_ONLY}\n{diff(before, fixed)}")


def _without_empty_lists(value: object) -> object:
    """A draft keeps some for validation to refuse, but they are no change."""
    if isinstance(value, dict):
        return {name: _without_empty_lists(part) for name, part in value.items() if part != []}
    return list(map(_without_empty_lists, value)) if isinstance(value, list) else value


def _validate_deadline(new: int | None, old: int | None) -> Errors:
    path = "spec.activeDeadlineSeconds"
    if new is None:
        if old is not None:
            yield field.invalid(path, None, "must not update from a positive integer to nil value")
    elif problems := between(path, new, 0, MAX_INT32):
        yield from problems
    elif old is not None and new > old:
        yield field.invalid(path, new, "must be less than or equal to previous value")


def _validate_narrowing(spec: Obj, old: Obj) -> Errors:
    """While a pod is gated, the choice of its nodes may be narrowed."""
    if not old.get("nodeSelector", {}).items() <= spec.get("nodeSelector", {}).items():
        detail = "only additions to spec.nodeSelector are allowed (no mutations or deletions)"
        yield field.invalid("spec.nodeSelector", spec.get("nodeSelector"), detail)
    steps = ("affinity", "nodeAffinity", REQUIRED, "nodeSelectorTerms")
    path, terms, before = ".".join(("spec", *steps)), dig(spec, *steps, default=[]), dig(old, *steps, default=[])
    if before and len(terms) != len(before):
        detail = "no additions/deletions to non-empty NodeSelectorTerms list are allowed"
        yield field.invalid(path, [_shown_term(term) for term in terms] or None, detail)
        return
    for index, earlier in enumerate(before):
        if (not earlier and terms[index]) or any(
            terms[index].get(name, [])[: len(had)] != had for name, had in earlier.items()
        ):
            detail = "only additions are allowed (no mutations or deletions)"
            yield field.invalid(f"{path}[{index}]", _shown_term(terms[index]), detail)


def _shown_term(term: Obj) -> Obj:
    def shown(name: str) -> list[Obj] | None:
        return [as_struct(each, key="", operator="", values=None) for each in term.get(name, ())] or None

    return {"MatchExpressions": shown("matchExpressions"), "MatchFields": shown("matchFields")}


def _fixed_part(spec: Obj, *, gated: bool) -> Obj:
    fixed = without(spec, "activeDeadlineSeconds", "tolerations", "schedulingGates")
    for section in SECTIONS:
        put(fixed, section, [without(container, "image") for container in spec.get(section, ())])
    if gated:
        fixed.pop("nodeSelector", None)
        put(fixed, "affinity", without(spec.get("affinity", {}), "nodeAffinity"))
    return fixed


def validate_ephemeral_changes(new: Obj, old: Obj) -> Errors:
    if MIRROR in annotations_of(old):
        yield field.forbidden("[]", "static pods do not support ephemeral containers")
        return
    present = {container["name"]: container for container in new["spec"].get("ephemeralContainers", ())}
    for container in old["spec"].get("ephemeralContainers", ()):
        subject = f"existing ephemeral containers {field.quote(container['name'])}"
        if (now := present.get(container["name"])) is None:
            yield field.forbidden("spec.ephemeralContainers", f"{subject} may not be removed\n")
        elif now != container:
            yield field.forbidden("spec.ephemeralContainers", f"{subject} may not be changed\n{diff(container, now)}")


def resized(sent: Obj, old: Obj) -> Obj:
    """The old spec with the sent sizes. Containers that do not line up stay as sent, for validation to refuse."""
    spec = dict(old)
    for section in SECTIONS:
        containers, before = sent.get(section) or [], old.get(section, [])
        if [each["name"] for each in containers] == [each["name"] for each in before]:
            containers = [
                without(earlier, "resizePolicy")
                | {name: now[name] for name in ("resources", "resizePolicy") if name in now}
                for now, earlier in zip(containers, before, strict=True)
            ]
        if containers or section in spec:
            spec[section] = containers
    return spec


def refuse_any_resize(old: Obj) -> list[FieldError]:
    """Some pods cannot be resized at all, and then nothing else is reported."""
    kinds = {
        "static pods": MIRROR in annotations_of(old),
        "pods with pod-level resources": old["spec"].get("resources"),
        "windows pods": dig(old, "spec", "os", "name") == "windows",
    }
    return [field.forbidden("[]", f"{kind} cannot be resized") for kind, applies in kinds.items() if applies][:1]


def validate_resize(new: Obj, old: Obj) -> Errors:
    spec, before = new["spec"], old["spec"]
    if qos_class(spec) != old["status"].get("qosClass"):
        yield field.invalid(
            "spec", old["status"].get("qosClass"), "Pod QOS Class may not change as a result of resizing"
        )
    running = [status for status in old["status"].get("containerStatuses", ()) if "running" in status["state"]]
    if running and "resources" not in running[0]:
        yield field.forbidden("spec", "Pod running on node without support for resize")
    for section in SECTIONS:
        yield from _validate_sizes(section, spec.get(section, []), before.get(section, []))


def _validate_sizes(section: str, containers: list[Obj], before: list[Obj]) -> Errors:
    if len(containers) != len(before):
        yield field.forbidden(f"spec.{section}", f"{section} may not be added or removed on resize")
        return
    for index, (now, earlier) in enumerate(zip(containers, before, strict=True)):
        at = f"spec.{section}[{index}]"
        if now["name"] != earlier["name"]:
            yield field.forbidden(f"{at}.name", f"{section} may not be renamed or reordered on resize")
            continue
        if section == "initContainers" and not is_sidecar(now) and now["resources"] != earlier["resources"]:
            yield field.forbidden("spec", "resources for non-sidecar init containers are immutable")
            continue
        for part in ("requests", "limits"):
            if earlier["resources"].get(part, NOTHING).keys() - now["resources"].get(part, NOTHING).keys():
                yield field.forbidden(f"{at}.resources.{part}", f"resource {part} cannot be removed")
        if _unresizable(now["resources"]) != _unresizable(earlier["resources"]):
            yield field.forbidden("spec", "only cpu and memory resources are mutable")


def _unresizable(resources: Obj) -> list[object]:
    return [
        resources.get("claims"),
        *(without(resources.get(part, {}), "cpu", "memory") for part in ("requests", "limits")),
    ]
