"""ResourceClaim and ResourceClaimTemplate. Upstream: pkg/registry/resource/resourceclaim."""

from collections.abc import Iterable, Iterator
from itertools import chain

from fakeapi.meta import checks, errors, field, names
from fakeapi.meta.checks import Errors
from fakeapi.meta.objects import Obj, dig, is_terminating, labels_of
from fakeapi.registry import metadata
from fakeapi.rest.columns import AGE, NAME, Column
from fakeapi.rest.draft import as_sent
from fakeapi.rest.interfaces import STATUS, Resource
from fakeapi.rest.strategy import Strategy, WriteContext

from ..core.namespace import NAMESPACES
from ..core.podspec.defaults import keep_empty_metadata
from . import claim_status, selectors
from .devices import API_VERSION, drop, validate_attribute_name, validate_config, validate_each, validate_references

_ONE_FORM = "exactly one of `exactly` or `firstAvailable` is required"
_ADMIN_LABEL = "resource.kubernetes.io/admin-access"
_NO_ADMIN = f"admin access to devices requires the `{_ADMIN_LABEL}: true` label on the containing namespace"


def _wishes(devices: Obj) -> Iterator[Obj]:
    """Every part of the requests that names a class."""
    for request in devices["requests"] or ():
        yield from [request["exactly"]] if "exactly" in request else ()
        yield from request.get("firstAvailable", ())


class ClaimStrategy(Strategy):
    returns_deleted = True
    status_keeps = ("labels", "annotations", "finalizers", "ownerReferences")
    devices_path = "spec.devices"

    def devices(self, obj: Obj) -> Obj:
        for step in self.devices_path.split("."):
            obj = obj[step]
        return obj

    def default(self, draft: Obj) -> None:
        for wish in _wishes(self.devices(draft)):
            if wish.setdefault("allocationMode", "ExactCount") == "ExactCount":
                wish.setdefault("count", 1)
            for toleration in wish.get("tolerations", ()):
                toleration.setdefault("operator", "Equal")

    def prepare_create(self, draft: Obj, call: WriteContext) -> None:
        self.prepare_update(draft, draft, call)
        wishes = [request.get("exactly", {}) for request in self.devices(draft)["requests"] or ()]
        others = chain(metadata.validate_create(draft["metadata"], self, namespaced=True), self.validate(draft))
        _check_admin_access(call, "spec.devices.requests", wishes, others)

    def prepare_update(self, draft: Obj, old: Obj, call: WriteContext) -> None:
        drop(_wishes(self.devices(draft)), "capacity")
        self.devices(draft)["requests"] = self.devices(draft)["requests"] or None

    def prepare_status(self, draft: Obj, old: Obj, call: WriteContext) -> None:
        allocation = draft["status"].get("allocation", {})
        drop([allocation], "allocationTimestamp")
        results = dig(allocation, "devices", "results", default=())
        drop(results, "bindingConditions", "bindingFailureConditions", "shareID", "consumedCapacity")
        drop(draft["status"].get("devices", ()), "shareID")
        if not any(
            each.get("adminAccess") for each in dig(old, "status", "allocation", "devices", "results", default=())
        ):
            _check_admin_access(call, "status.allocation.devices.results", results, self.validate_status(draft, old))

    def warnings(self, new: Obj, old: Obj | None) -> Iterable[str]:
        return [warning for wish in _wishes(self.devices(new)) for warning in selectors.warnings(wish)]

    def validate(self, obj: Obj) -> Errors:
        path, devices = self.devices_path, self.devices(obj)
        known = _request_names(devices)

        def validate_constraint(at: str, constraint: Obj) -> Errors:
            yield from validate_references(at, constraint, known)
            sort = next((each for each in ("matchAttribute", "distinctAttribute") if each in constraint), None)
            if sort is None:
                yield field.required(f"{at}.matchAttribute")
                return
            yield from validate_attribute_name(f"{at}.{sort}", name := constraint[sort])
            if name and "/" not in name:
                yield field.invalid(f"{at}.{sort}", name, "must include a domain")

        def validate_claim_config(at: str, config: Obj) -> Errors:
            yield from validate_references(at, config, known)
            yield from validate_config(at, config)

        yield from validate_each(f"{path}.requests", devices["requests"], 32, _validate_request, "name")
        yield from validate_each(f"{path}.constraints", devices.get("constraints"), 32, validate_constraint)
        yield from validate_each(f"{path}.config", devices.get("config"), 32, validate_claim_config)

    def validate_update(self, new: Obj, old: Obj) -> Errors:
        yield from checks.unchanged("spec", new["spec"], old["spec"])
        yield from self.validate(new)

    def validate_status(self, new: Obj, old: Obj) -> Errors:
        return claim_status.validate_status(new, old, _request_names(self.devices(old)))


class TemplateStrategy(ClaimStrategy):
    devices_path = "spec.spec.devices"

    def default(self, draft: Obj) -> None:
        super().default(draft)
        keep_empty_metadata(as_sent(draft).get("spec"), draft["spec"])

    def validate(self, obj: Obj) -> Errors:
        yield from checks.template_metadata("spec.metadata", obj["spec"].get("metadata", {}))
        yield from super().validate(obj)


def _check_admin_access(call: WriteContext, path: str, parts: Iterable[Obj], others: Errors) -> None:
    """The namespace has to allow it. A refusal lists the `others` too."""
    for index, part in enumerate(parts):
        if part.get("adminAccess"):
            namespace = call.registry.find(NAMESPACES, ("", call.namespace))
            if namespace is None or labels_of(namespace).get(_ADMIN_LABEL) != "true":
                problem = field.forbidden(f"{path}[{index}].adminAccess", _NO_ADMIN)
                raise errors.invalid(call.resource.group, call.resource.kind, call.name, [problem, *others])


def _request_names(devices: Obj) -> set[str]:
    """Of requests with one name, the last counts."""
    requests = {each["name"]: each.get("firstAvailable", ()) for each in devices["requests"] or ()}
    return {*requests, *(f"{name}/{sub['name']}" for name, subs in requests.items() for sub in subs)}


def _validate_request(path: str, request: Obj) -> Errors:
    yield from checks.follows(names.dns_label, f"{path}.name", request["name"])
    yield from validate_each(f"{path}.firstAvailable", request.get("firstAvailable"), 8, _validate_wish, "name")
    if "exactly" in request:
        yield from _validate_wish(f"{path}.exactly", request["exactly"])
    if "exactly" in request and "firstAvailable" in request:
        yield field.invalid(path, None, f"{_ONE_FORM}, but multiple fields are set")
    elif "exactly" not in request and "firstAvailable" not in request:
        yield field.required(path, _ONE_FORM)


def _validate_wish(path: str, wish: Obj) -> Errors:
    if "name" in wish:
        yield from checks.follows(names.dns_label, f"{path}.name", wish["name"])
    if wish["deviceClassName"]:
        yield from checks.follows(names.dns_subdomain, f"{path}.deviceClassName", wish["deviceClassName"])
    else:
        yield field.required(f"{path}.deviceClassName")
    yield from validate_each(f"{path}.selectors", wish.get("selectors"), 32, selectors.validate)
    mode, count = wish["allocationMode"], wish.get("count", 0)
    yield from checks.one_of(f"{path}.allocationMode", mode, ("All", "ExactCount"))
    if mode == "All" and count:
        yield field.invalid(f"{path}.count", count, "must not be specified when allocationMode is 'All'")
    elif mode == "ExactCount" and count <= 0:
        yield field.invalid(f"{path}.count", count, "must be greater than zero")
    for index, toleration in enumerate(wish.get("tolerations", ())):
        yield from _validate_toleration(f"{path}.tolerations[{index}]", toleration)


def _validate_toleration(path: str, toleration: Obj) -> Errors:
    if "key" in toleration:
        yield from checks.follows(names.qualified_name, f"{path}.key", toleration["key"])
    yield from checks.one_of(f"{path}.operator", toleration["operator"], ("Equal", "Exists"))
    if (value := toleration.get("value")) and toleration["operator"] == "Exists":
        yield field.invalid(f"{path}.value", value, "must be empty for operator `Exists`")
    elif value and toleration["operator"] == "Equal":
        yield from checks.follows(names.label_value, f"{path}.value", value)
    if "effect" in toleration:
        yield from checks.one_of(f"{path}.effect", toleration["effect"], ("NoExecute", "NoSchedule"))


def _state(claim: Obj, now: float) -> str:
    states = ["deleted"] if is_terminating(claim) else []
    if "allocation" in claim["status"]:
        states += ["allocated", "reserved"] if "reservedFor" in claim["status"] else ["allocated"]
    return ",".join(states) or "pending"


RESOURCE_CLAIMS = Resource(
    api_version=API_VERSION,
    kind="ResourceClaim",
    plural="resourceclaims",
    namespaced=True,
    strategy=ClaimStrategy(),
    subresources=(STATUS,),
    columns=(NAME, Column("State", _state), AGE),
)
RESOURCE_CLAIM_TEMPLATES = Resource(
    api_version=API_VERSION,
    kind="ResourceClaimTemplate",
    plural="resourceclaimtemplates",
    namespaced=True,
    strategy=TemplateStrategy(),
    columns=(NAME, AGE),
)
