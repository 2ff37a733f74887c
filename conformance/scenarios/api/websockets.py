"""Watches over a WebSocket, as fabric8 and browsers open them."""

import asyncio
import base64
from typing import Any

import aiohttp

from conformance.harness import Recorder, scenario
from conformance.harness.kinds import CONFIG_MAPS
from conformance.harness.manifests import config_map

ORIGIN = "https://console.example"
TOKEN_PROTOCOL = "base64url.bearer.authorization.k8s.io."


async def _heard(api: Recorder, query: str, protocols: tuple[str, ...], headers: dict[str, str | None]) -> Any:
    """Returns the status of a refusal, or all that a watch of one second sends."""
    url = f"{api.server.url}{api.path(CONFIG_MAPS)}?watch=1&timeoutSeconds=1&{query}"
    wanted = {"Authorization": f"Bearer {api.server.token}", "Origin": ORIGIN} | headers
    sent = {name: value for name, value in wanted.items() if value is not None}
    try:
        async with (
            asyncio.timeout(60),
            aiohttp.ClientSession(headers=sent) as session,
            session.ws_connect(url, protocols=protocols, ssl=api.server.tls) as socket,
        ):
            messages = []
            while (message := await socket.receive()).type in (aiohttp.WSMsgType.TEXT, aiohttp.WSMsgType.BINARY):
                messages.append(_shown(message))
            return {"protocol": socket.protocol, "messages": messages, "end": [message.type.name, message.data]}
    except aiohttp.WSServerHandshakeError as refusal:
        return refusal.status


def _shown(message: aiohttp.WSMessage) -> Any:
    if message.type is aiohttp.WSMsgType.TEXT:
        return {"event": message.json(), "ends": message.data[-2:]}
    return {"binary": message.data[:7].hex()}


def _listen(api: Recorder, label: str, *protocols: str, query: str = "", **headers: str | None) -> None:
    query = query or "fieldSelector=metadata.name=a"
    api.note(label, asyncio.run(_heard(api, query, protocols, headers)))


@scenario()
def each_event_of_a_watch_is_a_message(api: Recorder) -> None:
    first = api.quiet.create(CONFIG_MAPS, config_map("a", line="one\ntwo\r\u2028")).body
    api.quiet.patch(CONFIG_MAPS, "a", {"data": {"line": "three"}})
    api.quiet.create(CONFIG_MAPS, config_map("b"))
    api.quiet.delete(CONFIG_MAPS, "b")
    since = f"resourceVersion={first['metadata']['resourceVersion']}"
    _listen(api, "from the current state")
    _listen(api, "from a version", query=since)
    _listen(api, "as protobuf", query=since, Accept="application/vnd.kubernetes.protobuf")


@scenario()
def handshake_of_a_watch(api: Recorder) -> None:
    api.quiet.create(CONFIG_MAPS, config_map("a"))
    _listen(api, "any one subprotocol", "x")
    _listen(api, "two subprotocols", "x", "y")
    _listen(api, "a bad selector", query="fieldSelector=a")
    for origin in (None, "null", "console.example"):
        _listen(api, f"origin {origin}", Origin=origin)


@scenario()
def token_as_a_subprotocol(api: Recorder) -> None:
    api.quiet.create(CONFIG_MAPS, config_map("a"))
    token = TOKEN_PROTOCOL + base64.urlsafe_b64encode(api.server.token.encode()).decode().rstrip("=")
    _listen(api, "in place of the header", token, "x", Authorization=None)
    _listen(api, "beside a wrong header", token, "x", Authorization="Bearer wrong")
    _listen(api, "beside a right header", token, "x")
    _listen(api, "alone", token, Authorization=None)
    _listen(api, "twice", token, token, "x", Authorization=None)
    for wrong in ("d3Jvbmc", "d3Jvbmc=", "d", "_w", "", "!"):
        _listen(api, f"a wrong one, {wrong!r}", TOKEN_PROTOCOL + wrong, "x", Authorization=None)
