"""What a request says about a WebSocket. Upstream: k8s.io/apimachinery/pkg/util/httpstream/wsstream."""

from aiohttp import web


def is_asked_for(request: web.BaseRequest) -> bool:
    if request.headers.get("Upgrade", "").lower() != "websocket":
        return False
    return "upgrade" in (word.strip() for word in request.headers.get("Connection", "").lower().split(","))


def offered(request: web.BaseRequest) -> list[str]:
    """Returns the subprotocols in the client's order. For a client that names none, that is the empty one."""
    return [name.strip() for name in request.headers.get("Sec-WebSocket-Protocol", "").split(",")]
