"""The HTTPS client for webhooks. It uses no proxy and follows no redirect.

Upstream: k8s.io/apiserver/pkg/util/webhook.
"""

import asyncio
import base64
import math
import os
import posixpath
import ssl
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import urlsplit

import aiohttp
import orjson

from fakeapi.meta.field import quote
from fakeapi.meta.objects import Obj, annotations_of
from fakeapi.resources.core.service.service import SERVICES
from fakeapi.rest.interfaces import Registry
from fakeapi.rest.webhook_client import ADDRESS, UnmappedService, UnusableConfig, WebhookClient, WebhookError
from fakeapi.schema import json
from fakeapi.schema.scalars import json_type

MAX_REPLY_BYTES = 16 * 1024 * 1024
_HEADERS = {
    "Content-Type": "application/json",
    "Accept": "application/json, */*",
    "User-Agent": "kube-apiserver-admission",
}
_NAME_MISMATCHES = (62, 64)  # OpenSSL's codes, for a host name and for an address
_REFUSALS = {
    400: "the server rejected our request for an unknown reason",
    401: "the server has asked for the client to provide credentials",
    404: "the server could not find the requested resource",
    405: "the server does not allow this method on the requested resource",
    409: "the server reported a conflict",
    422: "the server rejected our request due to an error in our request",
    429: "the server has received too many requests and has asked us to try again later",
    503: "the server is currently unable to handle the request",
    504: "the server was unable to return a response in the time allotted, but may still be processing the request",
}


class _Route(NamedTuple):
    url: str
    service_host: str = ""
    """For a mapped Service, its DNS name and port."""


class HttpsWebhookClient(WebhookClient):
    def __init__(self, registry: Registry) -> None:
        super().__init__()
        self._registry = registry
        self._session: aiohttp.ClientSession | None = None
        self._trusting = lru_cache(maxsize=64)(trusting)

    async def close(self) -> None:
        if self._session is not None:
            await self._session.close()

    async def _send(self, client_config: Obj, body: Obj, timeout: float) -> Obj:
        context, query = self._trusting(client_config.get("caBundle", "")), f"?timeout={math.ceil(timeout)}s"
        shown = _url_of(client_config) + query
        try:
            route = self._route(client_config, query)
            async with asyncio.timeout(timeout):
                code, data = await self._exchange(route, context, orjson.dumps(body))
        except TimeoutError:
            raise WebhookError(f"Post {quote(shown)}: context deadline exceeded") from None
        except UnmappedService as error:
            raise UnmappedService(f"Post {quote(shown)}: {error}") from None
        except (aiohttp.ClientError, OSError, ValueError) as error:
            raise WebhookError(f"Post {quote(shown)}: {cause_of(error)}") from None
        return _answer(code, data)

    def _route(self, client_config: Obj, query: str) -> _Route:
        if (wanted := client_config.get("service")) is None:
            return _Route(_url_of(client_config) + query)
        namespace, name = wanted["namespace"], wanted["name"]
        service = self._registry.find(SERVICES, (namespace, name))
        if service is None or (address := annotations_of(service).get(ADDRESS)) is None:
            state = "not found" if service is None else "has no address, because fakeapi runs no container"
            remedy = f'give the Service {namespace}/{name} the annotation {ADDRESS}: "127.0.0.1:PORT"'
            failure = ValueError if service is None else UnmappedService
            raise failure(f"service {quote(name)} {state}; to reach a webhook that you run, {remedy}")
        if not is_host_and_port(address):
            raise ValueError(f"the annotation {ADDRESS} of {namespace}/{name} must be HOST:PORT, not {quote(address)}")
        return _Route(f"https://{address}{_cleaned(wanted.get('path', ''))}{query}", _service_host(wanted))

    async def _exchange(self, route: _Route, context: ssl.SSLContext, data: bytes) -> tuple[int, bytes]:
        """A Service's certificate may be for its DNS name, or else for the host that it is mapped to."""
        try:
            return await self._request(route, context, data)
        except aiohttp.ClientConnectorCertificateError as error:
            if route.service_host and getattr(error.certificate_error, "verify_code", 0) in _NAME_MISMATCHES:
                with suppress(aiohttp.ClientConnectorCertificateError):
                    return await self._request(_Route(route.url), context, data)
            raise

    async def _request(self, route: _Route, context: ssl.SSLContext, data: bytes) -> tuple[int, bytes]:
        if self._session is None:
            # A connection is never reused: it was verified for one name, and tests restart their webhooks.
            self._session = aiohttp.ClientSession(
                connector=aiohttp.TCPConnector(force_close=True, limit=0),
                cookie_jar=aiohttp.DummyCookieJar(),
                headers=_HEADERS,
            )
        async with self._session.post(
            route.url,
            data=data,
            ssl=context,
            headers={"Host": route.service_host} if route.service_host else None,
            server_hostname=route.service_host.rpartition(":")[0] or None,
            allow_redirects=False,
        ) as response:
            received = bytearray()
            async for chunk in response.content.iter_any():
                received += chunk
                if len(received) > MAX_REPLY_BYTES:
                    raise ValueError(f"the reply is longer than {MAX_REPLY_BYTES} bytes")
            return response.status, bytes(received)


def trusting(bundle: str) -> ssl.SSLContext:
    """Returns a context that trusts a `caBundle`, or without one the host's own roots."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.hostname_checks_common_name = False  # as in Go
    context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN
    try:
        if bundle:
            context.load_verify_locations(cadata=base64.b64decode(bundle).decode("ascii", "ignore"))
        else:
            context.load_default_certs()
    except (ssl.SSLError, ValueError):
        raise UnusableConfig("unable to load root certificates: unable to parse bytes as PEM block") from None
    return context


def _service_host(service: Obj) -> str:
    return f"{service['name']}.{service['namespace']}.svc:{service.get('port', 443)}"


def _url_of(client_config: Obj) -> str:
    if service := client_config.get("service"):
        return f"https://{_service_host(service)}{_cleaned(service.get('path', ''))}"
    parts = urlsplit(client_config["url"])
    return f"{parts.scheme}://{parts.netloc}{_cleaned(parts.path)}"


def _cleaned(path: str) -> str:
    """Returns a path as client-go sends it, without empty parts, dots or a final slash. envtest relies on that."""
    return posixpath.normpath(f"/{path.lstrip('/')}")


def is_host_and_port(address: str) -> bool:
    try:
        parts = urlsplit(f"//{address}")
        return bool(parts.netloc == address and "@" not in address and parts.hostname and parts.port)
    except ValueError:
        return False


def cause_of(error: Exception) -> str:
    if isinstance(error, aiohttp.ClientConnectorCertificateError):
        why = getattr(error.certificate_error, "verify_message", str(error))
        if "issuer" in why or "self" in why or "signature" in why:
            why = "certificate signed by unknown authority"
        return f"tls: failed to verify certificate: x509: {why}"
    if isinstance(error, aiohttp.ClientSSLError):
        is_plain = getattr(error.os_error, "reason", "") in ("WRONG_VERSION_NUMBER", "RECORD_LAYER_FAILURE")
        return "http: server gave HTTP response to HTTPS client" if is_plain else f"tls: {error.os_error}"
    if isinstance(error, aiohttp.ClientConnectorError):
        why = f"connect: {os.strerror(error.errno).lower()}" if error.errno and error.errno > 0 else error.os_error
        return f"dial tcp {error.host}:{error.port}: {why}"
    return "EOF" if isinstance(error, aiohttp.ServerDisconnectedError) else str(error)


def _answer(code: int, data: bytes) -> Obj:
    if not 200 <= code <= 206:
        text = data[:2048].decode(errors="replace").strip()
        other = f"the server responded with the status code {code} but did not return more information"
        if code >= 500:
            other = f"an error on the server ({quote(text)}) has prevented the request from succeeding"
        raise WebhookError(text if code == 403 else _REFUSALS.get(code, other))
    try:
        answer = json.load(data)
        if not isinstance(answer, dict):
            raise ValueError(f"json: cannot unmarshal {json_type(answer)} into Go value of type struct")
    except ValueError as error:
        raise WebhookError(f"couldn't get version/kind; json parse error: {error}") from None
    return answer
