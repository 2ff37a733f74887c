"""The paths that are no resource: version, health, discovery, OpenAPI and the keys that verify tokens."""

import hashlib

import orjson
from aiohttp import web

from fakeapi.auth.jwt import Keyring
from fakeapi.meta.objects import Obj
from fakeapi.rest.authenticator import ISSUER
from fakeapi.rest.interfaces import Resource
from fakeapi.rest.served import ServedResources

from . import negotiation, openapi, responses
from .discovery import AGGREGATED, Discovery
from .version import VERSION

_HEALTH = ("healthz", "livez", "readyz")
_OPENID = (".well-known/openid-configuration", "openid/v1/jwks")


def not_found() -> web.Response:
    return responses.text("404 page not found\n", 404)


class NonResourceHandler:
    def __init__(self, resources: ServedResources[Resource], keyring: Keyring) -> None:
        self._resources, self._keyring = resources, keyring
        self._revision = -1
        self._discovery = Discovery(())
        self._openapi: dict[str, bytes] = {}

    @property
    def discovery(self) -> Discovery:
        if self._revision != self._resources.revision:
            self._revision, self._discovery, self._openapi = self._resources.revision, Discovery(self._resources), {}
        return self._discovery

    def answer(self, request: web.BaseRequest, parts: list[str]) -> web.Response:
        match parts:
            case [check] | [check, "ping" | "etcd"] if check in _HEALTH:
                verbose = f"[+]ping ok\n{check} check passed\n"
                return responses.text(verbose if "verbose" in request.query else "ok")
            case ["api" | "apis" as root] if _wants_aggregated(request):
                return _cacheable(request, orjson.dumps(self.discovery.aggregated(core=root == "api")), AGGREGATED)
            case ["openapi", "v2"]:
                # kubectl insists on v2 for a `kind: List` and reads it only as protobuf, in which this is a valid,
                # empty document. With it, validation is left to the server.
                return web.Response(body=b"", content_type="application/octet-stream")
            case ["openapi", "v3", "api" | "apis", *names]:
                return self._openapi_document("/".join(names))
            case ["openid", "v1", "jwks"]:
                return responses.document({"keys": [self._keyring.public_jwk]}, content_type="application/jwk-set+json")
        found = self._document(request, parts)
        return not_found() if found is None else responses.document(found)

    def _document(self, request: web.BaseRequest, parts: list[str]) -> Obj | None:
        discovery = self.discovery
        api_versions = [api_version for versions in discovery.groups.values() for api_version in versions]
        match parts:
            case []:
                fixed = ("api", "apis", "openapi/v2", "openapi/v3", "version", *_HEALTH, *_OPENID)
                return {"paths": sorted(f"/{path}" for path in (*fixed, *map(openapi.path_of, api_versions)))}
            case ["version"]:
                return VERSION
            case [".well-known", "openid-configuration"]:
                return _openid_configuration(request.host)
            case ["api"]:
                return discovery.core_versions(request.host)
            case ["apis"]:
                return discovery.group_list()
            case ["apis", group]:
                return discovery.group(group)
            case ["api", *names] | ["apis", *names]:
                return discovery.resource_list("/".join(names))
            case ["openapi", "v3"]:
                return openapi.index(api_versions)
        return None

    def _openapi_document(self, api_version: str) -> web.Response:
        if not (resources := self.discovery.resources(api_version)):
            return not_found()
        if api_version not in self._openapi:
            self._openapi[api_version] = orjson.dumps(openapi.document(resources))
        return responses.encoded(self._openapi[api_version])


def _cacheable(request: web.BaseRequest, body: bytes, content_type: str) -> web.Response:
    headers = {"Cache-Control": "public", "Vary": "Accept", "ETag": f'"{hashlib.sha512(body).hexdigest().upper()}"'}
    if request.headers.get("If-None-Match") == headers["ETag"]:
        return web.Response(status=304, headers=headers)
    return web.Response(body=body, headers=headers | {"Content-Type": content_type})


def _openid_configuration(host: str) -> Obj:
    return {
        "issuer": ISSUER,
        "jwks_uri": f"https://{host}/openid/v1/jwks",
        "response_types_supported": ["id_token"],
        "subject_types_supported": ["public"],
        "id_token_signing_alg_values_supported": ["ES256"],
    }


def _wants_aggregated(request: web.BaseRequest) -> bool:
    return any(
        parameters.get("as") == "APIGroupDiscoveryList" and parameters.get("v") == "v2"
        for _, parameters in negotiation.offers(request.headers.get("Accept", ""))
    )
