"""The `log` subresource of pods."""

import asyncio
import re
from collections.abc import AsyncGenerator, Iterable, Mapping
from typing import NamedTuple

from fakeapi.meta import checks, errors, field, times
from fakeapi.meta.checks import Errors
from fakeapi.meta.objects import Obj, name_of, uid_of
from fakeapi.rest.interfaces import Call, Storage, Subresource
from fakeapi.rest.options import RawReply, RawRequest
from fakeapi.schema import scalars
from fakeapi.store import indexes
from fakeapi.store.logs import Line
from fakeapi.store.store import Store

from .streams import chosen_container, flag, is_running, pod_of, status_of

_WAITING = {"ErrImagePull": "image can't be pulled", "ImagePullBackOff": "trying and failing to pull image"}


class LogOptions(NamedTuple):
    follow: bool
    previous: bool
    timestamps: bool
    since_seconds: int | None
    since_time: float | None
    tail_lines: int | None
    limit_bytes: int | None


def stream_name(pod: Obj, container: str, *, runs_ago: int = 0) -> str:
    """Where `store.logs` has the output of the container's latest run, or of an earlier one."""
    return f"{container}/{status_of(pod, container).get('restartCount', 0) - runs_ago}"


async def pod_log(call: Call, pod: Obj, params: Mapping[str, str]) -> RawReply:
    """The log of a stored pod, as the query parameters of `pods/log` ask for it."""
    options = _options(name_of(pod), params)
    container = chosen_container(pod, params.get("container", ""))["name"]
    if not pod["spec"].get("nodeName"):
        return RawReply(b"", code=204)
    stream, store = _stream(pod, container, previous=options.previous), call.registry.store
    since = options.since_time or 0.0
    if options.since_seconds is not None:
        since = call.registry.clock.now() - options.since_seconds
    if options.follow and _is_live(pod, container, stream):
        return RawReply(_follow(store, uid_of(pod), container, stream, since, options))
    lines = _tail(store.logs.read(uid_of(pod), stream), options)
    return RawReply(_render(lines, since, options)[: options.limit_bytes])


def _options(pod_name: str, params: Mapping[str, str]) -> LogOptions:
    def number(name: str) -> int | None:
        if (text := params.get(name)) is not None and not re.fullmatch(r"[+-]?[0-9]{1,18}", text):
            raise errors.bad_request(f"strconv.ParseInt: parsing {field.quote(text)}: invalid syntax")
        return None if text is None else int(text)

    try:
        stamp = scalars.DECODERS["time"](params["sinceTime"], []) if params.get("sinceTime") else None
    except scalars.DecodeError as error:
        raise errors.bad_request(str(error)) from None
    options = LogOptions(
        follow=flag(params, "follow"),
        previous=flag(params, "previous"),
        timestamps=flag(params, "timestamps"),
        since_seconds=number("sinceSeconds"),
        since_time=times.parse(stamp) if stamp else None,
        tail_lines=number("tailLines"),
        limit_bytes=number("limitBytes"),
    )
    errors.refuse_invalid("", "PodLogOptions", pod_name, _validate(options))
    return options


def _validate(options: LogOptions) -> Errors:
    yield from checks.non_negative("tailLines", options.tail_lines)
    if options.limit_bytes is not None and options.limit_bytes < 1:
        yield field.invalid("limitBytes", options.limit_bytes, "must be greater than 0")
    if options.since_seconds is not None and options.since_time is not None:
        yield field.forbidden("[]", "at most one of `sinceTime` or `sinceSeconds` may be specified")
    elif options.since_seconds is not None and options.since_seconds < 1:
        yield field.invalid("sinceSeconds", options.since_seconds, "must be greater than 0")


def _stream(pod: Obj, container: str, *, previous: bool) -> str:
    """While a container waits to run again, its latest run is also its previous one."""
    status, subject = status_of(pod, container), f'container "{container}" in pod "{name_of(pod)}"'
    if not status:
        raise errors.bad_request(f"{subject} is not available")
    has_ended_before, waiting = "terminated" in status["lastState"], status["state"].get("waiting")
    if previous and not has_ended_before:
        raise errors.bad_request(f"previous terminated {subject} not found")
    if waiting is not None and not has_ended_before:
        reason = waiting.get("reason", "")
        raise errors.bad_request(f"{subject} is waiting to start: {_WAITING.get(reason, reason)}")
    return f"{container}/{status['restartCount'] - (previous and waiting is None)}"


def _is_live(pod: Obj, container: str, stream: str) -> bool:
    return is_running(pod, container) and stream == stream_name(pod, container)


def _tail(lines: list[Line], options: LogOptions) -> list[Line]:
    return lines if options.tail_lines is None else lines[max(0, len(lines) - options.tail_lines) :]


def _render(lines: Iterable[Line], since: float, options: LogOptions) -> bytes:
    return "".join(
        (f"{times.micro_stamp(line.time)[:-1]}000Z " if options.timestamps else "") + line.text + line.end
        for line in lines
        if line.time >= since
    ).encode()


async def _follow(
    store: Store, uid: str, container: str, stream: str, since: float, options: LogOptions
) -> AsyncGenerator[bytes, None]:
    """Until this run of the container ends, the pod goes, or the limit of bytes is reached."""
    if (place := store.places.get(uid)) is None:
        return
    pending, room, news = _tail(store.logs.read(uid, stream), options), options.limit_bytes, asyncio.Event()

    def heard(line: Line) -> None:
        pending.append(line)
        news.set()

    stops = (
        store.logs.follow(uid, stream, heard),
        place.table.listen(lambda change: news.set(), indexes.by_name, place.key),
    )
    restores = store.restores
    try:
        while room != 0 and store.restores == restores:
            news.clear()
            chunk, pending[:] = _render(pending, since, options)[:room], []
            pod = place.table.find(place.key)
            if chunk:
                room = None if room is None else room - len(chunk)
                yield chunk
            elif pod is not None and uid_of(pod) == uid and _is_live(pod, container, stream):
                await news.wait()
            else:
                return
    finally:
        for stop in stops:
            stop()


class LogREST(Storage):
    async def connect(self, call: Call, request: RawRequest) -> RawReply:
        if request.path:
            raise errors.no_such_resource()
        if request.method != "GET":
            raise errors.method_not_allowed()
        return await pod_log(call, pod_of(call), call.params)


LOG = Subresource("log", verbs=("get",), storage=LogREST(), raw=True)
