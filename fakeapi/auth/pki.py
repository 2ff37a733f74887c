"""The certificate authority that is made for each cluster, and the certificates that it issues."""

import ipaddress
import secrets
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime, timedelta

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, rsa
from cryptography.hazmat.primitives.asymmetric.types import CertificatePublicKeyTypes
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

from fakeapi.meta import realtime

from .jwt import private_pem
from .keyring import Keyring

_NAMES = ("127.0.0.1", "::1", "localhost", "kubernetes", "kubernetes.default", "kubernetes.default.svc")
_CA_NAME = x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, "fakeapi-ca")])
_PEM = serialization.Encoding.PEM
_DECADE = 3650 * 86400
_PURPOSES = {"client auth": ExtendedKeyUsageOID.CLIENT_AUTH, "server auth": ExtendedKeyUsageOID.SERVER_AUTH}


def generate(names: Iterable[str] = ()) -> Keyring:
    """`names` are further host names and addresses by which clients reach the server."""
    ca_key, key = ec.generate_private_key(ec.SECP256R1()), ec.generate_private_key(ec.SECP256R1())
    # Python 3.13 verifies strictly, and refuses a chain that lacks any of these extensions.
    ca = (
        _certificate(_CA_NAME, ca_key.public_key())
        .add_extension(x509.BasicConstraints(ca=True, path_length=0), critical=True)
        .add_extension(x509.KeyUsage(True, False, False, False, False, True, True, False, False), critical=True)
    )
    serving = (
        _certificate(x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, "fakeapi")]), key.public_key())
        .add_extension(x509.SubjectAlternativeName(map(_subject, dict.fromkeys([*_NAMES, *names]))), critical=False)
        .add_extension(x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]), critical=False)
        .add_extension(x509.AuthorityKeyIdentifier.from_issuer_public_key(ca_key.public_key()), critical=False)
    )
    with realtime.real_datetime_classes():
        ca_pem, serving_pem = (each.sign(ca_key, hashes.SHA256()).public_bytes(_PEM) for each in (ca, serving))
    return Keyring(
        ca_certificate=ca_pem.decode(),
        serving_key_and_certificate=private_pem(key) + serving_pem.decode(),
        token=secrets.token_hex(32),
        signer_certificate=ca_pem.decode(),
        signer_key=private_pem(ca_key),
    )


def sign(keyring: Keyring, request_pem: bytes, usages: Sequence[str], seconds: int) -> str:
    """Returns a certificate for the subject, the key and the alternative names of a request."""
    request, ca_key = (
        x509.load_pem_x509_csr(request_pem),
        serialization.load_pem_private_key(keyring.signer_key.encode(), None),
    )
    assert isinstance(ca_key, ec.EllipticCurvePrivateKey)
    builder = (
        _certificate(request.subject, request.public_key(), backdated=300, seconds=seconds)
        .add_extension(x509.BasicConstraints(ca=False, path_length=None), critical=True)
        .add_extension(x509.ExtendedKeyUsage(_PURPOSES[each] for each in usages if each in _PURPOSES), critical=False)
        .add_extension(x509.AuthorityKeyIdentifier.from_issuer_public_key(ca_key.public_key()), critical=False)
    )
    signs, enciphers = "digital signature" in usages, "key encipherment" in usages
    if signs or enciphers:
        builder = builder.add_extension(x509.KeyUsage(signs, False, enciphers, *[False] * 6), critical=True)
    for extension in request.extensions:
        if isinstance(extension.value, x509.SubjectAlternativeName):
            builder = builder.add_extension(extension.value, critical=False)
    with realtime.real_datetime_classes():
        return builder.sign(ca_key, hashes.SHA256()).public_bytes(_PEM).decode()


def client_certificate(keyring: Keyring, user: str, groups: Sequence[str]) -> tuple[str, str]:
    """Returns a certificate with which that user can log in, and its key.

    The key is RSA in PKCS #1, as kubeadm's is. Java's fabric8 cannot read an EC key in PKCS #8.
    """
    key = rsa.generate_private_key(65537, 2048)
    parts = [*((NameOID.ORGANIZATION_NAME, group) for group in groups), (NameOID.COMMON_NAME, user)]
    subject = x509.Name(x509.NameAttribute(*part) for part in parts)
    request = x509.CertificateSigningRequestBuilder(subject).sign(key, hashes.SHA256()).public_bytes(_PEM)
    key_pem = key.private_bytes(_PEM, serialization.PrivateFormat.TraditionalOpenSSL, serialization.NoEncryption())
    return sign(keyring, request, ("digital signature", "client auth"), _DECADE), key_pem.decode()


def _certificate(
    subject: x509.Name, key: CertificatePublicKeyTypes, backdated: int = 86400, seconds: int = _DECADE
) -> x509.CertificateBuilder:
    now = datetime.fromtimestamp(realtime.wall(), UTC)
    return x509.CertificateBuilder(
        issuer_name=_CA_NAME,
        subject_name=subject,
        public_key=key,
        serial_number=x509.random_serial_number(),
        not_valid_before=(now - timedelta(seconds=backdated)).replace(tzinfo=None),
        not_valid_after=(now + timedelta(seconds=seconds)).replace(tzinfo=None),
    ).add_extension(x509.SubjectKeyIdentifier.from_public_key(key), critical=False)


def _subject(name: str) -> x509.GeneralName:
    try:
        return x509.IPAddress(ipaddress.ip_address(name))
    except ValueError:
        return x509.DNSName(name)
