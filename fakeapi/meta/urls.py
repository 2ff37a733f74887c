"""Which URLs Go refuses to parse, and in what words. Python's own parser lets most of them through."""

import re

from . import addresses
from .field import quote

_PARTS = re.compile(r"(?P<scheme>[A-Za-z][A-Za-z0-9+.-]*:)?(?://(?P<authority>[^/?]*))?(?P<path>[^?]*)")
_HOST_AND_PORT = re.compile(r"(\[.*\]|.*?)(:[^:]*)?")


def parse_error(url: str) -> str:
    """Returns the error of Go's url.Parse, or nothing if there is none."""
    head, _, fragment = url.partition("#")
    if problem := _problem(head):
        return f"parse {quote(head)}: {problem}"
    return f"parse {quote(url)}: {problem}" if (problem := _bad_escape(fragment)) else ""


def _problem(url: str) -> str:
    if re.search(r"[\x00-\x1f\x7f]", url):
        return "net/url: invalid control character in URL"
    if url.startswith(":"):
        return "missing protocol scheme"
    parts = _PARTS.match(url)
    assert parts is not None
    if parts["scheme"] and parts["authority"] is None and not parts["path"].startswith("/"):
        return ""  # opaque, as in `mailto:a`
    if ":" in parts["path"].partition("/")[0]:
        return "first path segment in URL cannot contain colon"
    user, _, place = (parts["authority"] or "").rpartition("@")
    return _host_problem(place) or _bad_escape(user) or _bad_escape(parts["path"])


def _host_problem(place: str) -> str:
    if place.startswith("[") and "]" not in place:
        return "missing ']' in host"
    parts = _HOST_AND_PORT.fullmatch(place)
    assert parts is not None
    if not re.fullmatch(r"(:[0-9]*)?", port := parts[2] or ""):
        return f"invalid port {quote(port)} after host"
    if place.startswith("[") and ":" not in (literal := parts[1][1:-1]):
        why = f"host: ParseAddr({quote(literal)}): unable to parse IP"
        return f"invalid {'IP-literal' if addresses.family(literal) else why}"
    if found := re.search(r"[ \\^`{|}]", place):
        return f"invalid character {quote(found[0])} in host name"
    if found := re.search(r"%(?!25)[0-7][0-9A-Fa-f]", place):  # a host may escape only what is not ASCII
        return f"invalid URL escape {quote(found[0])}"
    return _bad_escape(place)


def _bad_escape(text: str) -> str:
    found = re.search(r"%(?![0-9A-Fa-f]{2}).{0,2}", text)
    return f"invalid URL escape {quote(found[0])}" if found else ""
