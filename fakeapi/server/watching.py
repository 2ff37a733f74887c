"""Streams a watch: one event a line. Upstream: k8s.io/apiserver/pkg/endpoints/handlers/watch.go."""

import asyncio
from collections.abc import AsyncGenerator, Callable, Iterator
from contextlib import suppress

import orjson

from fakeapi.meta.errors import ApiError
from fakeapi.meta.objects import Obj
from fakeapi.registry import reads
from fakeapi.registry.stored import storage_of
from fakeapi.rest.interfaces import Call
from fakeapi.rest.options import Query
from fakeapi.schema.decode import zero
from fakeapi.store.watch import Event, Watch

from . import negotiation
from .negotiation import View
from .request_body import JSON, PROTOBUF

BOOKMARK_SECONDS = 60
DEFAULT_TIMEOUT = 3600
LAST_READ_SECONDS = 60
"""How long a client has to read the rest of a watch that has ended, before it is hung up on."""
_BATCH = 256
_LENGTH_BYTES = 4


def _line(kind: str, encoded: bytes) -> bytes:
    return b'{"type":"%s","object":%s}\n' % (kind.encode(), encoded)


def _frame(kind: str, encoded: bytes) -> bytes:
    from fakeapi.schema import protobuf_writer

    return protobuf_writer.watch_event(kind, orjson.loads(encoded))


class WatchStream:
    """Opening it raises ApiError for a bad request. That its version is too old, a client learns from an event."""

    def __init__(self, call: Call, query: Query, view: View, *, bookmarks: bool, timeout: float) -> None:
        self._call, self._query, self._view = call, query, view
        self._bookmarks, self._timeout = bookmarks, timeout if timeout > 0 else DEFAULT_TIMEOUT
        self._needs_headers = True
        self._watch: Watch | None = None
        self._error: ApiError | None = None
        self._timers: list[asyncio.TimerHandle] = []
        self.ended = False
        self.is_withheld = False
        """Its events are dropped. Whoever sets this must also end the watch with an error."""
        self._lag, self._caught_up = 0.0, asyncio.Event()
        self.content_type = f"{PROTOBUF};stream=watch" if view.media_type == PROTOBUF else JSON
        self._line = _frame if view.media_type == PROTOBUF else _line
        reads.scope_of(call, query)

    def end(self, error: ApiError | None = None, *, after: float = 0) -> None:
        """The client gets the events that are waiting, and then the error. Before it has begun, only the error."""
        if after:
            self._timers.append(asyncio.get_running_loop().call_later(after, self.end, error))
        elif self._watch is not None:
            self.ended = True
            self._watch.end(error)
        else:
            self.ended, self._error = True, error

    def lag_by(self, seconds: float) -> None:
        """Holds each event back for at least so many real seconds. With 0, it sends those that are waiting."""
        self._lag = seconds
        if seconds:
            self._caught_up.clear()
        else:
            self._caught_up.set()

    async def lines(self, hang_up: Callable[[], object]) -> AsyncGenerator[bytes, None]:
        try:
            if self._error is not None:
                raise self._error
            watch = self._watch = storage_of(self._call).watch(self._call, self._query)
            loop = asyncio.get_running_loop()
            watch.on_end.append(lambda: self._timers.append(loop.call_later(LAST_READ_SECONDS, hang_up)))
            self.end(after=0 if self.ended else self._timeout)
            untrack = self._call.registry.resources.track_watch(self._call.resource.table, watch.end)
            try:
                async for chunk in self._follow(watch, reads.ServedEvents(self._call, self._query)):
                    yield chunk
            finally:
                untrack()
                watch.end()
        except ApiError as error:
            yield self._line("ERROR", orjson.dumps(error.status))
        finally:
            while self._timers:
                self._timers.pop().cancel()

    def events_in(self, chunk: bytes) -> Iterator[bytes]:
        """Takes apart what `lines` yielded, for a transport that frames its messages itself."""
        if self.content_type == JSON:
            yield from chunk.splitlines(keepends=True)
            return
        end = 0
        while end < len(chunk):
            start = end + _LENGTH_BYTES
            end = start + int.from_bytes(chunk[end:start])
            yield chunk[start:end]

    async def _follow(self, watch: Watch, served: reads.ServedEvents) -> AsyncGenerator[bytes, None]:
        loop, store = asyncio.get_running_loop(), self._call.registry.store
        ends_initial = bool(self._query.initial_events)
        bookmark_at = loop.time() + (0 if ends_initial else BOOKMARK_SECONDS)
        alarm = loop.call_at(bookmark_at, watch.wake)
        try:
            while True:
                if ends_initial:
                    watch.wake()
                events = await watch.take()
                version, ended = store.version, watch.ended
                if self.is_withheld:
                    events, ends_initial, self._bookmarks = [], False, False
                elif self._lag and events:
                    with suppress(TimeoutError):
                        await asyncio.wait_for(self._caught_up.wait(), self._lag)
                for start in range(0, len(events), _BATCH):
                    if shown := await served.of(events[start : start + _BATCH]):
                        yield self._encode(shown)
                    await asyncio.sleep(0)
                if ended and watch.error is not None:
                    raise watch.error
                if loop.time() >= bookmark_at or ended:
                    if self._bookmarks:
                        yield self._bookmark(version, ends_initial=ends_initial)
                    alarm.cancel()
                    ends_initial, bookmark_at = False, loop.time() + BOOKMARK_SECONDS
                    alarm = loop.call_at(bookmark_at + 0.01, watch.wake)
                if ended:
                    return
        finally:
            alarm.cancel()

    def _encode(self, events: list[Event]) -> bytes:
        lines = []
        for kind, revision in events:
            if self._view.form:
                shown = negotiation.of_object(self._call, self._view, revision.obj, headers=self._needs_headers)
                self._needs_headers = False
                lines.append(self._line(kind, orjson.dumps(shown)))
            else:
                lines.append(self._line(kind, revision.json))
        return b"".join(lines)

    def _bookmark(self, version: int, *, ends_initial: bool) -> bytes:
        resource, view = self._call.resource, self._view
        metadata: Obj = {"resourceVersion": str(version)}
        if ends_initial:
            metadata["annotations"] = {"k8s.io/initial-events-end": "true"}
        if view.form:
            marker: Obj = {"kind": view.form, "apiVersion": view.api_version, "metadata": metadata}
        else:
            marker = zero(resource.schema) if resource.strategy.built_in else {}
            marker |= {"kind": resource.kind, "apiVersion": resource.api_version}
        return self._line("BOOKMARK", orjson.dumps(marker | {"metadata": metadata}))
