"""The HTTP replies of a PodBehavior's port. Port-forward, the proxies and HTTP probes all get them here."""

import mimetypes
import posixpath
from collections.abc import Callable
from fnmatch import fnmatchcase
from urllib.parse import unquote

from fakeapi.meta.objects import Obj
from fakeapi.rest.options import RawReply


def answer(port: Obj, method: str, target: str, read_file: Callable[[str], bytes | None]) -> RawReply:
    """Tries the canned replies in order, and then the files below the port's `directory`."""
    path = unquote(target.partition("?")[0])
    path = path if path.startswith("/") else f"/{path}"
    for reply in port.get("http", ()):
        if fnmatchcase(path, reply.get("path", "*")) and reply.get("method", method).upper() == method:
            return RawReply(
                reply.get("body", "").encode(), reply.get("contentType", "text/plain"), reply.get("status", 200)
            )
    if "directory" in port and method in ("GET", "HEAD"):
        inner = posixpath.normpath(path)
        for name in (inner, f"{inner}/index.html"):
            if (data := read_file(f"{port['directory']}/{name}")) is not None:
                return RawReply(data, mimetypes.MimeTypes().guess_type(f"file{name}")[0] or "application/octet-stream")
    return RawReply(b"404 page not found\n", code=404)
