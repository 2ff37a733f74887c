"""The `proxy` subresource of nodes. Discovery lists it, and it says that it is not simulated."""

from fakeapi.meta import errors
from fakeapi.rest.interfaces import Call, Storage, Subresource
from fakeapi.rest.options import RawReply, RawRequest

PROXY_VERBS = ("create", "delete", "get", "patch", "update")


class _NodeProxyREST(Storage):
    async def connect(self, call: Call, request: RawRequest) -> RawReply:
        raise errors.not_simulated("the proxy to a Node")


NODE_PROXY = Subresource("proxy", PROXY_VERBS, "NodeProxyOptions", storage=_NodeProxyREST(), raw=True)
