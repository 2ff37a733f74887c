"""Just enough of OpenShift's OAuth server for `oc login` to tell its user that passwords are not simulated."""

from urllib.parse import urlencode

from aiohttp import web

from . import responses

_METADATA, _AUTHORIZE = "/.well-known/oauth-authorization-server", "/oauth/authorize"
PATHS = (_METADATA, _AUTHORIZE)
_REFUSAL = {
    "error": "access_denied",
    "error_description": "fakeapi does not simulate password or browser login; use `oc login --token`",
}


def answer(request: web.BaseRequest) -> web.Response:
    """The refusal is a redirect, because `oc` prints the description in one, and the body of no other reply."""
    issuer = f"https://{request.host}"
    if request.path == _AUTHORIZE:
        return web.Response(status=302, headers={"Location": f"{issuer}/oauth/token/implicit?{urlencode(_REFUSAL)}"})
    endpoints = {"authorization_endpoint": issuer + _AUTHORIZE, "token_endpoint": f"{issuer}/oauth/token"}
    return responses.document({"issuer": issuer} | endpoints)
