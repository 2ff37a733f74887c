"""Knows users by their client certificates. Upstream: k8s.io/apiserver/pkg/authentication/request/x509."""

import hashlib
from functools import lru_cache

from fakeapi.meta import realtime
from fakeapi.meta.identity import AUTHENTICATED, User
from fakeapi.rest.authenticator import Authenticated, Credentials, InvalidToken

_UID = "1.3.6.1.4.1.57683.2"


class ClientCertificate:
    """The common name is the user, and the organizations are the groups. The handshake has checked the signature."""

    def authenticate(self, credentials: Credentials) -> Authenticated | None:
        if credentials.connection is None or not (encoded := credentials.connection.getpeercert(binary_form=True)):
            return None
        user, start, end = _read(encoded)
        if start <= realtime.wall() <= end:
            return Authenticated(user) if user.name else None
        if credentials.token:
            return None
        raise InvalidToken


@lru_cache(maxsize=256)
def _read(encoded: bytes) -> tuple[User, float, float]:
    """Returns the user of a certificate, and from when until when it is valid."""
    from cryptography import x509

    certificate = x509.load_der_x509_certificate(encoded)
    names, groups, uids = (
        [str(each.value) for each in certificate.subject.get_attributes_for_oid(part)]
        for part in (x509.NameOID.COMMON_NAME, x509.NameOID.ORGANIZATION_NAME, x509.ObjectIdentifier(_UID))
    )
    extra = {"authentication.kubernetes.io/credential-id": [f"X509SHA256={hashlib.sha256(encoded).hexdigest()}"]}
    user = User("".join(names[-1:]), tuple(dict.fromkeys([*groups, AUTHENTICATED])), "".join(uids[:1]), extra)
    with realtime.real_datetime_classes():
        return user, certificate.not_valid_before_utc.timestamp(), certificate.not_valid_after_utc.timestamp()
