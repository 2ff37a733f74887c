"""The certificate authority, serving certificate and admin token that are made for each cluster."""

import ipaddress
import secrets
import ssl
import tempfile
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

from fakeapi.meta import realtime

from .jwt import Keyring, private_pem

_NAMES = ("127.0.0.1", "::1", "localhost", "kubernetes", "kubernetes.default", "kubernetes.default.svc")
_CA_NAME = x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, "fakeapi-ca")])


def generate(names: Iterable[str] = ()) -> Keyring:
    """`names` are further host names and addresses by which clients reach the server."""
    ca_key, key = ec.generate_private_key(ec.SECP256R1()), ec.generate_private_key(ec.SECP256R1())
    # Python 3.13 verifies strictly, and refuses a chain that lacks any of these extensions.
    ca = (
        _certificate(_CA_NAME, ca_key)
        .add_extension(x509.BasicConstraints(ca=True, path_length=0), critical=True)
        .add_extension(x509.KeyUsage(True, False, False, False, False, True, True, False, False), critical=True)
    )
    serving = (
        _certificate(x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, "fakeapi")]), key)
        .add_extension(x509.SubjectAlternativeName(map(_subject, dict.fromkeys([*_NAMES, *names]))), critical=False)
        .add_extension(x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]), critical=False)
        .add_extension(x509.AuthorityKeyIdentifier.from_issuer_public_key(ca_key.public_key()), critical=False)
    )
    pem = serialization.Encoding.PEM
    with realtime.real_datetime_classes():
        ca_pem, serving_pem = (each.sign(ca_key, hashes.SHA256()).public_bytes(pem) for each in (ca, serving))
    return Keyring(
        ca_certificate=ca_pem.decode(),
        serving_key_and_certificate=private_pem(key) + serving_pem.decode(),
        token=secrets.token_hex(32),
    )


def ssl_context(keyring: Keyring) -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.num_tickets = 0  # they slow each handshake, and Kubernetes' clients resume no session
    with tempfile.TemporaryDirectory() as folder:  # the ssl module loads keys only from files
        path = Path(folder, "serving.pem")
        path.write_text(keyring.serving_key_and_certificate)
        context.load_cert_chain(path)
    return context


def _certificate(subject: x509.Name, key: ec.EllipticCurvePrivateKey) -> x509.CertificateBuilder:
    now = datetime.fromtimestamp(realtime.wall(), UTC)
    return x509.CertificateBuilder(
        issuer_name=_CA_NAME,
        subject_name=subject,
        public_key=key.public_key(),
        serial_number=x509.random_serial_number(),
        not_valid_before=(now - timedelta(days=1)).replace(tzinfo=None),
        not_valid_after=(now + timedelta(days=3650)).replace(tzinfo=None),
    ).add_extension(x509.SubjectKeyIdentifier.from_public_key(key.public_key()), critical=False)


def _subject(name: str) -> x509.GeneralName:
    try:
        return x509.IPAddress(ipaddress.ip_address(name))
    except ValueError:
        return x509.DNSName(name)
