"""Turns a request for a resource into a call to the registry, and its result into a response."""

import asyncio

from aiohttp import web

from fakeapi.meta import errors
from fakeapi.meta.errors import ApiError
from fakeapi.meta.objects import Obj
from fakeapi.registry import patching
from fakeapi.registry.call import Call
from fakeapi.registry.endpoint import Page, RawReply, RawRequest
from fakeapi.registry.registry import endpoint_of

from . import bodies, options, replies, views
from .journal import Entry
from .watching import WatchStream


async def answer(request: web.BaseRequest, call: Call, rest: tuple[str, ...], entry: Entry) -> web.StreamResponse:
    warnings = call.warnings = []
    sub, view = call.sub, views.View()
    pretty = options.is_pretty(request.query, entry.user_agent)
    if warning := (sub and sub.warning) or call.resource.warning:
        call.warn(warning)
    try:
        if sub is not None and sub.raw:
            raw = RawRequest(
                request.method, rest, request.headers, await bodies.read(request, keep=not sub.discards_body)
            )
            if isinstance(reply := await endpoint_of(call).connect(call, raw), RawReply):
                entry.enter(reply.code)
                return await replies.raw(request, reply, warnings)
            from .streams import upgrade

            return await upgrade.run(request, reply, warnings, entry)
        if request.method == "HEAD":
            raise errors.method_not_allowed()
        view = views.negotiate(request.headers.get("Accept", ""), streams=call.verb in ("list", "watch"))
        if call.verb == "watch":
            reply = _watch(request, call, view)
            entry.enter(reply.code)
            return await replies.raw(request, reply, warnings)
        response = _respond(call, view, await _in_time(request, call), pretty=pretty)
    except ApiError as error:
        response = replies.refusal(entry.refused(error), view.media_type, pretty=pretty)
    entry.name, entry.dry_run = call.name, entry.dry_run or call.dry_run  # both may have come in the body
    if warnings:
        replies.add_warnings(response, warnings)
    return response


async def _in_time(request: web.BaseRequest, call: Call) -> Obj | Page:
    if (seconds := options.timeout(request.query)) is None:
        return await _VERBS[call.verb](request, call)
    try:
        async with asyncio.timeout(seconds):
            return await _VERBS[call.verb](request, call)
    except TimeoutError:
        message = "Timeout: request did not complete within requested timeout - context deadline exceeded"
        raise ApiError(504, "Timeout", message, {}) from None


def _respond(call: Call, view: views.View, result: Obj | Page, *, pretty: bool) -> web.Response:
    if isinstance(result, Page):
        return replies.encoded(views.of_page(call, view, result), call.code, view.media_type, pretty=pretty)
    if call.code == 204:
        return web.Response(status=204)
    return replies.document(views.of_object(call, view, result), call.code, view.media_type, pretty=pretty)


def _watch(request: web.BaseRequest, call: Call, view: views.View) -> RawReply:
    params = request.query
    bookmarks, timeout = options.flag(params, "allowWatchBookmarks"), options.integer(params, "timeoutSeconds")
    stream = WatchStream(call, options.query(call, params), view, bookmarks=bool(bookmarks), timeout=timeout or 0)
    return RawReply(stream.lines(), bodies.JSON)


async def _get(request: web.BaseRequest, call: Call) -> Obj:
    options.resource_version(call, request.query)
    return await call.registry.get(call)


async def _list(request: web.BaseRequest, call: Call) -> Obj | Page:
    return await call.registry.list(call, options.query(call, request.query))


async def _write(request: web.BaseRequest, call: Call) -> Obj:
    if request.query:
        options.read_write_options(call, request.query)
    duplicates: list[str] = []
    body = await bodies.object_of(request, call, duplicates)
    write = call.registry.create if call.verb == "create" else call.registry.update
    return await write(call, body, duplicates)


async def _patch(request: web.BaseRequest, call: Call) -> Obj:
    if (media_type := bodies.media_type(request)) not in patching.accepted_types(call.strategy):
        if call.strategy.built_in:
            raise ApiError(415, "UnsupportedMediaType", "415: Unsupported Media Type", {})
        raise bodies.unsupported(patching.accepted_types(call.strategy))
    options.read_write_options(call, request.query, applies=media_type == patching.APPLY_PATCH)
    force = bool(options.flag(request.query, "force"))
    return await patching.patch(call, media_type, await bodies.read(request), force=force)


async def _delete(request: web.BaseRequest, call: Call) -> Obj | Page:
    chosen = options.delete_options(call, request.query, await bodies.delete_options_of(request, call))
    if call.verb == "delete":
        return await call.registry.delete(call, chosen)
    return await call.registry.delete_collection(call, options.query(call, request.query), chosen)


_VERBS = {
    "get": _get,
    "list": _list,
    "create": _write,
    "update": _write,
    "patch": _patch,
    "delete": _delete,
    "deletecollection": _delete,
}
