"""Requests, limits and resource claims, of a container and of a whole pod."""

from collections.abc import Callable, Sequence

from fakeapi.helpers.pod_state import is_pod_level_resource
from fakeapi.meta import checks, field, names, quantity
from fakeapi.meta.checks import Errors
from fakeapi.meta.field import FieldError
from fakeapi.meta.objects import NOTHING, Obj

from .defaults import total_quantities
from .rules import as_struct, chosen

_COMPUTE = ("cpu", "memory", "ephemeral-storage")
_COUNTED = (
    *("pods", "resourcequotas", "services", "replicationcontrollers", "secrets", "configmaps"),
    *("persistentvolumeclaims", "services.nodeports", "services.loadbalancers"),
)
_QUOTA = (
    *(f"{part}.{name}" for part in ("limits", "requests") for name in _COMPUTE),
    *("storage", "requests.storage", *_COUNTED),
)
NameCheck = Callable[[str, str], Errors]


def is_native(name: str) -> bool:
    return "/" not in name or "kubernetes.io/" in name


def is_extended(name: str) -> bool:
    return not (is_native(name) or name.startswith("requests.") or names.qualified_name(f"requests.{name}"))


def validate_any_name(path: str, name: str) -> Errors:
    if problems := checks.follows(names.qualified_name, path, name):
        yield from problems
    elif (
        "/" not in name and name not in _COMPUTE + _QUOTA and not name.startswith(("hugepages-", "requests.hugepages-"))
    ):
        yield field.invalid(path, name, "must be a standard resource type or fully qualified")


def validate_container_name(path: str, name: str) -> Errors:
    yield from validate_any_name(path, name)
    if "/" not in name and name not in _COMPUTE and not name.startswith("hugepages-"):
        yield field.invalid(path, name, "must be a standard resource for containers")
    elif not is_native(name) and not is_extended(name):
        yield field.invalid(path, name, "doesn't follow extended resource name standard")


def _validate_pod_name(path: str, name: str) -> Errors:
    if problems := list(validate_any_name(path, name)):
        yield from problems
    elif not is_pod_level_resource(name):
        yield field.unsupported(path, name, ("cpu", "hugepages-", "memory"))


def validate_requirements(
    path: str, resources: Obj, spec: Obj, check_name: NameCheck = validate_container_name
) -> Errors:
    limits, requests = resources.get("limits", NOTHING), resources.get("requests", NOTHING)
    for section, amounts in (("limits", limits), ("requests", requests)):
        for name, amount in amounts.items():
            if name not in ("cpu", "memory") or amount[0] == "-":
                yield from _validate_amount(f"{path}.{section}[{name}]", name, amount, check_name)
            if section == "requests":
                yield from _validate_request(path, name, amount, limits.get(name))
    named = [*limits, *requests]
    if "cpu" not in named and "memory" not in named and any(name.startswith("hugepages-") for name in named):
        yield field.forbidden(path, "HugePages require cpu or memory")
    if "claims" in resources:
        yield from _validate_claim_uses(f"{path}.claims", resources["claims"], spec)


def _validate_amount(path: str, name: str, amount: str, check_name: NameCheck) -> Errors:
    yield from check_name(path, name)
    if amount[0] == "-":
        yield field.invalid(path, amount, "must be greater than or equal to 0")
    if (name in _COUNTED or is_extended(name)) and not quantity.is_whole(amount):
        yield field.invalid(path, amount, "must be an integer")
    if name.startswith("hugepages-") and not _is_whole_pages(name.removeprefix("hugepages-"), amount):
        yield field.invalid(path, amount, f"{amount} is not positive integer multiple of {name}")


def _is_whole_pages(page: str, amount: str) -> bool:
    try:
        size = quantity.as_int64(page)
    except ValueError:
        return False
    return size > 0 and quantity.is_whole(page) and quantity.as_int64(amount) % size == 0


def _validate_request(path: str, name: str, amount: str, limit: str | None) -> Sequence[FieldError]:
    overcommits = is_native(name) and not name.startswith("hugepages-")
    if limit is None:
        detail = "Limit must be set for non overcommitable resources"
        return () if overcommits else [field.required(f"{path}.limits", detail)]
    excess = quantity.millis(amount) - quantity.millis(limit)
    if excess == 0 or (overcommits and excess < 0):
        return ()
    relation = "less than or equal" if overcommits else "equal"
    return [field.invalid(f"{path}.requests", amount, f"must be {relation} to {name} limit of {limit}")]


def _validate_claim_uses(path: str, uses: list[Obj], spec: Obj) -> Errors:
    declared = sorted({claim["name"] for claim in spec.get("resourceClaims", ()) if claim["name"]})
    seen: set[str] = set()
    for index, use in enumerate(uses):
        at, name, request = f"{path}[{index}]", use["name"], use.get("request")
        if not name:
            yield field.required(at)
            continue
        if name in seen or (not request and any(key.startswith(f"{name}/") for key in seen)):
            yield field.duplicate(at, name)
        if request and name not in seen:
            yield from checks.follows(names.dns_label, f"{at}.request", request)
            if f"{name}/{request}" in seen:
                yield field.duplicate(at, f"{name}/{request}")
        seen.add(f"{name}/{request}" if request else name)
        if name not in declared:
            missing = field.not_found(at, name)
            listed = f": {', '.join(declared)}" if declared else " which is empty"
            yield missing._replace(
                message=f"{missing.message}: must be one of the names in pod.spec.resourceClaims{listed}"
            )


def validate_claims(path: str, claims: list[Obj]) -> Errors:
    seen: set[str] = set()
    for index, claim in enumerate(claims):
        at, name = f"{path}[{index}]", claim["name"]
        if not name:
            yield field.required(f"{at}.name")
        elif name in seen:
            yield field.duplicate(f"{at}.name", name)
        else:
            yield from checks.follows(names.dns_label, f"{at}.name", name)
            seen.add(name)
        sources = [source for source in ("resourceClaimName", "resourceClaimTemplateName") if source in claim]
        if len(sources) != 1:
            shown = as_struct(claim, name="", resourceClaimName=None, resourceClaimTemplateName=None)
            both = "at most one of `resourceClaimName` or `resourceClaimTemplateName` may be specified"
            neither = "must specify one of: `resourceClaimName`, `resourceClaimTemplateName`"
            yield field.invalid(at, shown, both if sources else neither)
        for source in sources:
            yield from checks.follows(names.dns_subdomain, f"{at}.{source}", claim[source])


def validate_pod_resources(path: str, spec: Obj) -> Errors:
    at, resources = f"{path}.resources", spec["resources"]
    if spec.get("os", NOTHING).get("name") == "windows":
        yield field.forbidden(at, "may not be set for a windows pod")
        return
    if "claims" in resources:
        yield field.forbidden(f"{at}.claims", "claims may not be set for Resources at pod-level")
    yield from validate_requirements(at, resources, spec, _validate_pod_name)
    for section in ("requests", "limits"):
        for name, total in total_quantities(spec, section).items():
            own = resources.get(section, NOTHING).get(name)
            adds_up = section == "requests" or name.startswith("hugepages-")
            if own and adds_up and quantity.millis(own) < quantity.millis(total):
                detail = f"must be greater than or equal to aggregate container {section} of {total}"
                yield field.invalid(f"{at}.{section}[{name}]", own, detail)
    for index, container in enumerate(spec["containers"] or ()):
        for name, amount in container["resources"].get("limits", NOTHING).items():
            own = resources.get("limits", NOTHING).get(name)
            if own and quantity.millis(amount) > quantity.millis(own):
                detail = f"must be less than or equal to pod limits of {own}"
                yield field.invalid(f"{at}.containers[{index}][{name}].limits", amount, detail)


def validate_resize_policy(path: str, policies: list[Obj], pod_restart_policy: str) -> Errors:
    seen: set[str] = set()
    for index, policy in enumerate(policies):
        name, restart = policy["resourceName"], policy["restartPolicy"]
        if name in seen:
            yield field.duplicate(f"{path}[{index}]", name)
        seen.add(name)
        yield from chosen(path, name, ("cpu", "memory"))
        yield from chosen(path, restart, ("NotRequired", "RestartContainer"))
        if pod_restart_policy == "Never" and restart != "NotRequired":
            yield field.invalid(path, restart, "must be 'NotRequired' when `restartPolicy` is 'Never'")
