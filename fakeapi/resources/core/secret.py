"""Secret. Upstream: pkg/registry/core/secret."""

import base64
import re
from collections.abc import Iterator, Mapping

import orjson

from fakeapi.meta import checks, field, names
from fakeapi.meta.checks import Errors
from fakeapi.meta.objects import Obj, annotations_of
from fakeapi.rest.columns import AGE, NAME, Column, selectable
from fakeapi.rest.interfaces import Resource
from fakeapi.rest.strategy import Strategy, WriteContext

from .configmap import MAX_BYTES, keep_blanks, validate_frozen

_DOCKER_KEYS = {"kubernetes.io/dockercfg": ".dockercfg", "kubernetes.io/dockerconfigjson": ".dockerconfigjson"}
ACCOUNT_NAME, ACCOUNT_UID = "kubernetes.io/service-account.name", "kubernetes.io/service-account.uid"
PEM_BLOCK = re.compile(rb"^-----BEGIN ([^\n-]+)-----\r?\n[^-]*-----END \1-----", re.MULTILINE)
_JSON_TYPES = {list: "array", str: "string", bool: "bool"}


def _decoded(secret: Obj) -> dict[str, bytes]:
    return {key: base64.b64decode(value or "") for key, value in secret.get("data", {}).items()}


def _validate_type(secret: Obj, data: Mapping[str, bytes]) -> Errors:
    """What each well-known type must hold."""
    missing: list[str] = []
    match secret["type"]:
        case "kubernetes.io/service-account-token" if not annotations_of(secret).get(ACCOUNT_NAME):
            yield field.required(f"metadata.annotations[{ACCOUNT_NAME}]")
        case "kubernetes.io/basic-auth" if "username" not in data and "password" not in data:
            missing = ["username", "password"]
        case "kubernetes.io/ssh-auth" if not data.get("ssh-privatekey"):
            missing = ["ssh-privatekey"]
        case "kubernetes.io/tls":
            missing = [key for key in ("tls.crt", "tls.key") if key not in data]
        case other if key := _DOCKER_KEYS.get(other):
            if key not in data:
                missing = [key]
            elif problem := _not_a_json_object(data[key]):
                yield field.invalid(f"data[{key}]", "<secret contents redacted>", problem)
    for key in missing:
        yield field.required(f"data[{key}]")


def _not_a_json_object(text: bytes) -> str:
    try:
        value = orjson.loads(text.decode(errors="replace"))
    except orjson.JSONDecodeError as error:
        if error.pos >= len(error.doc.rstrip()):
            return "unexpected end of JSON input"
        return f"invalid character {error.doc[error.pos]!r} looking for beginning of value"
    if value is None or isinstance(value, dict):
        return ""
    found = _JSON_TYPES.get(type(value), "number")
    return f"json: cannot unmarshal {found} into Go value of type map[string]interface {{}}"


def _key_pair_problem(certificate: bytes, key: bytes) -> str:
    """Why a TLS server could not use this pair, in the words of Go's crypto/tls."""
    for text, wanted, input_name in ((certificate, b"CERTIFICATE", "certificate"), (key, b"PRIVATE KEY", "key")):
        if not (blocks := PEM_BLOCK.findall(text)):
            return f"tls: failed to find any PEM data in {input_name} input"
        if not any(block.endswith(wanted) for block in blocks):
            if input_name == "key":
                return "tls: found a certificate rather than a key in the PEM for the private key"
            found = "but did find a private key; PEM inputs may have been switched"
            return f"tls: failed to find certificate PEM data in certificate input, {found}"

    from cryptography import exceptions, x509
    from cryptography.hazmat.primitives.serialization import load_pem_private_key

    try:
        public = x509.load_pem_x509_certificate(certificate).public_key()
    except (ValueError, x509.InvalidVersion, exceptions.UnsupportedAlgorithm):
        return "x509: malformed certificate"
    try:
        derived = load_pem_private_key(key, None, unsafe_skip_rsa_key_validation=True).public_key()
    except (ValueError, TypeError, exceptions.UnsupportedAlgorithm):
        return "tls: failed to parse private key"
    if type(derived) is not type(public):
        return "tls: private key type does not match public key type"
    return "" if derived == public else "tls: private key does not match public key"


class SecretStrategy(Strategy):
    def default(self, draft: Obj) -> None:
        draft.setdefault("type", "Opaque")
        for key, text in draft.pop("stringData", {}).items():
            draft.setdefault("data", {})[key] = base64.b64encode(text.encode()).decode()

    def prepare_update(self, draft: Obj, old: Obj, call: WriteContext) -> None:
        keep_blanks(draft, old, "data")

    def validate(self, obj: Obj) -> Errors:
        data = _decoded(obj)
        for key in data:
            yield from checks.follows(names.data_key, f"data[{key}]", key)
        if sum(map(len, data.values())) > MAX_BYTES:
            yield field.too_long("data", MAX_BYTES)
        yield from _validate_type(obj, data)

    def validate_update(self, new: Obj, old: Obj) -> Errors:
        yield from checks.unchanged("type", new["type"], old["type"])
        yield from validate_frozen(new, old, "data")
        yield from self.validate(new)

    def warnings(self, new: Obj, old: Obj | None) -> Iterator[str]:
        if new["type"] == "kubernetes.io/tls":
            data = _decoded(new)
            if problem := _key_pair_problem(data["tls.crt"], data["tls.key"]):
                yield problem


SECRETS = Resource(
    api_version="v1",
    kind="Secret",
    plural="secrets",
    namespaced=True,
    strategy=SecretStrategy(),
    fields=selectable("type"),
    columns=(
        NAME,
        Column("Type", lambda obj, now: obj["type"]),
        Column("Data", lambda obj, now: len(obj.get("data", ()))),
        AGE,
    ),
)
