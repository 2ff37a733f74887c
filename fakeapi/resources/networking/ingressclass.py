"""IngressClass, and the reference to another object that it shares with Ingress.

Upstream: pkg/registry/networking/ingressclass.
"""

from fakeapi.meta import checks, field, names
from fakeapi.meta.checks import Errors
from fakeapi.meta.objects import Obj, annotations_of
from fakeapi.rest.columns import AGE, NAME, Column
from fakeapi.rest.interfaces import Resource
from fakeapi.rest.strategy import Strategy

_MAX_CONTROLLER = 250


def is_default(ingress_class: Obj) -> bool:
    return annotations_of(ingress_class).get("ingressclass.kubernetes.io/is-default-class") == "true"


def validate_reference(path: str, reference: Obj) -> Errors:
    if reference.get("apiGroup") is not None:
        yield from checks.follows(names.dns_subdomain, f"{path}.apiGroup", reference["apiGroup"])
    for part in ("kind", "name"):
        if not reference[part]:
            yield field.required(f"{path}.{part}")
        yield from checks.follows(names.path_segment, f"{path}.{part}", reference[part])


def _validate_controller(path: str, controller: str) -> Errors:
    if len(controller.encode()) > _MAX_CONTROLLER:
        yield field.too_long(path, _MAX_CONTROLLER)
    yield from checks.domain_prefixed_path(path, controller)


def _validate_parameters(path: str, parameters: Obj) -> Errors:
    yield from validate_reference(path, parameters)
    scope, at = parameters["scope"], f"{path}.namespace"
    yield from checks.one_of(f"{path}.scope", scope, ("Cluster", "Namespace"))
    if "namespace" not in parameters:
        if scope == "Namespace":
            yield field.required(at, "`parameters.scope` is set to 'Namespace'")
    elif scope == "Namespace":
        yield from checks.follows(names.dns_label, at, parameters["namespace"])
    elif scope == "Cluster":
        yield field.forbidden(at, "`parameters.scope` is set to 'Cluster'")


class IngressClassStrategy(Strategy):
    counts_generations = True

    def default(self, draft: Obj) -> None:
        if (parameters := draft["spec"].get("parameters")) and parameters.get("scope") is None:
            parameters["scope"] = "Cluster"

    def validate(self, obj: Obj) -> Errors:
        yield from _validate_controller("spec.controller", obj["spec"].get("controller", ""))
        if "parameters" in obj["spec"]:
            yield from _validate_parameters("spec.parameters", obj["spec"]["parameters"])

    def validate_update(self, new: Obj, old: Obj) -> Errors:
        yield from checks.unchanged("spec.controller", new["spec"].get("controller", ""), old["spec"]["controller"])
        yield from self.validate(new)


def _parameters(ingress_class: Obj, now: float) -> str:
    if (parameters := ingress_class["spec"].get("parameters")) is None:
        return "<none>"
    group = f".{parameters['apiGroup']}" if "apiGroup" in parameters else ""
    return f"{parameters['kind']}{group}/{parameters['name']}"


INGRESS_CLASSES = Resource(
    api_version="networking.k8s.io/v1",
    kind="IngressClass",
    plural="ingressclasses",
    namespaced=False,
    strategy=IngressClassStrategy(),
    columns=(
        NAME,
        Column("Controller", lambda obj, now: obj["spec"]["controller"]),
        Column("Parameters", _parameters),
        AGE,
    ),
)
