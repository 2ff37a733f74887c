"""The paths that are no resource: version, health, discovery, OpenAPI and the keys that verify tokens."""

import hashlib

import orjson
from aiohttp import web

from fakeapi.auth.keyring import Keyring
from fakeapi.meta.objects import Obj
from fakeapi.resources.apiregistration.apiservice import api_version_of
from fakeapi.rest.authenticator import ISSUER
from fakeapi.rest.interfaces import Resource
from fakeapi.rest.served import ServedResources

from . import negotiation, openapi, responses
from .aggregator import Aggregator
from .discovery import AGGREGATED, Discovery
from .request_body import JSON
from .version import VERSION

_HEALTH = ("healthz", "livez", "readyz")
_OPENID = (".well-known/openid-configuration", "openid/v1/jwks")
_V2_PROTOBUF = "application/com.github.proto-openapi.spec.v2.v1.0+protobuf"
_V2_FORMS = dict.fromkeys((JSON, "*/*", "application/*"), JSON) | dict.fromkeys(
    (_V2_PROTOBUF, _V2_PROTOBUF.replace("v2.v1", "v2@v1")), _V2_PROTOBUF
)


def not_found() -> web.Response:
    return responses.text("404 page not found\n", 404)


class NonResourceHandler:
    def __init__(self, resources: ServedResources[Resource], keyring: Keyring, aggregator: Aggregator) -> None:
        self._resources, self._keyring, self._aggregator = resources, keyring, aggregator
        self._source: tuple[int, list[str]] = -1, []
        self._discovery = Discovery(())
        self._openapi: dict[str, bytes] = {}

    @property
    def discovery(self) -> Discovery:
        delegated = list(map(api_version_of, self._aggregator.api_services()))
        if self._source != (source := (self._resources.revision, delegated)):
            self._source, self._discovery, self._openapi = source, Discovery(self._resources, delegated), {}
        return self._discovery

    async def answer(self, request: web.BaseRequest, parts: list[str]) -> web.Response:
        match parts:
            case [check] | [check, "ping" | "etcd"] if check in _HEALTH:
                verbose = f"[+]ping ok\n{check} check passed\n"
                return responses.text(verbose if "verbose" in request.query else "ok")
            case ["api" | "apis" as root] if _wants_aggregated(request):
                delegated = await self._aggregator.versions() if root == "apis" else {}
                groups = self.discovery.aggregated(delegated, core=root == "api")
                return _cacheable(request, orjson.dumps(groups), AGGREGATED)
            case ["openapi", "v2"]:
                return self._openapi_v2(request)
            case ["openapi", "v3", "api" | "apis", *names]:
                return self._openapi_document("/".join(names))
            case ["openid", "v1", "jwks"]:
                keys = [self._keyring.for_tokens.public_jwk]
                return responses.document({"keys": keys}, content_type="application/jwk-set+json")
        found = self._document(request, parts)
        return not_found() if found is None else responses.document(found)

    def _document(self, request: web.BaseRequest, parts: list[str]) -> Obj | None:
        discovery = self.discovery
        api_versions = [api_version for versions in discovery.groups.values() for api_version in versions]
        match parts:
            case []:
                fixed = ("api", "apis", "metrics", "openapi/v2", "openapi/v3", "version", *_HEALTH, *_OPENID)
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
                return openapi.index(list(filter(discovery.resources, api_versions)))
        return None

    def _openapi_v2(self, request: web.BaseRequest) -> web.Response:
        from . import openapi_protobuf, openapi_v2

        offered = negotiation.offers(request.headers.get("Accept") or JSON)
        if not (form := next((_V2_FORMS[kind] for kind, _ in offered if kind in _V2_FORMS), "")):
            return web.Response(status=406, headers={"Vary": "Accept"})
        groups = self.discovery.groups.values()
        if form not in self._openapi:
            document = openapi_v2.document(each for group in groups for served in group.values() for each in served)
            self._openapi[form] = orjson.dumps(document) if form == JSON else openapi_protobuf.dump(document)
        response = _cacheable(request, self._openapi[form], form)
        del response.headers["Cache-Control"]
        return response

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
