"""Signs and verifies the JSON Web Tokens of one cluster."""

import base64
import hashlib
import re
from functools import lru_cache

import orjson
from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, utils

from fakeapi.meta.objects import Obj

_ES256 = re.compile(r"([\w-]+\.([\w-]+))\.([\w-]{86})", re.ASCII)


class SigningKey:
    def __init__(self, pem: str) -> None:
        """Without a key, it makes one. Raises ValueError if there is one that cannot be read."""
        self.pem = pem or private_pem(ec.generate_private_key(ec.SECP256R1()))
        key = serialization.load_pem_private_key(self.pem.encode(), None)
        assert isinstance(key, ec.EllipticCurvePrivateKey)
        self._key = key
        self.public_jwk = _as_jwk(key.public_key())
        self.claims_of = lru_cache(maxsize=256)(self._verify)
        """The claims of a token that this key signed, which must not be changed. None for any other text."""

    def sign(self, claims: Obj) -> str:
        parts = {"alg": "ES256", "kid": self.public_jwk["kid"]}, claims
        signed = ".".join(_encode(orjson.dumps(part, option=orjson.OPT_SORT_KEYS)) for part in parts)
        r, s = utils.decode_dss_signature(self._key.sign(signed.encode(), ec.ECDSA(hashes.SHA256())))
        return f"{signed}.{_encode(r.to_bytes(32) + s.to_bytes(32))}"

    def _verify(self, token: str) -> Obj | None:
        if (parts := _ES256.fullmatch(token)) is None:
            return None
        raw = _decode(parts[3])
        signature = utils.encode_dss_signature(int.from_bytes(raw[:32]), int.from_bytes(raw[32:]))
        try:
            self._key.public_key().verify(signature, parts[1].encode(), ec.ECDSA(hashes.SHA256()))
        except InvalidSignature:
            return None
        claims: Obj = orjson.loads(_decode(parts[2]))
        return claims


def _as_jwk(public: ec.EllipticCurvePublicKey) -> Obj:
    encoded = public.public_bytes(serialization.Encoding.DER, serialization.PublicFormat.SubjectPublicKeyInfo)
    point = public.public_numbers()
    about = {"use": "sig", "kty": "EC", "kid": _encode(hashlib.sha256(encoded).digest()), "crv": "P-256"}
    return about | {"alg": "ES256", "x": _encode(point.x.to_bytes(32)), "y": _encode(point.y.to_bytes(32))}


def private_pem(key: ec.EllipticCurvePrivateKey) -> str:
    form = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    return key.private_bytes(*form).decode()


def _encode(data: bytes) -> str:
    return base64.urlsafe_b64encode(data).rstrip(b"=").decode()


def _decode(text: str) -> bytes:
    return base64.urlsafe_b64decode(text + "==")
