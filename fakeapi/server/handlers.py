"""Turns a request for a resource into a call to the registry, and its result into a response.

Upstream: k8s.io/apiserver/pkg/endpoints/handlers.
"""

import asyncio
from collections.abc import AsyncGenerator, Awaitable, Callable, Iterable, Iterator
from itertools import chain

from aiohttp import web

from fakeapi.meta import errors
from fakeapi.meta.errors import ApiError
from fakeapi.meta.objects import Obj
from fakeapi.registry import patch
from fakeapi.registry.stored import storage_of
from fakeapi.rest.interfaces import Call
from fakeapi.rest.options import Page, RawReply, RawRequest, Response
from fakeapi.rest.streams import Session

from . import authentication, encoding, fault_status, negotiation, options, request_body, responses, websocket
from .faults import Faults
from .request_log import Entry
from .watching import WatchStream

_Result = Obj | Page | WatchStream | RawReply | Session


async def answer(
    request: web.BaseRequest, call: Call, rest: tuple[str, ...], entry: Entry, faults: Faults
) -> web.StreamResponse:
    call = call._replace(params=request.query, response=(outcome := Response()))
    warnings = outcome.warnings
    sub, view = call.sub, negotiation.View()
    pretty = options.is_pretty(request.query, entry.user_agent)
    if warning := (sub and sub.warning) or call.resource.warning:
        call.warn(warning)
    body: bytes | None = None
    fault: Obj = {}
    try:
        if faults.table.rows:
            body = await request_body.read(request) if call.verb == "create" and sub is None else None
            fault = await faults.strike(request, call, entry, body)
        try:
            if sub is not None and sub.raw:
                data = await request_body.read(request, keep=not sub.discards_body)
                result: _Result = await storage_of(call).connect(
                    call, RawRequest(request.method, rest, request.headers, data)
                )
            else:
                if request.method == "HEAD":
                    raise errors.method_not_allowed()
                view = negotiation.negotiate(
                    request.headers.get("Accept", ""),
                    streams=call.verb in ("list", "watch"),
                    has_protobuf=call.resource.strategy.built_in and call.resource.own_schema is None,
                    has_table=(sub or call.resource).verbs != ("create",),
                )
                if call.verb == "watch":
                    result = _watch(request, call, view)
                elif "list" in fault:
                    result = await _stale_list(request, call, fault["since"])
                else:
                    result = await _in_time(request, call, entry, body)
        finally:
            entry.name = outcome.name or entry.name
            if fault.get("disconnect") == "After":
                responses.disconnect(request)
        if isinstance(result, WatchStream):
            with faults.following(result, call, entry, fault):
                return await _stream(request, call, result, warnings, entry)
        if (
            isinstance(result, Page)
            and len(result.items) > negotiation.ITEMS_AT_ONCE
            and view == negotiation.View()
            and not pretty
        ):
            return await _long_list(request, negotiation.pieces_of(call, result), warnings, entry)
        if isinstance(result, RawReply):
            if call.subresource == "log" and result.code == 200 and websocket.is_asked_for(request):
                from .streams import one_way

                return await one_way.log(request, result.body, entry)
            return await _raw(request, result, warnings, entry)
        if isinstance(result, Session):
            from .streams import upgrade

            return await upgrade.run(request, result, warnings, entry)
        response = _respond(call, view, result, outcome.code, pretty=pretty)
    except ApiError as error:
        response = responses.refusal(entry.refused(error), view.media_type, pretty=pretty)
    if warnings:
        responses.add_warnings(response, warnings)
    return response


async def _stream(
    request: web.BaseRequest, call: Call, watch: WatchStream, warnings: list[str], entry: Entry
) -> web.StreamResponse:
    if websocket.is_asked_for(request):
        from .streams import one_way

        return await one_way.watch(request, watch, authentication.protocols_left(call.registry, request), entry)
    lines = watch.lines(lambda: responses.hang_up(request))
    return await _raw(request, RawReply(lines, watch.content_type), warnings, entry)


async def _raw(request: web.BaseRequest, reply: RawReply, warnings: list[str], entry: Entry) -> web.StreamResponse:
    entry.enter(reply.code)
    return await responses.raw(request, reply, warnings)


async def _long_list(
    request: web.BaseRequest, pieces: Iterator[bytes], warnings: list[str], entry: Entry
) -> web.StreamResponse:
    head, headers = b"", {}
    if encoding.accepts_gzip(request):
        while len(head) <= encoding.GZIP_ABOVE and (piece := next(pieces, b"")):
            head += piece
        pieces = chain([head], pieces)
    if len(head) > encoding.GZIP_ABOVE:
        pieces, headers = encoding.gzipped(pieces), encoding.GZIP_HEADERS
    entry.enter(200)
    return await responses.raw(request, RawReply(_in_turns(pieces), request_body.JSON), warnings, headers)


async def _in_turns(pieces: Iterable[bytes]) -> AsyncGenerator[bytes, None]:
    """A long list holds up no other request, and its client reads the first items while the rest are encoded."""
    for piece in pieces:
        yield piece
        await asyncio.sleep(0)


async def _in_time(request: web.BaseRequest, call: Call, entry: Entry, body: bytes | None) -> Obj | Page:
    """`body` is that of a create, if it has been read already."""
    seconds = options.timeout(request.query)
    if call.verb in ("delete", "deletecollection"):
        work: Awaitable[Obj | Page] = _delete(request, call, entry)
    else:
        work = _VERBS[call.verb](request, call) if body is None else _write(request, call, body)
    if seconds is None:
        return await work
    try:
        async with asyncio.timeout(seconds):
            return await work
    except TimeoutError:
        raise fault_status.timed_out() from None


def _respond(call: Call, view: negotiation.View, result: Obj | Page, code: int, *, pretty: bool) -> web.Response:
    if isinstance(result, Page):
        return responses.encoded(negotiation.of_page(call, view, result), code, view.media_type, pretty=pretty)
    if code == 204:
        return web.Response(status=204)
    return responses.document(negotiation.of_object(call, view, result), code, view.media_type, pretty=pretty)


def _watch(request: web.BaseRequest, call: Call, view: negotiation.View) -> WatchStream:
    params = request.query
    bookmarks, timeout = options.flag(params, "allowWatchBookmarks"), options.integer(params, "timeoutSeconds")
    return WatchStream(call, options.query(call, params), view, bookmarks=bool(bookmarks), timeout=timeout or 0)


async def _get(request: web.BaseRequest, call: Call) -> Obj:
    options.resource_version(call, request.query)
    return await call.registry.get(call)


async def _list(request: web.BaseRequest, call: Call) -> Obj | Page:
    return await call.registry.list(call, options.query(call, request.query))


async def _stale_list(request: web.BaseRequest, call: Call, since: int) -> Obj | Page:
    query = options.query(call, request.query)
    version = max(since, query.version or 0, call.table.oldest)
    return await call.registry.list(call, query._replace(version=version, exact=True, limit=0))


async def _write(request: web.BaseRequest, call: Call, data: bytes | None = None) -> Obj:
    if request.query:
        call = options.with_write_options(call, request.query)
    duplicates: list[str] = []
    body = request_body.object_of(request, call, await request_body.read(request) if data is None else data, duplicates)
    write = call.registry.create if call.verb == "create" else call.registry.update
    return await write(call, body, duplicates)


async def _patch(request: web.BaseRequest, call: Call) -> Obj:
    if (media_type := request_body.media_type(request)) not in patch.accepted_types(call.strategy):
        if call.strategy.built_in:
            raise ApiError(415, "UnsupportedMediaType", "415: Unsupported Media Type", {})
        raise request_body.unsupported(patch.accepted_types(call.strategy))
    call = options.with_write_options(call, request.query, applies=media_type == patch.APPLY_PATCH)
    force = bool(options.flag(request.query, "force"))
    return await patch.patch(call, media_type, await request_body.read(request), force=force)


async def _delete(request: web.BaseRequest, call: Call, entry: Entry) -> Obj | Page:
    chosen, dry_run = options.delete_options(request.query, await request_body.delete_options_of(request, call))
    entry.dry_run |= dry_run  # it may have come in the body
    call = call._replace(dry_run=dry_run)
    if call.verb == "delete":
        return await call.registry.delete(call, chosen)
    return await call.registry.delete_collection(call, options.query(call, request.query), chosen)


_VERBS: dict[str, Callable[[web.BaseRequest, Call], Awaitable[Obj | Page]]] = {
    "get": _get,
    "list": _list,
    "create": _write,
    "update": _write,
    "patch": _patch,
}
