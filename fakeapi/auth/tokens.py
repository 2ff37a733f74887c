"""Issues tokens and certificates. Upstream: pkg/serviceaccount."""

import uuid
from collections.abc import Mapping, Sequence

from fakeapi.meta.clock import Clock
from fakeapi.meta.identity import account_user
from fakeapi.meta.objects import NOTHING, Obj, name_of, namespace_of, uid_of
from fakeapi.rest.authenticator import ISSUER, TokenIssuer

from .keyring import Keyring

SECRET_ISSUER, SECRET_CLAIM = "kubernetes/serviceaccount", "kubernetes.io/serviceaccount"
USER_ISSUER = "fakeapi.test"


class Tokens(TokenIssuer):
    def __init__(self, keyring: Keyring, clock: Clock, *, openshift: bool) -> None:
        self._keyring, self._clock, self._openshift = keyring, clock, openshift

    def for_account(
        self, account: Obj, seconds: int, audiences: Sequence[str] = (ISSUER,), bound_to: Mapping[str, Obj] = NOTHING
    ) -> str:
        now, namespace, name = int(self._clock.now()), namespace_of(account), name_of(account)
        about = {"namespace": namespace, "serviceaccount": {"name": name, "uid": uid_of(account)}, **bound_to}
        return self._keyring.for_tokens.sign(
            {"iss": ISSUER, "sub": account_user(namespace, name).name, "aud": list(audiences)}
            | {"iat": now, "nbf": now, "exp": now + seconds, "jti": str(uuid.uuid4()), "kubernetes.io": about}
        )

    def for_secret(self, account: Obj, secret: Obj) -> str:
        about = {
            "namespace": namespace_of(account),
            "secret.name": name_of(secret),
            "service-account.name": name_of(account),
            "service-account.uid": uid_of(account),
        }
        claims = {f"{SECRET_CLAIM}/{name}": value for name, value in about.items()}
        subject = account_user(namespace_of(account), name_of(account)).name
        return self._keyring.for_tokens.sign(claims | {"iss": SECRET_ISSUER, "sub": subject})

    def for_user(self, name: str, groups: Sequence[str] = ()) -> str:
        if self._openshift:
            groups = [*groups, "system:authenticated:oauth"]  # as after `oc login`
        return self._keyring.for_tokens.sign({"iss": USER_ISSUER, "sub": name, "groups": list(groups)})

    def certificate_for(self, request: bytes, usages: Sequence[str], seconds: int) -> str:
        from . import pki

        return pki.sign(self._keyring, request, usages, seconds)
