"""Checks a password against the HTPasswd identity providers of the OAuth object `cluster`.

Upstream: pkg/authenticator/password/htpasswd in openshift/oauth-server.
"""

import base64
import hashlib
import hmac
import re
from collections.abc import Iterator, Mapping

from fakeapi.meta.objects import Obj, dig
from fakeapi.resources.core.secret import SECRETS
from fakeapi.resources.openshift.config.singletons import CONFIG_NAMESPACE, OAUTHS, items, spec_of, text
from fakeapi.rest.reader import Reader

_BCRYPT = re.compile(r"\$2[aby]\$(0[4-9]|1[0-7])\$[./A-Za-z0-9]{53}")
"""The costs are those that `htpasswd` offers."""
_BCRYPT_BYTES = 72


class UnknownHash(Exception):
    """A user's password is stored in a form that fakeapi cannot check."""


def _sha(password: bytes) -> str:
    return "{SHA}" + base64.b64encode(hashlib.sha1(password).digest()).decode()


def manifests(passwords: Mapping[str, str]) -> list[Obj]:
    """Returns the objects that let these users log in, which are those that CRC has for its own."""
    lines = "".join(f"{name}:{_sha(password.encode())}\n" for name, password in passwords.items())
    provider = {"name": "htpasswd", "type": "HTPasswd", "htpasswd": {"fileData": {"name": "htpass-secret"}}}
    secret = {"metadata": {"namespace": CONFIG_NAMESPACE, "name": "htpass-secret"}, "stringData": {"htpasswd": lines}}
    oauth = {"metadata": {"name": "cluster"}, "spec": {"identityProviders": [provider]}}
    return [
        {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": CONFIG_NAMESPACE}},
        {"apiVersion": "v1", "kind": "Secret"} | secret,
        {"apiVersion": OAUTHS.api_version, "kind": OAUTHS.kind} | oauth,
    ]


def providers(reader: Reader) -> list[Obj]:
    return [each for each in items(spec_of(reader, OAUTHS), "identityProviders") if text(each, "type") == "HTPasswd"]


def hashes(reader: Reader, name: str) -> Iterator[tuple[Obj, str]]:
    """Yields each provider that knows a user, with the hash that it has."""
    for provider in providers(reader):
        secret = reader.find(SECRETS, (CONFIG_NAMESPACE, text(provider, "htpasswd", "fileData", "name")))
        lines = base64.b64decode(dig(secret, "data", "htpasswd", default="")).decode(errors="replace").splitlines()
        if stored := dict(line.strip().partition(":")[::2] for line in lines).get(name):
            yield provider, stored


def matches(password: bytes, stored: str) -> bool:
    """It can take seconds, so call it on a thread. Raises UnknownHash."""
    if stored.startswith("{SHA}"):
        return hmac.compare_digest(_sha(password).encode(), stored.encode())
    if not _BCRYPT.fullmatch(stored):
        raise UnknownHash
    import bcrypt

    return bcrypt.checkpw(password[:_BCRYPT_BYTES], stored.encode())
