"""Reads the odd parts of a request line and its headers as Go does, so that what follows meets only valid text."""

import re
from urllib.parse import quote, unquote

from aiohttp import web
from multidict import CIMultiDict
from yarl import URL

from fakeapi.schema.json import valid_text

_ODD = re.compile(r"[^\0-\x7f]|;|%(?![0-7][0-9a-fA-F])")
_UNREADABLE = re.compile(r";|%(?![0-9a-fA-F]{2})")


def tidied(request: web.BaseRequest) -> web.BaseRequest:
    """Bytes that are not UTF-8 become U+FFFD. A parameter with a semicolon or a broken escape is dropped."""
    if _ODD.search(request.raw_path):
        url = request.rel_url
        pairs = (pair for pair in valid_text(url.raw_query_string).split("&") if not _UNREADABLE.search(pair))
        path = quote(valid_text(unquote(url.raw_path, errors="surrogateescape")))
        request = request.clone(rel_url=URL.build(path=path, query_string="&".join(pairs), encoded=True))
    if not all(map(str.isascii, request.headers.values())):
        request = request.clone(headers=CIMultiDict((name, valid_text(text)) for name, text in request.headers.items()))
    return request
