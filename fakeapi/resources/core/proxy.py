"""Subresources that need a real node or network. Discovery lists them, and each says that it is not simulated."""

from fakeapi.meta import errors
from fakeapi.rest.interfaces import Call, Storage, Subresource
from fakeapi.rest.options import RawReply, RawRequest


class NotSimulated(Storage):
    def __init__(self, what: str) -> None:
        self._what = what

    async def connect(self, call: Call, request: RawRequest) -> RawReply:
        raise errors.not_simulated(self._what)


def proxy(kind: str) -> Subresource:
    verbs = ("create", "delete", "get", "patch", "update")
    return Subresource("proxy", verbs, f"{kind}ProxyOptions", storage=NotSimulated(f"the proxy to a {kind}"), raw=True)


def stream(name: str, kind: str, what: str) -> Subresource:
    return Subresource(name, ("create", "get"), kind, storage=NotSimulated(what), raw=True)
