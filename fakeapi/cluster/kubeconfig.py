"""The kubeconfig file of a cluster. A file that holds anything of the user's is never replaced or removed."""

import base64
import contextlib
from collections.abc import Sequence
from pathlib import Path

import orjson

from fakeapi.auth.keyring import Keyring
from fakeapi.meta.identity import User
from fakeapi.meta.objects import Obj
from fakeapi.schema import yaml

from . import files

# An extension, unlike a comment, survives when `kubectl config` or `oc project` rewrites the file.
_MARK = {"name": "fakeapi.test", "extension": {"temporary": True}}


def document(url: str, ca_certificate: str, user: str, credentials: Obj, namespace: str = "default") -> Obj:
    cluster = {"server": url, "certificate-authority-data": _encoded(ca_certificate)}
    return {
        "apiVersion": "v1",
        "kind": "Config",
        "current-context": "fakeapi",
        "clusters": [{"name": "fakeapi", "cluster": cluster}],
        "users": [{"name": user, "user": credentials}],
        "contexts": [{"name": "fakeapi", "context": {"cluster": "fakeapi", "user": user, "namespace": namespace}}],
    }


def of_admin(url: str, keyring: Keyring, user: User | None) -> Obj:
    """Returns a cluster's own kubeconfig. The context `fakeapi` always has the token, for the `fakeapi` commands."""
    config = document(url, keyring.ca_certificate, "admin", {"token": keyring.token})
    if user is not None:
        context = {"cluster": "fakeapi", "user": user.name, "namespace": "default"}
        config["users"].insert(0, {"name": user.name, "user": certified(keyring, user.name, user.groups)})
        config["contexts"].insert(0, {"name": f"{user.name}@fakeapi", "context": context})
        config["current-context"] = config["contexts"][0]["name"]
    return config


def certified(keyring: Keyring, user: str, groups: Sequence[str]) -> Obj:
    """Returns the credentials of a user who logs in with a client certificate."""
    from fakeapi.auth import pki

    certificate, key = pki.client_certificate(keyring, user, groups)
    return {"client-certificate-data": _encoded(certificate), "client-key-data": _encoded(key)}


def _encoded(pem: str) -> str:
    return base64.b64encode(pem.encode()).decode()


def check_writable(path: Path) -> None:
    if path.exists() and not (path.is_file() and _is_disposable(path.read_bytes())):
        raise FileExistsError(f"{path} exists and is not a kubeconfig that fakeapi wrote; choose another path")


def write(path: Path, config: Obj) -> None:
    """The file appears whole, and only its owner may read it."""
    check_writable(path)
    clusters = [entry | {"cluster": entry["cluster"] | {"extensions": [_MARK]}} for entry in config["clusters"]]
    try:
        path.resolve().parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise type(error)(f"cannot save to {path}: {error.strerror}") from None
    files.write(path, orjson.dumps(config | {"clusters": clusters}, option=orjson.OPT_INDENT_2) + b"\n", durable=False)


def remove(path: Path, token: str) -> None:
    """Leaves a file that a later cluster has taken over."""
    with contextlib.suppress(OSError):
        content = path.read_bytes()
        if token.encode() in content and _is_disposable(content):
            path.resolve().unlink()


def _is_disposable(content: bytes) -> bool:
    """Whether it is empty, as `mktemp` leaves it, or names only servers of ours."""
    if not content:
        return True
    try:
        clusters = [entry["cluster"] for entry in yaml.load_first(content)["clusters"]]
        ours = {cluster["server"] for cluster in clusters if _MARK in cluster.get("extensions", ())}
        return bool(ours) and all(cluster["server"] in ours for cluster in clusters)
    except (ValueError, LookupError, TypeError, AttributeError):
        return False
