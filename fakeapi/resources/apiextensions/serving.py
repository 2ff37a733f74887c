"""Keeps the served resources true to the stored definitions."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial

from fakeapi.meta import conditions
from fakeapi.meta.objects import Obj, dig, uid_of
from fakeapi.resources.autoscaling.scale import scale_subresource
from fakeapi.resources.install import served as declared_for
from fakeapi.resources.stand_in import StandIn
from fakeapi.rest.interfaces import STATUS, Registry, Resource
from fakeapi.rest.served import version_rank

from .columns import columns_of
from .conversion import Versions
from .custom import CustomStrategy
from .definition import DEFINITIONS
from .scaling import COLUMNS, value_at

_VERBS = ("delete", "deletecollection", "get", "list", "patch", "create", "update", "watch")
_WHILE_TERMINATING = ("delete", "deletecollection", "get", "list", "watch")


def follow_definitions(registry: Registry) -> None:
    """From now on, what is served changes within each write to a definition."""
    registry.table(DEFINITIONS).listen(lambda change: _serve(registry, change.key[1]))


def serve_definitions(registry: Registry) -> None:
    """Serves what the store defines and nothing else. For when its rows were swapped, which tells no listener."""
    custom = [resource for resource in registry.resources if _is_defined(resource)]
    registry.resources.change(remove=custom)
    for resource in custom:
        registry.resources.end_watches(resource.table)
    for name in dict.fromkeys(
        [*(each.name for each in custom), *(name for _, name in registry.table(DEFINITIONS).rows)]
    ):
        _serve(registry, name)


def is_built_in(served: Iterable[Resource], name: str) -> bool:
    """Whether a definition's name is that of a built-in resource, which it must then leave alone."""
    return any(
        resource.name == name and not (_is_defined(resource) or isinstance(resource, StandIn)) for resource in served
    )


def _is_defined(resource: Resource) -> bool:
    """Not so a kind that only behaves like a custom one, as some of OpenShift's do."""
    return isinstance(resource.strategy, CustomStrategy)


def _serve(registry: Registry, name: str) -> None:
    served, crd = registry.resources, registry.find(DEFINITIONS, ("", name))
    if is_built_in(registry.resources, name):
        return
    present = [resource for resource in served if resource.name == name]
    wanted: list[Resource] = []
    if crd is not None and present and _is_made_from(present[0], crd):
        wanted = present
    else:
        served.end_watches(name)
        if crd is not None and conditions.is_true(crd, "Established"):
            wanted = _resources_of(crd, registry.store.version)
    verbs = _WHILE_TERMINATING if crd is not None and conditions.is_true(crd, "Terminating") else _VERBS
    wanted = [each if each.listed_verbs == verbs else replace(each, listed_verbs=verbs) for each in wanted]
    wanted = wanted or [each for each in declared_for(registry.settings) if each.name == name]  # its stand-in
    if wanted != present:
        served.change(remove=present, add=wanted)


def _is_made_from(resource: Resource, crd: Obj) -> bool:
    def essence(each: Obj) -> tuple[object, ...]:
        return uid_of(each), each["spec"], each["status"]["acceptedNames"]

    return isinstance(resource.strategy, CustomStrategy) and essence(resource.strategy.definition) == essence(crd)


def _resources_of(crd: Obj, since: int) -> list[Resource]:
    """The storage version comes first, so that controllers which look after every kind need no conversion."""
    from fakeapi.schema.structural import Structural

    spec, names = crd["spec"], crd["status"]["acceptedNames"]
    group, package = spec["group"], ".".join(reversed(spec["group"].split(".")))
    structurals = {
        version["name"]: Structural(_props(version), f"{package}.{version['name']}.{names['kind']}")
        for version in spec["versions"]
    }
    conversion = Versions(crd, {f"{group}/{name}": each.schema for name, each in structurals.items()}, since)
    resources = []
    for version in sorted((each for each in spec["versions"] if each["served"]), key=lambda each: not each["storage"]):
        structural = structurals[version["name"]]
        strategy = CustomStrategy(crd, version, structural)
        scale = [scale_subresource(strategy.scale, COLUMNS)] if strategy.scale else []
        resource = Resource(
            api_version=f"{group}/{version['name']}",
            kind=names["kind"],
            plural=spec["names"]["plural"],
            namespaced=spec["scope"] == "Namespaced",
            strategy=strategy,
            short_names=tuple(names.get("shortNames", ())),
            categories=tuple(names.get("categories", ())),
            subresources=(*[STATUS] * strategy.has_status, *scale),
            columns=columns_of(version),
            fields=_selectable(version),
            selects_namespace=spec["scope"] == "Namespaced",
            warning=_deprecation(spec, version),
            conversion=conversion,
            own_schema=structural.schema,
            own_openapi=_props(version),
            own_singular=names.get("singular", ""),
            own_list_kind=names.get("listKind", ""),
        )
        resources.append(resource)
    return resources


def _props(version: Obj) -> Obj:
    props: Obj = dig(version, "schema", "openAPIV3Schema")
    return props


def _selectable(version: Obj) -> dict[str, Callable[[Obj], str]]:
    def text_at(path: str, obj: Obj) -> str:
        value = value_at(obj, path)
        return value if isinstance(value, str) else "" if value is None else str(value).lower()

    return {each["jsonPath"][1:]: partial(text_at, each["jsonPath"]) for each in version.get("selectableFields", ())}


def _deprecation(spec: Obj, version: Obj) -> str:
    if not version.get("deprecated") or "deprecationWarning" in version:
        return str(version.get("deprecationWarning", ""))
    group, kind, name = spec["group"], spec["names"]["kind"], version["name"]
    current = [each["name"] for each in spec["versions"] if each["served"] and not each.get("deprecated")]
    best = min([name, *current], key=version_rank)
    return f"{group}/{name} {kind} is deprecated" + (f"; use {group}/{best} {kind}" if best != name else "")
