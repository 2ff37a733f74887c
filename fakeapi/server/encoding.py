"""The last step of a reply: protobuf for a client that reads nothing else, and gzip for a large body.

Handlers write JSON, which the store keeps ready. Upstream: k8s.io/apiserver/pkg/endpoints/handlers/responsewriters.
"""

import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress

import orjson
from aiohttp import web

from . import negotiation
from .request_body import JSON, PROTOBUF

GZIP_ABOVE = 128 * 1024
GZIP_HEADERS = {"Content-Encoding": "gzip", "Vary": "Accept-Encoding"}


def accepts_gzip(request: web.BaseRequest) -> bool:
    return "gzip" in (part.strip() for part in request.headers.get("Accept-Encoding", "").split(","))


def gzipped(pieces: Iterable[bytes]) -> Iterator[bytes]:
    compressor = zlib.compressobj(level=1, wbits=31)
    yield from map(compressor.compress, pieces)
    yield compressor.flush()


def finish(request: web.BaseRequest, response: web.StreamResponse) -> None:
    """Encodes the body of a response anew, where the request asks for that."""
    if not isinstance(response, web.Response) or not isinstance(body := response.body, bytes):
        return
    if negotiation.needs_protobuf(request.headers.get("Accept", "")) and response.content_type == JSON:
        from fakeapi.schema import protobuf_writer

        with suppress(KeyError):  # a document that is of no kind, such as the version
            response.body = body = protobuf_writer.dump(orjson.loads(body))
            response.headers["Content-Type"] = PROTOBUF
    if len(body) > GZIP_ABOVE and accepts_gzip(request):
        response.body = b"".join(gzipped([body]))
        response.headers.extend(GZIP_HEADERS)
