"""An open watch."""

import time
from collections.abc import Callable, Mapping
from typing import Self

import orjson

from conformance.client import Connection, Obj, Refused, Reply, Server, compared_headers
from conformance.harness.transcript import Transcript


class Watch:
    """Reads events on request. Leaving its `with` block records those that were read, as one step."""

    def __init__(
        self,
        server: Server,
        path: str,
        headers: Mapping[str, str | None],
        transcript: Transcript,
        label: str | None,  # None where nothing is to be recorded
        patience: float,
    ) -> None:
        self.events: list[Obj] = []
        self._transcript, self._label, self._patience = transcript, label, patience
        self._connection = Connection(server, timeout=patience)
        self._response = self._connection.open("GET", path, headers=headers)
        self._refusal: Reply | None = None
        if self._response.status != 200:
            self._refusal = Reply(self._response.status, self._response.headers, self._response.read())
            if label is None:
                self._connection.close()
                raise Refused(f"WATCH {path}", self._refusal)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._response.close()
        self._connection.close()
        if self._label is not None:
            seen = {"body": self._refusal.body} if self._refusal else {"events": self.events}
            warnings = self._response.headers.get_all("Warning", [])
            self._transcript.record(
                self._label,
                code=self._response.status,
                headers=compared_headers(self._response.headers),
                warnings=warnings,
                **seen,
            )

    def until(self, condition: Callable[[Obj], object]) -> Obj:
        """Read up to the next event that meets the condition, and return it."""
        deadline = time.monotonic() + self._patience
        while event := self._read(deadline):
            if condition(event):
                return event
        raise EOFError(f"the watch ended after {len(self.events)} events, before the awaited one")

    def until_event(self, type: str, name: str) -> Obj:
        return self.until(lambda event: event["type"] == type and event["object"]["metadata"].get("name") == name)

    def take(self, count: int) -> list[Obj]:
        return [self.until(lambda event: True) for _ in range(count)]

    def until_closed(self) -> None:
        deadline = time.monotonic() + self._patience
        while self._read(deadline):
            pass

    def _read(self, deadline: float) -> Obj | None:
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {self._patience:g} s for an event")
        if self._refusal or not (line := self._response.readline()):
            return None
        event: Obj = orjson.loads(line)
        self._transcript.received(event)
        self.events.append(event)
        return event
