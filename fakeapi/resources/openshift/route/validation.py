"""What makes a Route invalid."""

from fakeapi.meta import checks, field, names
from fakeapi.meta.checks import Errors
from fakeapi.meta.field import FieldError
from fakeapi.meta.objects import Obj, annotations_of, dig

from .headers import validate_headers

TERMINATIONS = ("edge", "passthrough", "reencrypt")
_ANY_LABELS = "route.openshift.io/allow-non-dns-compliant-host"
SECRET_PARTS = {
    "certificate": "certificate",
    "key": "key",
    "caCertificate": "ca certificate",
    "destinationCACertificate": "destination ca certificate",
}


def validate_route(route: Obj, *, host_is_new: bool) -> Errors:
    spec = route["spec"]
    yield from _host(spec.get("host", ""), by_label=host_is_new and annotations_of(route).get(_ANY_LABELS) != "true")
    yield from _subdomain(spec.get("subdomain", ""))
    yield from checks.one_of("spec.wildcardPolicy", spec["wildcardPolicy"], ("None", "Subdomain"))
    if spec["wildcardPolicy"] == "Subdomain" and "host" not in spec:
        yield field.invalid("spec.wildcardPolicy", "Subdomain", "host name not specified for wildcard policy")
    is_passthrough = dig(spec, "tls", "termination") == "passthrough"
    yield from validate_headers(dig(spec, "httpHeaders", "actions", default={}), is_passthrough=is_passthrough)
    if (path := spec.get("path")) and not path.startswith("/"):
        yield field.invalid("spec.path", path, "path must begin with /")
    if path and is_passthrough:
        yield field.invalid("spec.path", path, "passthrough termination does not support paths")
    yield from _backend("spec.to", spec["to"])
    if len(alternates := spec.get("alternateBackends", ())) > 3:
        yield field.required("spec.alternateBackends", "cannot specify more than 3 alternate backends")
    for index, backend in enumerate(alternates):
        yield from _backend(f"spec.alternateBackends[{index}]", backend)
    if "port" in spec and not spec["port"]["targetPort"]:
        yield field.required("spec.port.targetPort")
    if "tls" in spec:
        yield from _tls(spec["tls"])


def _host(host: str, *, by_label: bool) -> Errors:
    if host and names.dns_subdomain(host):
        yield field.invalid("spec.host", host, "host must conform to DNS 952 subdomain conventions")
    if host and by_label:
        problems = dict.fromkeys(problem for label in host.split(".") for problem in names.dns_label(label))
        yield from (field.invalid("spec.host", host, problem) for problem in problems)


def _subdomain(subdomain: str) -> Errors:
    if len(subdomain) > 253:
        yield field.invalid("spec.subdomain", subdomain, "must be no more than 253 characters")
    for label in subdomain.split(".") if subdomain else ():
        if problems := names.dns_label(label):
            yield field.invalid("spec.subdomain", label, ", ".join(problems))


def _backend(path: str, backend: Obj) -> Errors:
    if not backend["name"]:
        yield field.required(f"{path}.name")
    if backend["kind"] != "Service":
        yield field.invalid(f"{path}.kind", backend["kind"], "must reference a Service")
    if not 0 <= backend["weight"] <= 256:
        yield field.invalid(f"{path}.weight", backend["weight"], "weight must be an integer between 0 and 256")


def _tls(tls: Obj) -> Errors:
    termination, external = tls["termination"], dig(tls, "externalCertificate", "name")
    if termination not in TERMINATIONS:
        yield field.unsupported("spec.tls.termination", termination, TERMINATIONS)
        return
    if termination == "passthrough":
        policies, why = ["None", "Redirect"], "passthrough termination does not support certificates"
        yield from (redacted(part, why) for part in SECRET_PARTS if part in tls)
    else:
        policies, why = ["None", "Allow", "Redirect"], "cannot specify both tls.certificate and tls.externalCertificate"
    if termination == "edge" and "destinationCACertificate" in tls:
        yield redacted("destinationCACertificate", "edge termination does not support destination certificates")
    if external and (termination == "passthrough" or "certificate" in tls):
        yield field.invalid("spec.tls.externalCertificate", external, why)
    if (policy := tls.get("insecureEdgeTerminationPolicy", "None")) not in policies:
        detail = f"invalid value for InsecureEdgeTerminationPolicy option, acceptable values are {', '.join(policies)}"
        yield field.invalid("spec.tls.insecureEdgeTerminationPolicy", policy, f"{detail}, or empty")


def redacted(part: str, why: str) -> FieldError:
    """An error about a certificate or key, which does not show it."""
    return field.invalid(f"spec.tls.{part}", f"redacted {SECRET_PARTS[part]} data", why)
