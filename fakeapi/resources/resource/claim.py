"""ResourceClaim and ResourceClaimTemplate. Upstream: pkg/registry/resource/resourceclaim."""

from collections.abc import Iterable, Iterator

from fakeapi.meta import checks, errors, field, names
from fakeapi.meta.checks import Errors
from fakeapi.meta.field import FieldError
from fakeapi.meta.objects import Obj, is_terminating, labels_of
from fakeapi.rest.columns import AGE, NAME, Column
from fakeapi.rest.interfaces import STATUS, Resource
from fakeapi.rest.strategy import WriteContext
from fakeapi.schema import types

from ..core.namespace import NAMESPACES
from ..unenforced import CatalogStrategy, missing_fields
from . import selectors
from .devices import API_VERSION, drop, validate_config, validate_each

_ONE_FORM = "exactly one of `exactly` or `firstAvailable` is required"
_ADMIN_LABEL = "resource.kubernetes.io/admin-access"
_NO_ADMIN = f"admin access to devices requires the `{_ADMIN_LABEL}: true` label on the containing namespace"


def _wishes(devices: Obj) -> Iterator[Obj]:
    """Every part of the requests that names a class."""
    for request in devices["requests"] or ():
        yield from [request["exactly"]] if "exactly" in request else ()
        yield from request.get("firstAvailable", ())


class ClaimStrategy(CatalogStrategy):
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

    def prepare_create(self, draft: Obj, call: WriteContext) -> None:
        self.prepare_update(draft, draft, call)
        namespace = call.registry.find(NAMESPACES, ("", call.namespace))
        if namespace is None or labels_of(namespace).get(_ADMIN_LABEL) != "true":
            for index, request in enumerate(self.devices(draft)["requests"] or ()):
                if request.get("exactly", {}).get("adminAccess"):
                    problem = field.forbidden(f"spec.devices.requests[{index}].adminAccess", _NO_ADMIN)
                    raise errors.invalid(call.resource.group, call.resource.kind, call.name, [problem])

    def prepare_update(self, draft: Obj, old: Obj, call: WriteContext) -> None:
        devices = self.devices(draft)
        drop(_wishes(devices), "tolerations", "capacity")
        drop(devices.get("constraints", ()), "distinctAttribute")

    def warnings(self, new: Obj, old: Obj | None) -> Iterable[str]:
        return [warning for wish in _wishes(self.devices(new)) for warning in selectors.warnings(wish)]

    def check(self, obj: Obj) -> Errors:
        path, devices = self.devices_path, self.devices(obj)
        requests = devices["requests"] or []
        known = {each["name"] for each in requests}
        known |= {f"{each['name']}/{sub['name']}" for each in requests for sub in each.get("firstAvailable", ())}

        def validate_references(at: str, part: Obj) -> Errors:
            detail = (
                "must be the name of a request in the claim or the name of a request and a subrequest separated by '/'"
            )
            for index, name in enumerate(part.get("requests", ())):
                if name not in known:
                    yield field.invalid(f"{at}.requests[{index}]", name, detail)

        def validate_constraint(at: str, constraint: Obj) -> Errors:
            yield from validate_references(at, constraint)
            if (attribute := constraint.get("matchAttribute")) is None:
                yield field.required(f"{at}.matchAttribute")
            elif "/" not in attribute:
                yield field.invalid(f"{at}.matchAttribute", attribute, "must include a domain")

        def validate_claim_config(at: str, config: Obj) -> Errors:
            yield from validate_references(at, config)
            yield from validate_config(at, config)

        yield from validate_each(f"{path}.requests", requests, 32, _validate_request)
        yield from validate_each(f"{path}.constraints", devices.get("constraints"), 32, validate_constraint)
        yield from validate_each(f"{path}.config", devices.get("config"), 32, validate_claim_config)

    def validate_update(self, new: Obj, old: Obj) -> Iterable[FieldError]:
        return checks.unchanged("spec", new["spec"], old["spec"])

    def validate_status(self, new: Obj, old: Obj) -> Errors:
        status, before = new["status"], old["status"]
        yield from missing_fields("status", types.of_kind(API_VERSION, "ResourceClaimStatus"), status)
        if "reservedFor" in status and "allocation" not in status:
            yield field.forbidden("status.reservedFor", "may not be specified when `allocated` is not set")
        if "allocation" in status and "allocation" in before:
            yield from checks.unchanged("status.allocation", status["allocation"], before["allocation"])


class TemplateStrategy(ClaimStrategy):
    devices_path = "spec.spec.devices"

    def check(self, obj: Obj) -> Errors:
        metadata = obj["spec"].get("metadata", {})
        yield from checks.labels("spec.metadata.labels", metadata.get("labels", {}))
        yield from checks.annotations("spec.metadata.annotations", metadata.get("annotations", {}))
        yield from super().check(obj)


def _validate_request(path: str, request: Obj) -> Errors:
    yield from checks.follows(names.dns_label, f"{path}.name", request["name"])
    yield from validate_each(f"{path}.firstAvailable", request.get("firstAvailable"), 8, _validate_wish)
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
