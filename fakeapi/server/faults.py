"""Carries out Faults. They are read from the store for each request, so a restored cluster has its own at once."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from random import Random

from aiohttp import web

from fakeapi.meta.errors import ApiError
from fakeapi.meta.identity import API_SERVER_USER
from fakeapi.meta.objects import Key, Obj, dig, key_of, name_of
from fakeapi.resources.simulation.fault import FAULTS, Asked, applies, hits_of, is_spent
from fakeapi.rest.interfaces import Call, Registry
from fakeapi.store.indexer import Change, StoredObject

from . import authorization, fault_status, options, request_body, responses
from .request_log import Entry
from .watching import WatchStream


def _asked(call: Call, entry: Entry, name: str = "") -> Asked:
    name = call.name or name
    if not name and call.verb in ("list", "watch"):
        name = authorization.selected_name(call.params.get("fieldSelector", ""))
    may_be_old = call.verb == "list" and options.allows_an_old_list(call.params)
    return Asked(
        call.verb, call.resource, call.subresource, call.namespace, name, call.user.name, entry.user_agent, may_be_old
    )


def _name_in(request: web.BaseRequest, call: Call, body: bytes) -> str:
    with suppress(ApiError):  # a bad body is reported if no Fault comes first
        if isinstance(name := dig(request_body.object_of(request, call, body, []), "metadata", "name"), str):
            return name
    return ""


class Faults:
    def __init__(self, registry: Registry) -> None:
        self._registry = registry
        self.table = registry.table(FAULTS)
        self._watches: dict[WatchStream, tuple[Call, Entry]] = {}
        """Those that are open, oldest first."""
        self._behind: dict[WatchStream, str] = {}
        """The watches whose events are withheld or late, with the name of the Fault that does it."""
        self._dice: dict[Key, tuple[StoredObject, Random]] = {}
        self.table.listen(self._changed)

    async def strike(self, request: web.BaseRequest, call: Call, entry: Entry, body: bytes | None) -> Obj:
        """Does what comes before a request is served. Returns the spec of the Fault that hit it, or nothing.

        The spec also has the Fault's `name`, and under `since` the resource version at which that was created.
        `body` is that of a create, whose name is not in its URL.
        """
        asked = _asked(call, entry, _name_in(request, call, body) if body else "")
        rows = sorted(self.table.rows.values(), key=lambda row: row.born, reverse=True)
        if (row := next((row for row in rows if self._hits(row, asked)), None)) is None:
            return {}
        fault = row.obj
        spec: Obj = fault["spec"] | {"name": name_of(fault), "since": row.born}
        entry.fault, entry.name = name_of(fault), asked.name if body else ""
        if "delaySeconds" in spec and "watch" not in spec:
            await _delay(request, call, spec["delaySeconds"])
        if spec.get("disconnect") == "Before":
            responses.disconnect(request)
        if "status" in spec:
            raise fault_status.with_status(spec["status"], asked, spec.get("message", ""))
        return spec

    @contextmanager
    def following(self, stream: WatchStream, call: Call, entry: Entry, spec: Obj) -> Iterator[None]:
        """Lets Faults act on a watch for as long as it is open. `spec` is what `strike` returned."""
        self._watches[stream] = call, entry
        if "watch" in spec:
            self._disturb(stream, spec["name"], spec)
        try:
            yield
        finally:
            del self._watches[stream]
            self._behind.pop(stream, None)

    def _hits(self, row: StoredObject, asked: Asked) -> bool:
        """Decides, and counts. No other request can come between the two."""
        fault = row.obj
        if is_spent(fault) or not applies(fault["spec"], asked) or not self._by_chance(row):
            return False
        counted = fault | {"metadata": dict(fault["metadata"]), "status": {"hits": hits_of(fault) + 1}}
        self._registry.store.put(self.table, key_of(fault), counted, API_SERVER_USER)
        return True

    def _by_chance(self, row: StoredObject) -> bool:
        """Each revision throws dice of its own, so the outcome depends on neither other Faults nor other objects."""
        fault, key = row.obj, key_of(row.obj)
        if "probability" not in fault["spec"]:
            return True
        if key not in self._dice or self._dice[key][0] is not row:
            seed = self._registry.settings.seed
            self._dice[key] = row, Random(None if seed is None else f"{seed}/{name_of(fault)}/{hits_of(fault)}")
        return bool(self._dice[key][1].random() < fault["spec"]["probability"])

    def _changed(self, change: Change) -> None:
        key, old, new = change.key, change.old, change.new
        self._dice.pop(key, None)
        if new is None or (old is not None and old.obj["spec"] != new.obj["spec"]):
            for stream in [stream for stream, name in self._behind.items() if name == key[1]]:
                self._release(stream)
        if new is not None and "watch" in new.obj["spec"] and (old is None or old.obj["spec"] != new.obj["spec"]):
            # Counting is a write, which must not begin within this one.
            asyncio.get_running_loop().call_soon(self._strike_open, key, list(self._watches))

    def _strike_open(self, key: Key, streams: list[WatchStream]) -> None:
        for stream in streams:
            row = self.table.rows.get(key)
            if row is not None and "watch" in row.obj["spec"] and stream in self._watches and not stream.ended:
                call, entry = self._watches[stream]
                if self._hits(row, _asked(call, entry)):
                    entry.fault = name_of(row.obj)
                    self._disturb(stream, key[1], row.obj["spec"])

    def _disturb(self, stream: WatchStream, name: str, spec: Obj) -> None:
        effect, seconds = spec["watch"], spec.get("delaySeconds", 0)
        if effect in ("Withhold", "Lag"):
            self._behind[stream] = name
        if effect == "Lag":
            stream.lag_by(seconds)
            return
        stream.is_withheld |= effect == "Withhold"
        if seconds or effect != "Withhold":
            stream.end(None if effect == "Close" else self._expiry(), after=seconds)

    def _release(self, stream: WatchStream) -> None:
        """A watch that has missed events cannot go on, but one that lags catches up."""
        del self._behind[stream]
        stream.lag_by(0)
        if stream.is_withheld:
            stream.end(self._expiry())

    def _expiry(self) -> ApiError:
        return fault_status.expired_watch(self._registry.store.version - 1)


async def _delay(request: web.BaseRequest, call: Call, seconds: float) -> None:
    long_running = call.verb == "watch" or (call.sub is not None and call.sub.raw)
    limit = None if long_running else options.timeout(request.query)
    await asyncio.sleep(min(seconds, limit or seconds))
    if limit is not None and limit <= seconds:
        raise fault_status.timed_out()
