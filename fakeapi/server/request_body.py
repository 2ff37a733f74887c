"""Reads the body of a request: JSON, YAML or protobuf."""

from typing import Any

from aiohttp import web

from fakeapi.meta import errors
from fakeapi.meta.errors import ApiError
from fakeapi.meta.objects import Obj
from fakeapi.registry.decoding import TYPE_META, excerpt
from fakeapi.rest.interfaces import Call
from fakeapi.schema import json, types
from fakeapi.schema.decode import decode
from fakeapi.schema.model import Schema
from fakeapi.schema.scalars import json_type

MAX_BYTES = 3 * 1024 * 1024
JSON, YAML, PROTOBUF = "application/json", "application/yaml", "application/vnd.kubernetes.protobuf"


def media_type(request: web.BaseRequest) -> str:
    return request.headers.get("Content-Type", "").partition(";")[0].strip().lower() or JSON


async def read(request: web.BaseRequest, *, keep: bool = True, limit: int = MAX_BYTES) -> bytes:
    if request.headers.get("Expect") == "100-continue":
        await request.writer.write(b"HTTP/1.1 100 Continue\r\n\r\n")
        request.writer.output_size = 0  # else aiohttp takes the reply for begun
    stream, chunks, size = request.content, [], 0
    while not stream.at_eof():
        chunk = await stream.readany()
        if not keep:
            continue
        chunks.append(chunk)
        if (size := size + len(chunk)) > limit:
            raise errors.too_large(f"limit is {limit}")
    return b"".join(chunks)


def unsupported(accepted: tuple[str, ...]) -> ApiError:
    message = f"the body of the request was in an unknown format - accepted media types include: {', '.join(accepted)}"
    return ApiError(415, "UnsupportedMediaType", message)


def _typed(body: Any) -> Any:
    """Kind and version are read first, by themselves."""
    if body is not None and not isinstance(body, dict):
        raise ValueError(f"json: cannot unmarshal {json_type(body)} into Go value of type {TYPE_META}")
    for name in ("apiVersion", "kind"):
        if not isinstance(value := (body or {}).get(name), str | None):
            raise ValueError(f"json: cannot unmarshal {json_type(value)} into Go struct field .{name} of type string")
    return body


def _unreadable(error: ValueError) -> ValueError:
    return ValueError(f"couldn't get version/kind; json parse error: {error}")


def _parse(call: Call, kind: str, schema: Schema, data: bytes, duplicates: list[str]) -> Any:
    if kind == JSON:
        try:
            return _typed(json.load(data, duplicates))
        except json.NumberTooLarge:
            raise
        except ValueError as error:
            raise _unreadable(error) from None
    if kind == YAML:
        from fakeapi.schema import yaml

        loaded = yaml.load_first(data, duplicates)
        try:
            return _typed(loaded)
        except ValueError as error:
            raise _unreadable(error) from None
    if kind == PROTOBUF and (call.strategy.built_in or schema is not call.resource.schema):
        from fakeapi.schema import protobuf

        return protobuf.load(schema, data)
    if kind == PROTOBUF:
        raise ApiError(415, "UnsupportedMediaType", "a custom resource cannot be sent as protobuf")
    raise unsupported((JSON, YAML, PROTOBUF))


def object_of(request: web.BaseRequest, call: Call, data: bytes, duplicates: list[str]) -> Any:
    try:
        return _parse(call, media_type(request), call.body_schema, data, duplicates)
    except json.NumberTooLarge as error:
        version, name = call.body_type[0].rpartition("/")[2], call.body_type[1]
        raise errors.bad_request(f'{name} in version "{version}" cannot be handled as a {name}: {error}') from None
    except ValueError as error:
        raise errors.bad_request(
            f"the object provided is unrecognized (must be of type {call.body_type[1]}): {error} ({excerpt(data)})"
        ) from None


async def delete_options_of(request: web.BaseRequest, call: Call) -> Obj | None:
    if not (data := await read(request)):
        return None
    schema = types.named(f"{types.META}.DeleteOptions")
    try:
        options: Obj = decode(schema, _parse(call, media_type(request), schema, data, []) or {})
    except ValueError as error:
        raise errors.failure(str(error)) from None
    if (kind := options.get("kind", "DeleteOptions")) != "DeleteOptions":
        version, scheme = (
            options.get("apiVersion", "meta.k8s.io/v1"),
            "pkg/apis/meta/internalversion/scheme/register.go:27",
        )
        raise errors.failure(f'no kind "{kind}" is registered for version "{version}" in scheme "{scheme}"')
    return options
