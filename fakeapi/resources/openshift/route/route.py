"""Route."""

from collections.abc import Iterator

from fakeapi.meta import checks, errors
from fakeapi.meta.checks import Errors
from fakeapi.meta.objects import Obj, annotations_of, dig, put
from fakeapi.resources.openshift.config.singletons import apps_domain
from fakeapi.rest.columns import selectable
from fakeapi.rest.interfaces import STATUS, Resource
from fakeapi.rest.strategy import Strategy, WriteContext

from . import custom_host
from .columns import COLUMNS
from .validation import TERMINATIONS, validate_route

_GENERATED = "openshift.io/host.generated"
_CAPITALIZED = {termination.capitalize(): termination for termination in TERMINATIONS}


class RouteStrategy(Strategy):
    def default(self, draft: Obj) -> None:
        spec = draft["spec"]
        spec.setdefault("wildcardPolicy", "None")
        for backend in (spec["to"], *spec.get("alternateBackends", ())):
            backend["kind"] = backend["kind"] or "Service"
            if backend.get("weight") is None:
                backend["weight"] = 100
        if (tls := spec.get("tls")) is not None:
            if not tls["termination"] and "destinationCACertificate" not in tls:
                tls["termination"] = "edge"
            tls["termination"] = _CAPITALIZED.get(tls["termination"], tls["termination"])

    def default_status(self, draft: Obj) -> None:
        for ingress in dig(draft, "status", "ingress", default=()):
            ingress.setdefault("wildcardPolicy", "None")

    def prepare_create(self, draft: Obj, call: WriteContext) -> None:
        spec = draft["spec"]
        errors.refuse_invalid(call.resource.group, "Route", call.name, custom_host.check_create(call, spec))
        if call.name and not spec.keys() & {"host", "subdomain"} and spec["wildcardPolicy"] != "Subdomain":
            spec["host"] = f"{call.name.replace('.', '-')}-{call.namespace}.{apps_domain(call.registry)}"
            draft["metadata"]["annotations"] = {**annotations_of(draft), _GENERATED: "true"}

    def prepare_update(self, draft: Obj, old: Obj, call: WriteContext) -> None:
        """A manifest without a host can be applied again. Only a new subdomain clears the host."""
        spec, before = draft["spec"], old["spec"]
        if "host" not in spec and spec.get("subdomain") in (None, before.get("subdomain")):
            put(spec, "host", before.get("host"))
        errors.refuse_invalid(call.resource.group, "Route", call.name, custom_host.check_update(call, spec, before))

    def validate(self, obj: Obj) -> Errors:
        return validate_route(obj, host_is_new=True)

    def validate_update(self, new: Obj, old: Obj) -> Errors:
        spec, before = new["spec"], old["spec"]
        yield from checks.unchanged("spec.wildcardPolicy", spec["wildcardPolicy"], before["wildcardPolicy"])
        yield from validate_route(new, host_is_new=spec.get("host") != before.get("host"))

    def warnings(self, new: Obj, old: Obj | None) -> Iterator[str]:
        if new["spec"].keys() >= {"host", "subdomain"}:
            yield "spec.host is set; spec.subdomain may be ignored"


ROUTES = Resource(
    api_version="route.openshift.io/v1",
    kind="Route",
    plural="routes",
    categories=("all",),
    namespaced=True,
    strategy=RouteStrategy(),
    subresources=(STATUS,),
    fields=selectable("spec.host", "spec.path", "spec.to.name"),
    columns=COLUMNS,
)
