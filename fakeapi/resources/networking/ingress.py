"""Ingress. No controller gives it an address: its status is for the user's own.

Upstream: pkg/registry/networking/ingress.
"""

from collections.abc import Iterator, Sequence

from fakeapi.meta import addresses, checks, field, names
from fakeapi.meta.checks import Errors
from fakeapi.meta.objects import Obj, annotations_of
from fakeapi.rest.columns import AGE, NAME, Column
from fakeapi.rest.interfaces import STATUS, Resource
from fakeapi.rest.strategy import Strategy

from .ingressclass import validate_reference

CLASS_ANNOTATION = "kubernetes.io/ingress.class"
_POINTS = "status.loadBalancer.ingress"
_PATH_TYPES = ("Exact", "ImplementationSpecific", "Prefix")
_NOT_AN_IP = "must be a DNS name, not an IP address"
_WILDCARD = r"\*\.[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*"
_SHOWN_HOSTS = 3
_wildcard_host = names.rule(
    _WILDCARD,
    253,
    "a wildcard DNS-1123 subdomain must start with '*.', followed by a valid DNS subdomain, which must consist of "
    "lower case alphanumeric characters, '-' or '.' and end with an alphanumeric character",
    "*.example.com",
)


def _host(text: str) -> Sequence[str]:
    return _wildcard_host(text) if "*" in text else names.dns_subdomain(text)


def _validate_backend(path: str, backend: Obj) -> Errors:
    if "resource" in backend and "service" in backend:
        yield field.invalid(path, "", "cannot set both resource and service backends")
    elif "resource" in backend:
        yield from validate_reference(f"{path}.resource", backend["resource"])
    elif "service" in backend:
        yield from _validate_service(path, backend["service"]["name"], backend["service"]["port"])
    else:
        yield field.invalid(path, "", "resource or service backend is required")


def _validate_service(path: str, name: str, port: Obj) -> Errors:
    if name:
        yield from checks.follows(names.dns_1035_label, f"{path}.service.name", name)
    else:
        yield field.required(f"{path}.service.name")
    if "name" in port and "number" in port:
        yield field.invalid(path, "", "cannot set both port name & port number")
    elif "name" in port:
        yield from checks.follows(names.port_name, f"{path}.service.port.name", port["name"])
    elif "number" in port:
        yield from checks.follows(names.port_number, f"{path}.service.port.number", port["number"])
    else:
        yield field.required(path, "port name or number is required")


def _absolute_path(text: str) -> Sequence[str]:
    return () if text.startswith("/") else ["must be an absolute path"]


def _plain_path(text: str) -> Sequence[str]:
    return [
        *_absolute_path(text),
        *(f"must not contain '{part}'" for part in ("//", "/./", "/../", "%2f", "%2F") if part in text),
        *(f"cannot end with '{end}'" for end in ("/..", "/.") if text.endswith(end)),
    ]


def _validate_route(path: str, route: Obj) -> Errors:
    if (kind := route.get("pathType")) is None:
        yield field.required(f"{path}.pathType", "pathType must be specified")
        return
    yield from checks.one_of(f"{path}.pathType", kind, _PATH_TYPES)
    if kind in ("Exact", "Prefix"):
        yield from checks.follows(_plain_path, f"{path}.path", route.get("path", ""))
    elif kind in _PATH_TYPES and "path" in route:
        yield from checks.follows(_absolute_path, f"{path}.path", route["path"])
    yield from _validate_backend(f"{path}.backend", route["backend"])


def _validate_rule(path: str, rule: Obj) -> Errors:
    if host := rule.get("host"):
        if addresses.parse(host) is not None:
            yield field.invalid(f"{path}.host", host, _NOT_AN_IP)
        yield from checks.follows(_host, f"{path}.host", host)
    if "http" in rule:
        if not (routes := rule["http"].get("paths") or ()):
            yield field.required(f"{path}.http.paths")
        for index, route in enumerate(routes):
            yield from _validate_route(f"{path}.http.paths[{index}]", route)


def _points(ingress: Obj) -> Sequence[Obj]:
    points: Sequence[Obj] = ingress["status"]["loadBalancer"].get("ingress", ())
    return points


class IngressStrategy(Strategy):
    counts_generations = True

    def validate(self, obj: Obj) -> Errors:
        spec = obj["spec"]
        if "defaultBackend" in spec:
            yield from _validate_backend("spec.defaultBackend", spec["defaultBackend"])
        elif "rules" not in spec:
            yield field.invalid("spec", None, "either `defaultBackend` or `rules` must be specified")
        for index, rule in enumerate(spec.get("rules", ())):
            yield from _validate_rule(f"spec.rules[{index}]", rule)
        for index, tls in enumerate(spec.get("tls", ())):
            for position, host in enumerate(tls.get("hosts", ())):
                yield from checks.follows(_host, f"spec.tls[{index}].hosts[{position}]", host)
            if "secretName" in tls:
                yield from checks.follows(names.dns_subdomain, f"spec.tls[{index}].secretName", tls["secretName"])
        if "ingressClassName" in spec:
            yield from checks.follows(names.dns_subdomain, "spec.ingressClassName", spec["ingressClassName"])

    def validate_create(self, obj: Obj) -> Errors:
        yield from self.validate(obj)
        annotated = annotations_of(obj).get(CLASS_ANNOTATION)
        if annotated is not None and obj["spec"].get("ingressClassName", annotated) != annotated:
            detail = "must match `ingressClassName` when both are specified"
            yield field.invalid(f"annotations.{CLASS_ANNOTATION}", annotated, detail)

    def validate_status(self, new: Obj, old: Obj) -> Errors:
        for index, point in enumerate(_points(new)):
            if "ip" in point:
                yield from checks.follows(addresses.ip, f"{_POINTS}[{index}].ip", point["ip"])
            if host := point.get("hostname"):
                yield from checks.follows(names.dns_subdomain, f"{_POINTS}[{index}].hostname", host)
                if addresses.parse(host) is not None:
                    yield field.invalid(f"{_POINTS}[{index}].hostname", host, _NOT_AN_IP)

    def warnings(self, new: Obj, old: Obj | None) -> Iterator[str]:
        if old is None and CLASS_ANNOTATION in annotations_of(new) and "ingressClassName" not in new["spec"]:
            yield f"annotation \"{CLASS_ANNOTATION}\" is deprecated, please use 'spec.ingressClassName' instead"

    def status_warnings(self, new: Obj, old: Obj) -> Iterator[str]:
        for index, point in enumerate(_points(new)):
            yield from addresses.ip_warnings(f"{_POINTS}[{index}]", point.get("ip", ""))


def _hosts(ingress: Obj, now: float) -> str:
    rules = ingress["spec"].get("rules", ())
    named = [index for index, rule in enumerate(rules) if "host" in rule][:_SHOWN_HOSTS]
    shown = ",".join(rules[index]["host"] for index in named)
    if len(named) == _SHOWN_HOSTS and named[-1] < len(rules) - 1:
        return f"{shown} + {len(rules) - _SHOWN_HOSTS} more..."
    return shown or "*"


def _address(ingress: Obj, now: float) -> str:
    return ",".join(sorted({point.get("ip") or point.get("hostname", "") for point in _points(ingress)} - {""}))


INGRESSES = Resource(
    api_version="networking.k8s.io/v1",
    kind="Ingress",
    plural="ingresses",
    short_names=("ing",),
    namespaced=True,
    strategy=IngressStrategy(),
    subresources=(STATUS,),
    columns=(
        NAME,
        Column("Class", lambda obj, now: obj["spec"].get("ingressClassName", "<none>")),
        Column("Hosts", _hosts),
        Column("Address", _address),
        Column("Ports", lambda obj, now: "80, 443" if "tls" in obj["spec"] else "80"),
        AGE,
    ),
)
