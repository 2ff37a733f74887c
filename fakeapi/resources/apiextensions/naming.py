"""Decides the status of a definition: which of its names it gets, and whether it is established."""

from collections.abc import Collection, Hashable, Iterable

from fakeapi.meta import conditions, field
from fakeapi.meta.objects import Obj, annotations_of, put

from .validation import APPROVAL, approval, ca_bundle_problem, is_protected

_ACCEPTED = "the initial names have been accepted"


def by_group(crd: Obj) -> Collection[Hashable]:
    return (crd["spec"]["group"],)


def with_condition(status: Obj, kind: str, holds: bool, reason: str, message: str, now: str) -> Obj:
    condition = {"type": kind, "status": str(holds), "reason": reason, "message": message}
    return status | {"conditions": conditions.replaced(status["conditions"], condition, now)}


def named(crd: Obj, group: Iterable[Obj], now: str) -> Obj:
    """The status once it has the names that no other definition of its group holds."""
    status: Obj = crd["status"]
    if crd["spec"]["names"] == status["acceptedNames"] and conditions.is_true(crd, "NamesAccepted"):
        return status
    others = [each["status"]["acceptedNames"] for each in group if each["metadata"]["name"] != crd["metadata"]["name"]]
    accepted, conflict = _share_out(crd["spec"]["names"], status["acceptedNames"], others)
    reason, message = conflict or ("NoConflicts", "no conflicts found")
    status = with_condition(status | {"acceptedNames": accepted}, "NamesAccepted", not conflict, reason, message, now)
    if conflict is None and not conditions.is_true(crd, "Established"):
        return with_condition(status, "Established", False, "Installing", _ACCEPTED, now)
    if conditions.of(crd, "Established") is None:
        return with_condition(status, "Established", False, "NotAccepted", "not all names are accepted", now)
    return status


def _share_out(wanted: Obj, held: Obj, others: list[Obj]) -> tuple[Obj, tuple[str, str] | None]:
    """The names that it holds afterwards, and the reason and message of the last conflict."""
    resources = {
        name for each in others for name in (each["plural"], each.get("singular"), *each.get("shortNames", ()))
    }
    kinds = {name for each in others for name in (each["kind"], each.get("listKind"))}
    accepted, conflict = dict(held), None
    for part in ("plural", "singular", "shortNames", "kind", "listKind"):
        asked = wanted.get(part, []) if part == "shortNames" else [wanted[part]]
        if taken := [name for name in asked if name in (kinds if part in ("kind", "listKind") else resources)]:
            message = field.summary(f"{field.quote(name)} is already in use" for name in taken)
            conflict = f"{part[0].upper()}{part[1:]}Conflict", message
        else:
            put(accepted, part, wanted.get(part))
    put(accepted, "categories", wanted.get("categories"))
    return accepted, conflict


def established(crd: Obj, now: str) -> Obj:
    status: Obj = crd["status"]
    if conditions.is_true(crd, "Established") or not conditions.is_true(crd, "NamesAccepted"):
        return status
    if ca_bundle_problem(crd):
        message = "The conversion webhook CABundle is invalid"
        return with_condition(status, "Established", False, "InvalidCABundle", message, now)
    return with_condition(status, "Established", True, "InitialNamesAccepted", _ACCEPTED, now)


def approved(crd: Obj, now: str) -> Obj:
    """The status with the verdict on the annotation that a group of the Kubernetes project needs."""
    status: Obj = crd["status"]
    if not is_protected(crd["spec"]["group"]):
        return status
    verdict, text = approval(crd), annotations_of(crd).get(APPROVAL, "")
    message = f"approved in {text}" if verdict == "Approved" else f"not approved: {field.quote(text)}"
    kind = "KubernetesAPIApprovalPolicyConformant"
    return with_condition(status, kind, verdict == "Approved", f"{verdict}Annotation", message, now)
