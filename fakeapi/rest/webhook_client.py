"""Calls from the cluster to the webhooks that its user declared."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager

from fakeapi.meta.objects import Obj

ADDRESS = "fakeapi.test/address"
"""On a Service: the `host:port` at which the webhooks and APIServices that name it are reached."""


class WebhookError(Exception):
    """A webhook could not be reached, or gave no usable answer. The message follows the real server's."""


class UnusableConfig(WebhookError):
    """No request could even be made of the client config."""


class UnmappedService(WebhookError):
    """The client config names a Service that exists, but that is not mapped to a local address."""


class WebhookClient:
    """Reaches nothing. The server's subclass does."""

    def __init__(self) -> None:
        self.in_flight = 0
        self._idle = asyncio.Event()

    async def post(self, client_config: Obj, body: Obj, timeout: float) -> Obj:
        """Sends JSON to the `url` or `service` of a client config, and waits `timeout` real seconds for an object."""
        with self.busy():
            return await self._send(client_config, body, timeout)

    async def _send(self, client_config: Obj, body: Obj, timeout: float) -> Obj:
        raise WebhookError("this control plane has no network")

    @contextmanager
    def busy(self) -> Iterator[None]:
        """Keeps the cluster from counting as settled."""
        self.in_flight += 1
        self._idle.clear()
        try:
            yield
        finally:
            self.in_flight -= 1
            if not self.in_flight:
                self._idle.set()

    async def idle(self) -> None:
        while self.in_flight:
            await self._idle.wait()
