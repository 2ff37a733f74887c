"""Answers for the API groups that an APIService hands to a Service. Upstream: k8s.io/kube-aggregator/pkg/apiserver.

A Service that is mapped to a local address gets the requests. Behind any other no program runs, so while it is
available its group is taken to have no resources, unless fakeapi itself serves that group.
"""

import asyncio
import ssl
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress
from urllib.parse import quote

import aiohttp
import orjson
from aiohttp import web
from yarl import URL

from fakeapi.meta import conditions, errors
from fakeapi.meta.errors import ApiError
from fakeapi.meta.identity import User
from fakeapi.meta.objects import Obj, annotations_of
from fakeapi.resources.apiregistration.apiservice import API_SERVICES, api_version_of, by_remoteness
from fakeapi.resources.core.service.service import SERVICES
from fakeapi.rest.interfaces import Registry
from fakeapi.rest.webhook_client import ADDRESS, WebhookError

from . import discovery, request_body, responses, webhook_client

_DISCOVERY_SECONDS = 5
_AGGREGATOR = User("system:kube-aggregator", ("system:masters",))
_OF_ONE_HOP = ("connection", "content-length", "date", "host", "keep-alive", "server", "transfer-encoding")
_CREDENTIALS = ("authorization", "impersonate-", "x-remote-")


class Aggregator:
    def __init__(self, registry: Registry) -> None:
        self._registry, self._table = registry, registry.table(API_SERVICES)

    def api_services(self) -> list[Obj]:
        """Returns those that name a Service."""
        return self._table.lookup(by_remoteness, True)

    def responsible(self, parts: list[str]) -> Obj | None:
        """Returns the APIService that answers for a path, or None if fakeapi itself does."""
        if len(parts) < 3 or parts[0] != "apis":
            return None
        found = self._table.find(("", f"{parts[2]}.{parts[1]}"))
        return found if found is not None and "service" in found["spec"] and not self._stands_in(found) else None

    def _stands_in(self, api_service: Obj) -> bool:
        if not conditions.is_true(api_service, "Available") or self._address(api_service):
            return False
        return any(each.api_version == api_version_of(api_service) for each in self._registry.resources)

    def _address(self, api_service: Obj) -> str:
        wanted = api_service["spec"]["service"]
        service = self._registry.find(SERVICES, (wanted["namespace"], wanted["name"]))
        return "" if service is None else annotations_of(service).get(ADDRESS, "")

    async def answer(self, request: web.BaseRequest, api_service: Obj, user: User) -> web.StreamResponse:
        api_version, wanted = api_version_of(api_service), api_service["spec"]["service"]
        if not conditions.is_true(api_service, "Available"):
            raise responses.PlainError(503, "ServiceUnavailable", "service unavailable")
        if self._address(api_service):
            return await self._pass_on(request, api_service, user)
        if request.path.rstrip("/") == f"/apis/{api_version}":
            empty = {"kind": "APIResourceList", "apiVersion": "v1", "groupVersion": api_version, "resources": []}
            return responses.document(empty)
        raise errors.not_simulated(
            f"the program that serves {api_version}; to reach one that you run, give the Service "
            f'{wanted["namespace"]}/{wanted["name"]} the annotation {ADDRESS}: "127.0.0.1:PORT"'
        )

    async def versions(self) -> dict[str, list[Obj] | None]:
        """Returns the resources of each delegated API version for aggregated discovery, or None if they are unknown."""
        return {
            api_version_of(each): await self._resources(each)
            for each in self.api_services()
            if not self._stands_in(each)
        }

    async def _resources(self, api_service: Obj) -> list[Obj] | None:
        if not conditions.is_true(api_service, "Available"):
            return None
        if not self._address(api_service):
            return []
        api_version = api_version_of(api_service)
        with suppress(ApiError, TimeoutError, aiohttp.ClientError, ValueError, LookupError, TypeError):
            async with (
                asyncio.timeout(_DISCOVERY_SECONDS),
                self._send(api_service, "GET", f"/apis/{api_version}", {}, b"", _AGGREGATOR) as reply,
            ):
                return discovery.aggregated_from(orjson.loads(await reply.read())["resources"])
        return None

    async def _pass_on(self, request: web.BaseRequest, api_service: Obj, user: User) -> web.StreamResponse:
        if "Upgrade" in request.headers:
            raise errors.not_simulated("an upgraded connection to an APIService")
        headers = {
            name: value
            for name, value in request.headers.items()
            if name.lower() not in _OF_ONE_HOP and not name.lower().startswith(_CREDENTIALS)
        }
        body = await request_body.read(request)
        async with self._send(api_service, request.method, request.raw_path, headers, body, user) as reply:
            kept = [(name, value) for name, value in reply.headers.items() if name.lower() not in _OF_ONE_HOP]
            response = web.StreamResponse(status=reply.status, headers=kept)
            responses.add_common_headers(request, response)
            await response.prepare(request)
            try:
                async for chunk in reply.content.iter_any():
                    await response.write(chunk)
            except aiohttp.ClientError:
                responses.disconnect(request)
        return response

    @asynccontextmanager
    async def _send(
        self, api_service: Obj, method: str, path: str, headers: Mapping[str, str], body: bytes, user: User
    ) -> AsyncIterator[aiohttp.ClientResponse]:
        """Makes a request in the name of `user`, whom headers tell to the backend."""
        spec, address = api_service["spec"], self._address(api_service)
        identity = [("X-Remote-User", user.name), *(("X-Remote-Group", group) for group in user.groups)]
        for key, values in user.extra.items():
            identity += [(f"X-Remote-Extra-{quote(key, safe='')}", value) for value in values]
        async with aiohttp.ClientSession(
            auto_decompress=False, skip_auto_headers=("Accept-Encoding",), timeout=aiohttp.ClientTimeout()
        ) as session:
            try:
                if not webhook_client.is_host_and_port(address):
                    raise ValueError(f"the annotation {ADDRESS} must be HOST:PORT")
                trust: ssl.SSLContext | bool = (
                    False if spec.get("insecureSkipTLSVerify") else webhook_client.trusting(spec.get("caBundle", ""))
                )
                reply = await session.request(
                    method,
                    URL(f"https://{address}{path}", encoded=True),
                    headers=[*headers.items(), *identity],
                    data=body or None,
                    ssl=trust,
                    server_hostname=f"{spec['service']['name']}.{spec['service']['namespace']}.svc",
                    allow_redirects=False,
                )
            except (aiohttp.ClientError, OSError, ValueError, WebhookError) as error:
                message = f"error trying to reach service: {webhook_client.cause_of(error)}"
                raise ApiError(503, "ServiceUnavailable", message) from None
            async with reply:
                yield reply
