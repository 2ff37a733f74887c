"""The authority that signs Services' certificates. It is made on first use, and lives in a Secret."""

import base64
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

from fakeapi.meta import realtime
from fakeapi.meta.objects import Obj
from fakeapi.resources.core.namespace import NAMESPACES
from fakeapi.resources.core.secret import SECRETS
from fakeapi.runtime.client import Client

NAMESPACE = "openshift-service-ca"
SIGNING_KEY = NAMESPACE, "signing-key"
SIGNER = "openshift-service-serving-signer"
LIFETIME = timedelta(days=730)
_PEM = serialization.Encoding.PEM
_LONGEST_COMMON_NAME = 64


async def signing_key(api: Client) -> Obj:
    """Returns the data of the authority's Secret."""
    if (secret := api.find(SECRETS, SIGNING_KEY)) is None:
        if api.find(NAMESPACES, ("", NAMESPACE)) is None:
            await api.create(NAMESPACES, {"metadata": {"name": NAMESPACE}})
        key = ec.generate_private_key(ec.SECP256R1())
        request = (
            _request(SIGNER, key, _name(SIGNER))
            .add_extension(x509.BasicConstraints(ca=True, path_length=None), critical=True)
            .add_extension(x509.KeyUsage(True, False, False, False, False, True, False, False, False), critical=True)
        )
        metadata = {"namespace": NAMESPACE, "name": SIGNING_KEY[1]}
        secret = await api.create(
            SECRETS, {"metadata": metadata, "type": "kubernetes.io/tls", "data": _data(request, key, key)}
        )
    data: Obj = secret["data"]
    return data


async def bundle(api: Client) -> str:
    return base64.b64decode((await signing_key(api))["tls.crt"]).decode(errors="replace")


def issue(authority: Obj, hosts: Sequence[str]) -> Obj:
    """Returns the data of a TLS Secret. Raises ValueError if someone has damaged the authority's Secret."""
    chain = base64.b64decode(authority["tls.crt"])
    signer = serialization.load_pem_private_key(base64.b64decode(authority["tls.key"]), None)
    if not isinstance(signer, ec.EllipticCurvePrivateKey):
        raise ValueError("fakeapi signs only with an EC key")
    key = ec.generate_private_key(ec.SECP256R1())
    request = (
        _request(hosts[0], key, x509.load_pem_x509_certificate(chain).subject)
        .add_extension(x509.SubjectAlternativeName(map(x509.DNSName, hosts)), critical=False)
        .add_extension(x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]), critical=False)
        .add_extension(x509.AuthorityKeyIdentifier.from_issuer_public_key(signer.public_key()), critical=False)
    )
    return _data(request, key, signer, chain)


def _name(common_name: str) -> x509.Name:
    return x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, common_name[:_LONGEST_COMMON_NAME])])


def _request(subject: str, key: ec.EllipticCurvePrivateKey, issuer: x509.Name) -> x509.CertificateBuilder:
    """Clients check a certificate against the wall clock, so cluster time plays no part."""
    now = datetime.fromtimestamp(realtime.wall(), UTC).replace(tzinfo=None)
    request = x509.CertificateBuilder(
        issuer, _name(subject), key.public_key(), x509.random_serial_number(), now - timedelta(days=1), now + LIFETIME
    )
    return request.add_extension(x509.SubjectKeyIdentifier.from_public_key(key.public_key()), critical=False)


def _data(
    request: x509.CertificateBuilder,
    key: ec.EllipticCurvePrivateKey,
    signer: ec.EllipticCurvePrivateKey,
    chain: bytes = b"",
) -> Obj:
    with realtime.real_datetime_classes():
        certificate = request.sign(signer, hashes.SHA256()).public_bytes(_PEM)
    private = key.private_bytes(_PEM, serialization.PrivateFormat.TraditionalOpenSSL, serialization.NoEncryption())
    return {"tls.crt": base64.b64encode(certificate + chain).decode(), "tls.key": base64.b64encode(private).decode()}
