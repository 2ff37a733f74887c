"""The form in which a client wants objects: whole, as a Table, or their metadata alone.

Upstream: k8s.io/apiserver/pkg/endpoints/handlers/negotiation.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import orjson

from fakeapi.meta.errors import ApiError
from fakeapi.meta.objects import Obj, dig
from fakeapi.rest.interfaces import Call
from fakeapi.rest.options import Page

from .request_body import JSON, PROTOBUF, YAML
from .table import partial_of, table_of

ITEMS_AT_ONCE = 64
_FORMS = ("Table", "PartialObjectMetadata", "PartialObjectMetadataList")


class View(NamedTuple):
    media_type: str = JSON
    form: str = ""
    api_version: str = "meta.k8s.io/v1"


def offers(accept: str) -> list[tuple[str, dict[str, str]]]:
    """The media types of an Accept header with their parameters, best first."""
    found = []
    for offer in accept.split(","):
        kind, *parameters = (part.strip() for part in offer.split(";"))
        found.append((kind, {name: value for name, _, value in (part.partition("=") for part in parameters)}))
    return sorted(found, key=lambda offer: (-_weight(offer[1].get("q", "1")), offer[0].count("*")))


def _weight(text: str) -> float:
    return float(text) if re.fullmatch(r"[0-9]+(\.[0-9]*)?|\.[0-9]+", text) else 0


@lru_cache(maxsize=64)
def needs_protobuf(accept: str) -> bool:
    """A client that prefers protobuf but also reads JSON gets JSON, which costs the server far less."""
    kinds = {kind for kind, _ in offers(accept)}
    return PROTOBUF in kinds and kinds.isdisjoint((JSON, YAML, "*/*", "application/*"))


@lru_cache(maxsize=64)
def negotiate(accept: str, *, streams: bool, has_protobuf: bool, has_table: bool) -> View:
    """A custom kind has no protobuf form, but its metadata does. A Table has none."""
    offered, available = offers(accept or JSON), f"{JSON}, {YAML}, {PROTOBUF}"
    if not any(kind in (JSON, YAML, PROTOBUF, "*/*") for kind, _ in offered):
        available += f", {JSON};stream=watch, {PROTOBUF};stream=watch" if streams else ""
        raise ApiError(406, "NotAcceptable", f"406: Not Acceptable\n\nAvailable representations: {available}", {})
    for kind, parameters in offered:
        form, api_version = parameters.get("as", ""), f"{parameters.get('g', '')}/{parameters.get('v', '')}"
        if kind in (JSON, YAML, PROTOBUF, "*/*", "application/*"):
            media_type = YAML if kind == YAML else PROTOBUF if needs_protobuf(accept) else JSON
            if form == "Table" and not has_table:
                continue
            if media_type == PROTOBUF and (form == "Table" or not (form or has_protobuf)):
                continue
            if not form and api_version == "/":
                return View(media_type)
            if form in _FORMS and api_version in ("meta.k8s.io/v1", "meta.k8s.io/v1beta1"):
                return View(media_type, form, api_version)
    raise ApiError(406, "NotAcceptable", f"only the following media types are accepted: {available}")


def _mismatch(call: Call, view: View, *, is_list: bool) -> ApiError:
    api_version, kind = call.body_type
    package = api_version.rpartition("/")[0].partition(".")[0] or "core"
    go_type = f"{package}.{kind}" if call.strategy.built_in else "unstructured.Unstructured"
    found = f"a list (*{go_type}List)" if is_list else f"not a list (*{go_type})"
    return ApiError(406, "NotAcceptable", f"you requested {view.form}, but the requested object is {found}")


def of_object(call: Call, view: View, obj: Obj, *, headers: bool = True) -> Obj:
    if not view.form or obj.get("kind") == "Status":
        return obj
    if view.form == "Table":
        version = dig(obj, "metadata", "resourceVersion")
        return table_of(call, view.api_version, [obj], {"resourceVersion": version} if version else {}, headers=headers)
    if view.form == "PartialObjectMetadataList":
        raise _mismatch(call, view, is_list=False)
    return partial_of(view.api_version, obj)


def of_page(call: Call, view: View, page: Page) -> bytes:
    """As JSON, which for whole objects is joined from the encodings that the store keeps."""
    if view.form == "PartialObjectMetadata":
        raise _mismatch(call, view, is_list=True)
    if view.form:
        by_age = view.form == "Table" and call.resource.rows_by_age
        objects = [each.obj for each in (sorted(page.items, key=lambda each: each.born) if by_age else page.items)]
        if view.form == "Table":
            return orjson.dumps(table_of(call, view.api_version, objects, page.metadata))
        partial = {"kind": "PartialObjectMetadataList", "apiVersion": view.api_version, "metadata": page.metadata}
        return orjson.dumps(partial | {"items": [partial_of(view.api_version, obj) for obj in objects] or None})
    return b"".join(pieces_of(call, page))


def pieces_of(call: Call, page: Page) -> Iterator[bytes]:
    """The JSON of a list of whole objects, encoded a few items at a time."""
    resource = call.resource
    metadata = page.metadata if resource.strategy.built_in else {"continue": ""} | page.metadata
    head = orjson.dumps({"kind": resource.list_kind, "apiVersion": resource.api_version, "metadata": metadata})
    own_type = orjson.dumps({"kind": resource.kind, "apiVersion": resource.api_version})[:-1] + b","
    yield head[:-1] + b',"items":['
    for start in range(0, len(page.items), ITEMS_AT_ONCE):
        items = [revision.json for revision in page.items[start : start + ITEMS_AT_ONCE]]
        if resource.strategy.built_in:
            items = [item.replace(own_type, b"{", 1) if item.startswith(own_type) else _untyped(item) for item in items]
        yield b",".join([b"", *items] if start else items)
    yield b"]}\n"


def _untyped(item: bytes) -> bytes:
    return orjson.dumps({name: part for name, part in orjson.loads(item).items() if name not in ("kind", "apiVersion")})
