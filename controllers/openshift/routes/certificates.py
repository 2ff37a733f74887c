"""A Route's certificates must parse and fit their key. Trust and expiry are not checked."""

from cryptography import exceptions, x509
from cryptography.hazmat.primitives.serialization import load_pem_private_key

from fakeapi.meta import field
from fakeapi.meta.checks import Errors
from fakeapi.meta.objects import Obj
from fakeapi.resources.openshift.route.validation import redacted

_NO_CERTIFICATES = "data does not contain any valid RSA or ECDSA certificates"
_UNREADABLE = {
    "caCertificate": f"failed to parse CA certificate: {_NO_CERTIFICATES}",
    "certificate": _NO_CERTIFICATES,
    "destinationCACertificate": f"failed to parse destination CA certificate: {_NO_CERTIFICATES}",
}


def problems(tls: Obj) -> Errors:
    for part, detail in _UNREADABLE.items():
        if part in tls and _certified_key(tls[part]) is None:
            yield redacted(part, detail)
    if "certificate" not in tls or (certified := _certified_key(tls["certificate"])) is None:
        return
    held = _held_key(tls.get("key") or tls["certificate"])  # one PEM text may hold both
    if held is None and "key" not in tls:
        yield field.invalid("spec.tls.key", "", "no key specified")
    elif held is None:
        yield redacted("key", "tls: failed to find any PEM data in key input")
    elif held != certified:
        yield redacted("key", "tls: private key does not match public key")


def _certified_key(pem: str) -> object:
    try:
        return x509.load_pem_x509_certificates(pem.encode())[0].public_key()
    except (ValueError, exceptions.UnsupportedAlgorithm, x509.InvalidVersion):
        return None


def _held_key(pem: str) -> object:
    """The public half of a private key, which is all that is used of it."""
    try:
        return load_pem_private_key(pem.encode(), None, unsafe_skip_rsa_key_validation=True).public_key()
    except (ValueError, TypeError, exceptions.UnsupportedAlgorithm):
        return None
