"""What makes a CertificateSigningRequest valid."""

import base64
from typing import TYPE_CHECKING

from fakeapi.meta import checks, conditions, field, names
from fakeapi.meta.checks import Errors
from fakeapi.meta.field import quote
from fakeapi.meta.objects import Obj

from ..core.podspec.rules import chosen

if TYPE_CHECKING:
    from cryptography import x509

DECISIONS = ("Approved", "Denied")
_FINAL = (*DECISIONS, "Failed")
_USAGES = (
    *("any", "cert sign", "client auth", "code signing", "content commitment", "crl sign", "data encipherment"),
    *("decipher only", "digital signature", "email protection", "encipher only", "ipsec end system", "ipsec tunnel"),
    *("ipsec user", "key agreement", "key encipherment", "microsoft sgc", "netscape sgc", "ocsp signing", "s/mime"),
    *("server auth", "signing", "timestamping"),
)
_SIGNER_FORM = "must be a fully qualified domain and path of the form 'example.com/signer-name'"


def parse_request(encoded: str | None) -> "x509.CertificateSigningRequest":
    """Raises ValueError, with the message for the client."""
    from cryptography import exceptions, x509  # slow to import

    pem = base64.b64decode(encoded or "")
    if b"-----BEGIN CERTIFICATE REQUEST-----" not in pem:
        raise ValueError("PEM block type must be CERTIFICATE REQUEST")
    try:
        request = x509.load_pem_x509_csr(pem)
        is_signed = request.is_signature_valid
    except (x509.InvalidVersion, exceptions.UnsupportedAlgorithm) as error:
        raise ValueError(str(error)) from None
    if not is_signed:
        raise ValueError("x509: signature verification failure")
    return request


def validate_spec(spec: Obj) -> Errors:
    try:
        parse_request(spec.get("request"))
    except ValueError as error:
        yield field.invalid("spec.request", spec.get("request"), str(error))
    if not (usages := spec.get("usages", [])):
        yield field.required("spec.usages")
    for index, usage in enumerate(usages):
        yield from checks.one_of(f"spec.usages[{index}]", usage, _USAGES)
    for index, usage in enumerate(usages):
        if usage in usages[:index]:
            yield field.duplicate(f"spec.usages[{index}]", usage)
    yield from _validate_signer("spec.signerName", spec["signerName"])
    if (seconds := spec.get("expirationSeconds", 600)) < 600:
        detail = "may not specify a duration less than 600 seconds (10 minutes)"
        yield field.invalid("spec.expirationSeconds", seconds, detail)


def _validate_signer(path: str, signer: str) -> Errors:
    domain, _, rest = signer.partition("/")
    if not signer:
        yield field.required(path)
    elif signer == "kubernetes.io/legacy-unknown":
        yield field.invalid(path, signer, "the legacy signerName is not allowed via this API version")
    elif signer.count("/") != 1:
        yield field.invalid(path, signer, _SIGNER_FORM)
    else:
        yield from _validate_labels(path, domain, names.dns_label)
        if "." not in domain:
            yield field.invalid(path, domain, "should be a domain with at least two segments separated by dots")
        yield from _validate_labels(path, rest, names.dns_subdomain)


def _validate_labels(path: str, dotted: str, rule: names.Rule) -> Errors:
    """Only the first bad label is reported."""
    if (bad := next((label for label in dotted.split(".") if rule(label)), None)) is not None:
        for problem in rule(bad):
            yield field.invalid(path, dotted, f"validating label {quote(bad)}: {problem}")


def validate_status(new: Obj, old: Obj, *, approving: bool) -> Errors:
    """A decision is made only through `approval`, and neither it nor a certificate is ever taken back."""
    seen: set[str] = set()
    for index, condition in enumerate(new["status"].get("conditions", ())):
        at, kind = f"status.conditions[{index}]", condition["type"]
        if not kind:
            yield field.required(f"{at}.type")
        allowed = ("True",) if kind in _FINAL else ("False", "True", "Unknown")
        yield from chosen(f"{at}.status", condition["status"], allowed)
        if kind in DECISIONS and (seen | {kind}).issuperset(DECISIONS):
            yield field.invalid("status.conditions", kind, "Approved and Denied conditions are mutually exclusive")
        if kind in seen:
            yield field.duplicate(f"{at}.type", kind)
        seen.add(kind)
    certificate, issued = new["status"].get("certificate"), old["status"].get("certificate")
    if certificate and certificate != issued and (problem := _certificate_problem(certificate)):
        yield field.invalid("status.certificate", "<certificate data>", problem)
    for kind in _FINAL:
        if conditions.of(old, kind) and kind not in seen:
            yield field.forbidden("status.conditions", f"updates may not remove a condition of type {quote(kind)}")
    for kind in () if approving else DECISIONS:
        if kind in seen and not conditions.of(old, kind):
            yield field.forbidden("status.conditions", f"updates may not add a condition of type {quote(kind)}")
    if issued and certificate != issued:
        yield field.forbidden("status.certificate", "updates may not modify existing certificate content")


def _certificate_problem(encoded: str) -> str:
    from cryptography import x509  # slow to import

    if b"-----BEGIN CERTIFICATE-----" not in (pem := base64.b64decode(encoded)):
        return "must contain at least one CERTIFICATE PEM block"
    try:
        x509.load_pem_x509_certificates(pem)
    except (ValueError, x509.InvalidVersion):
        return "x509: malformed certificate"
    return ""
