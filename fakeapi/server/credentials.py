"""The certificate authority, serving certificate and admin token that are made for each cluster."""

import base64
import ipaddress
import secrets
import ssl
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

from fakeapi.meta import realtime
from fakeapi.meta.objects import Obj

_NAMES = ("127.0.0.1", "::1", "localhost", "kubernetes", "kubernetes.default", "kubernetes.default.svc")
_CA_NAME = x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, "fakeapi-ca")])


@dataclass(frozen=True, repr=False)
class Credentials:
    ca_certificate: str
    serving_key_and_certificate: str
    token: str

    @classmethod
    def generate(cls, names: Iterable[str] = ()) -> "Credentials":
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
        ca_pem, serving_pem = (each.sign(ca_key, hashes.SHA256()).public_bytes(pem) for each in (ca, serving))
        key_pem = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
        return cls(ca_pem.decode(), (key_pem + serving_pem).decode(), secrets.token_hex(32))

    def ssl_context(self) -> ssl.SSLContext:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        with tempfile.TemporaryDirectory() as folder:  # the ssl module loads keys only from files
            path = Path(folder, "serving.pem")
            path.write_text(self.serving_key_and_certificate)
            context.load_cert_chain(path)
        return context

    def kubeconfig(self, url: str) -> Obj:
        cluster = {"server": url, "certificate-authority-data": base64.b64encode(self.ca_certificate.encode()).decode()}
        return {
            "apiVersion": "v1",
            "kind": "Config",
            "current-context": "fakeapi",
            "clusters": [{"name": "fakeapi", "cluster": cluster}],
            "users": [{"name": "admin", "user": {"token": self.token}}],
            "contexts": [
                {"name": "fakeapi", "context": {"cluster": "fakeapi", "user": "admin", "namespace": "default"}}
            ],
        }


def _certificate(subject: x509.Name, key: ec.EllipticCurvePrivateKey) -> x509.CertificateBuilder:
    now = datetime.fromtimestamp(realtime.wall(), UTC)
    return x509.CertificateBuilder(
        issuer_name=_CA_NAME,
        subject_name=subject,
        public_key=key.public_key(),
        serial_number=x509.random_serial_number(),
        not_valid_before=(now - timedelta(days=1)).replace(tzinfo=None),
        not_valid_after=(now + timedelta(days=365)).replace(tzinfo=None),
    ).add_extension(x509.SubjectKeyIdentifier.from_public_key(key.public_key()), critical=False)


def _subject(name: str) -> x509.GeneralName:
    try:
        return x509.IPAddress(ipaddress.ip_address(name))
    except ValueError:
        return x509.DNSName(name)
