"""Logs and watches over a WebSocket. The scenarios compare the handshake of a watch with the real server's."""

import base64
from contextlib import asynccontextmanager

import aiohttp
import pytest

pytestmark = pytest.mark.asyncio
LONG = "x" * 5000


@pytest.fixture
def watching(open_socket):
    @asynccontextmanager
    async def watching(cluster):
        async with open_socket(cluster, "?watch=1", origin="https://console.example", autoping=False) as socket:
            assert (await socket.receive_json())["type"] == "ADDED"
            yield socket

    return watching


@pytest.fixture
def talkative(cluster, behave):
    behave(logs=f"hello\n{LONG}\n")
    pod = cluster.get("pod/web")
    cluster.delete("pod/web")
    cluster.clock.advance(60)
    cluster.apply({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "web"}, "spec": pod["spec"]})
    return cluster


@pytest.mark.parametrize("protocols", [(), ("x", "binary.k8s.io")])
async def test_a_log_is_an_empty_message_and_then_its_bytes(talkative, dial, protocols):
    async with dial(talkative, "log", *protocols) as socket:
        messages = [message.data async for message in socket]

    assert (messages[0], b"".join(messages), socket.close_code) == (b"", f"hello\n{LONG}\n".encode(), 1000)


async def test_a_followed_log_in_base64_ends_with_its_pod(talkative, dial):
    async with dial(talkative, "log?follow=1", "base64.binary.k8s.io", "binary.k8s.io") as socket:
        assert await socket.receive_str() == ""
        talkative.delete("pod/web")
        talkative.clock.advance(60)
        text = b"".join([base64.b64decode(message.data) async for message in socket])

    assert (socket.protocol, text) == ("base64.binary.k8s.io", f"hello\n{LONG}\n".encode())


async def test_a_log_has_no_other_subprotocol(cluster, dial):
    with pytest.raises(aiohttp.WSServerHandshakeError, match="403"):
        async with dial(cluster, "log", "x"):
            pass


async def test_a_watch_answers_pings_and_goes_on_after_a_message(cluster, watching):
    async with watching(cluster) as socket:
        await socket.send_str("ignored")
        await socket.ping(b"there?")
        assert (await socket.receive())[:2] == (aiohttp.WSMsgType.PONG, b"there?")
        cluster.delete("pod/web")
        assert "deletionTimestamp" in (await socket.receive_json())["object"]["metadata"]

    assert socket.close_code == 1000


async def test_a_fault_expires_a_watch(cluster, watching):
    spec = {"match": {"resources": ["pods"]}, "watch": "Expire"}
    async with watching(cluster) as socket:
        cluster.apply({"apiVersion": "fakeapi.test/v1", "kind": "Fault", "metadata": {"name": "old"}, "spec": spec})
        events = [message.json() async for message in socket]

    assert [(event["type"], event["object"]["code"]) for event in events] == [("ERROR", 410)]
