"""Get, list and watch. Upstream: k8s.io/apiserver/pkg/storage/cacher."""

import base64
import bisect
import re
from collections.abc import Callable, Collection, Hashable, Mapping
from dataclasses import dataclass

import orjson

from fakeapi.meta import errors
from fakeapi.meta.field import quote
from fakeapi.meta.objects import Key, Obj, key_of, labels_of, name_of, namespace_of
from fakeapi.meta.selectors import Selector
from fakeapi.rest.interfaces import Call
from fakeapi.rest.options import Page, Query
from fakeapi.store import indexes
from fakeapi.store.indexer import StoredObject
from fakeapi.store.indexes import Index
from fakeapi.store.watch import Event, Scope, Watch

_COMMON_FIELDS: Mapping[str, Callable[[Obj], str]] = {"metadata.name": name_of, "metadata.namespace": namespace_of}
_TOKEN_EXPIRED = (
    "The provided continue parameter is too old to display a consistent list result. You can start a new list without "
    "the continue parameter, or use the continue token in this response to retrieve the remainder of the results. "
    "Continuing with the provided token results in an inconsistent list - objects that were created, modified, or "
    "deleted between the time the first chunk was returned and now may show up in the list."
)
_TOKEN_SECONDS = 300
"""How long the pages of a list stay to be had. It is the interval at which the API server has etcd compacted."""
_LATEST = -1
"""In a continue token, this stands for whatever resource version is the latest."""


class _TokenExpired(errors.ApiError):
    """Its Status has a token with which the list goes on from the present state."""

    token = ""

    @property
    def status(self) -> Obj:
        return super().status | {"metadata": {"continue": self.token}}


@dataclass(frozen=True)
class _ByField:
    """An index that equals any other over the same field, so that a table builds it once."""

    get: Callable[[Obj], str]

    def __call__(self, obj: Obj) -> Collection[Hashable]:
        return (self.get(obj),)


def parse_version(text: str) -> int:
    """Raises ValueError."""
    if not re.fullmatch("[0-9]+", text):
        raise ValueError(f"strconv.ParseUint: parsing {quote(text)}: invalid syntax")
    if len(text) > 20 or int(text) >= 2**64:
        raise ValueError(f"strconv.ParseUint: parsing {quote(text)}: value out of range")
    return int(text)


async def served(call: Call, stored: Obj) -> Obj:
    conversion = call.resource.conversion
    return stored if conversion is None else (await conversion.outward(call, [stored]))[0]


async def all_served(call: Call, stored: list[StoredObject]) -> list[StoredObject]:
    if (conversion := call.resource.conversion) is None or not stored:
        return stored
    converted = await conversion.outward(call, [revision.obj for revision in stored])
    return [old if old.obj is new else StoredObject(new, old.born) for old, new in zip(stored, converted, strict=True)]


async def get(call: Call) -> Obj:
    if (stored := call.table.find(call.key)) is None:
        raise errors.not_found(call.resource, call.name)
    return await served(call, stored)


def scope_of(call: Call, query: Query) -> Scope:
    """What a query selects, and the narrowest index that holds all of it."""
    getters = {**_COMMON_FIELDS, **call.resource.fields}
    if not call.resource.selects_namespace:
        del getters["metadata.namespace"]
    for requirement in query.fields:
        if requirement.key not in getters:
            if call.resource.fields or not call.strategy.built_in:
                raise errors.bad_request(call.resource.unknown_field.format(requirement.key))
            known = '"metadata.name", "metadata.namespace"'
            raise errors.bad_request(f"{quote(requirement.key)} is not a known field selector: only {known}")
    if _late_fields(call, query):
        query = query._replace(fields=Selector(each for each in query.fields if each.key in _COMMON_FIELDS))
    namespace, labels, fields = call.namespace, query.labels, query.fields

    def test(obj: Obj) -> bool:
        return (
            (not namespace or obj["metadata"]["namespace"] == namespace)
            and (not labels or labels.matches(labels_of(obj)))
            and (not fields or fields.matches({key: getters[key](obj) for key, _, _ in fields}))
        )

    return Scope(*_narrowest(call, query, getters), test)


def _late_fields(call: Call, query: Query) -> Selector | None:
    """The part of a field selector that can be tested only after conversion."""
    if (conversion := call.resource.conversion) is None or not conversion.selects_served:
        return None
    return Selector(each for each in query.fields if each.key not in _COMMON_FIELDS)


def _passes(call: Call, fields: Selector, obj: Obj) -> bool:
    return fields.matches({key: call.resource.fields[key](obj) for key, _, _ in fields})


async def _served_matches(call: Call, fields: Selector, rows: dict[Key, StoredObject]) -> dict[Key, StoredObject]:
    converted = await all_served(call, list(rows.values()))
    return {key: row for key, row in zip(rows, converted, strict=True) if _passes(call, fields, row.obj)}


def _narrowest(call: Call, query: Query, getters: Mapping[str, Callable[[Obj], str]]) -> tuple[Index, Hashable]:
    namespace, fixed = call.namespace, dict(query.fields.equalities())
    if "metadata.name" in fixed and (namespace or not call.resource.namespaced):
        return indexes.by_name, (namespace, fixed["metadata.name"])
    for label in query.labels.equalities():
        return (indexes.by_namespaced_label, (namespace, label)) if namespace else (indexes.by_label, label)
    if namespace:
        return indexes.by_namespace, namespace
    for key, value in fixed.items():
        return _ByField(getters[key]), value
    return indexes.everything, None


async def page(call: Call, query: Query) -> Page:
    scope = scope_of(call, query)
    now = int(call.registry.clock.now())
    version, after, begun = call.registry.store.version, "", now
    if query.token:
        wanted, after, begun = _read_token(query.token, now)
        version, begun = (version, now) if wanted == _LATEST else (wanted, begun)
        if now - begun > _TOKEN_SECONDS or version < call.table.oldest:
            expired = _TokenExpired(410, "Expired", _TOKEN_EXPIRED)
            expired.token = _token(_LATEST, after, now)
            raise expired
    elif query.version and (query.exact or query.limit > 0):
        version = query.version
    # The later pages of a list are cut from what its first page found, so paging costs no more than one list.
    identity = call.resource, call.namespace, tuple(query.labels), tuple(query.fields)
    listing, late = call.table.take_listing(version, identity), _late_fields(call, query)
    try:
        rows = {} if listing else _rows_at(call, scope, version)
    except errors.ApiError:
        raise errors.expired("The resourceVersion for the provided list is too old.") from None
    if not listing:
        rows = await _served_matches(call, late, rows) if late else rows
        listing = [rows[key] for key in sorted(rows, key=_path)]
    start = bisect.bisect_right(listing, after, key=lambda row: _path(key_of(row.obj))) if after else 0
    end = len(listing)
    metadata: Obj = {"resourceVersion": str(version)}
    if 0 < query.limit < end - start and query.version != 0:  # version 0 is served from a cache, which does not page
        end = start + query.limit
        call.table.keep_listing(version, identity, listing)
        metadata["continue"] = _token(version, _path(key_of(listing[end - 1].obj)), begun)
        if not query.labels and not query.fields:
            metadata["remainingItemCount"] = len(listing) - end
    items = listing[start:end]
    return Page(items if late else await all_served(call, items), metadata)


def _path(key: Key) -> str:
    return f"{key[0]}/{key[1]}"


def _rows_at(call: Call, scope: Scope, version: int) -> dict[Key, StoredObject]:
    """The selected rows as they were at a version: the present ones, with later changes undone."""
    table = call.table
    rows = {key: row for key, row in table.bucket(scope.index, scope.value).items() if scope.test(row.obj)}
    for _, key, old, *_ in reversed(table.since(version)):
        if old is not None and scope.test(old.obj):
            rows[key] = old
        else:
            rows.pop(key, None)
    return rows


def _token(version: int, last: str, begun: int) -> str:
    content = orjson.dumps({"v": "meta.k8s.io/v1", "rv": version, "start": last, "begun": begun})
    return base64.urlsafe_b64encode(content).decode().rstrip("=")


def _read_token(token: str, now: int) -> tuple[int, str, int]:
    try:
        content = orjson.loads(base64.b64decode(token + "=" * (-len(token) % 4), b"-_", validate=True))
    except ValueError:
        content = None
    match content:
        case {"rv": int(version), "start": str(last)}:
            return version, last, begun if isinstance(begun := content.get("begun"), int) else now
    raise errors.bad_request("invalid continue token: continue key is not valid: illegal base64 data at input byte 0")


def _resumes(query: Query) -> bool:
    """Whether a watch starts without an event for each object that exists."""
    return query.initial_events is False or bool(query.version and query.initial_events is None)


def watch(call: Call, query: Query) -> Watch:
    table, scope = call.table, scope_of(call, query)
    if _resumes(query):
        if (conversion := call.resource.conversion) and 0 < (query.version or 0) < conversion.since:
            raise errors.expired(f"too old resource version: {query.version} ({conversion.since})")
        return Watch(table, scope, (), table.since(query.version) if query.version else ())
    rows = _rows_at(call, scope, call.registry.store.version)
    return Watch(table, scope, (Event("ADDED", rows[key]) for key in sorted(rows, key=_path)), ())


class ServedEvents:
    """Turns the events of a watch into what its client sees. Make it in the same step as the watch."""

    def __init__(self, call: Call, query: Query) -> None:
        self._call, self._fields = call, _late_fields(call, query)
        self._unjudged: dict[Key, StoredObject] = {}
        self._selected: dict[Key, StoredObject] = {}  # what the client takes to match `_fields`
        if self._fields and _resumes(query):
            self._unjudged = _rows_at(call, scope_of(call, query), query.version or call.registry.store.version)

    async def of(self, events: list[Event]) -> list[Event]:
        if self._call.resource.conversion is None:
            return events
        revisions = await all_served(self._call, [event.revision for event in events])
        events = [Event(event.type, revision) for event, revision in zip(events, revisions, strict=True)]
        if not self._fields:
            return events
        self._selected |= await _served_matches(self._call, self._fields, self._unjudged)
        self._unjudged = {}
        return [shown for event in events if (shown := self._select(self._fields, event)) is not None]

    def _select(self, fields: Selector, event: Event) -> Event | None:
        obj = event.revision.obj
        before = self._selected.pop(key_of(obj), None)
        if event.type != "DELETED" and _passes(self._call, fields, obj):
            self._selected[key_of(obj)] = event.revision
            return Event("ADDED" if before is None else "MODIFIED", event.revision)
        if before is None:
            return None
        meta = before.obj["metadata"] | {"resourceVersion": obj["metadata"]["resourceVersion"]}
        return Event("DELETED", StoredObject(before.obj | {"metadata": meta}))
