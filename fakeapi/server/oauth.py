"""OpenShift's OAuth server, as far as clients without a browser use it. Upstream: openshift/oauth-server."""

import asyncio
import base64
from collections.abc import Mapping
from urllib.parse import parse_qsl, urlencode

from aiohttp import web

from fakeapi.meta.objects import Obj, picked
from fakeapi.rest.interfaces import Registry

from . import request_body, responses

_METADATA, _AUTHORIZE, _TOKEN = "/.well-known/oauth-authorization-server", "/oauth/authorize", "/oauth/token"
_LANDING = "/oauth/token/implicit"
PATHS = (_METADATA, _AUTHORIZE, _TOKEN, _LANDING)
_CODE_SECONDS, _MAX_FORM_BYTES = 300, 64 * 1024
_NO_CSRF = "A non-empty X-CSRF-Token header is required to receive basic-auth challenges"


class _Refusal(Exception):
    def __init__(self, error: str, description: str) -> None:
        self.fields = {"error": error, "error_description": description}


async def answer(request: web.BaseRequest, registry: Registry) -> web.Response:
    issuer = f"https://{request.host}"
    if request.path == _AUTHORIZE:
        return await _authorize(request, registry, issuer + _LANDING)
    if request.path == _TOKEN:
        try:
            return responses.document(await _exchange(request, registry))
        except _Refusal as refusal:
            return responses.document(refusal.fields, 400)
    if request.path == _LANDING:
        return responses.text("")
    endpoints = {"authorization_endpoint": issuer + _AUTHORIZE, "token_endpoint": issuer + _TOKEN}
    supported = {
        "scopes_supported": ["user:full"],
        "response_types_supported": ["code", "token"],
        "grant_types_supported": ["authorization_code", "implicit"],
        "code_challenge_methods_supported": ["plain", "S256"],
    }
    return responses.document({"issuer": issuer} | endpoints | supported)


async def _authorize(request: web.BaseRequest, registry: Registry, landing: str) -> web.Response:
    """A refusal is a redirect, because `oc` prints the description in one, and the body of no other reply."""
    from fakeapi.auth import oauth
    from fakeapi.resources.openshift.oauth.tokens import AUTHORIZE_TOKENS

    query = request.query

    def redirect(separator: str, fields: Obj) -> web.Response:
        return web.Response(
            status=302, headers={"Location": landing + separator + urlencode(fields | picked(query, "state"))}
        )

    try:
        _check_request(query, registry)
        if (user := await _user(request, registry)) is None:
            asks = bool(request.headers.get("X-CSRF-Token"))
            challenge = (
                {"WWW-Authenticate": 'Basic realm="openshift"'} if asks else {"Warning": f'199 Origin "{_NO_CSRF}"'}
            )
            return web.Response(status=401, headers=challenge, text="" if asks else _NO_CSRF)
    except _Refusal as refusal:
        return redirect("?", refusal.fields)
    grant = oauth.grant(user) | {"redirectURI": landing}
    if query["response_type"] == "token":
        return redirect("#", await _access_token(registry, grant))
    proof = {"codeChallenge": query.get("code_challenge"), "codeChallengeMethod": query.get("code_challenge_method")}
    return redirect(
        "?", {"code": await oauth.issue(registry, AUTHORIZE_TOKENS, grant | proof | {"expiresIn": _CODE_SECONDS})}
    )


def _check_request(query: Mapping[str, str], registry: Registry) -> None:
    from fakeapi.auth import oauth, passwords

    if query.get("client_id") != oauth.CLIENT or query.get("scope", "") not in ("", "user:full"):
        raise _Refusal(
            "access_denied", f"fakeapi does not simulate browser login, scopes or any client but {oauth.CLIENT}"
        )
    if query.get("response_type") not in ("code", "token"):
        raise _Refusal("unsupported_response_type", "response_type must be code or token")
    if not passwords.providers(registry):
        advice = "start it with `--user NAME=PASSWORD`, or use `oc login --token`"
        raise _Refusal("access_denied", f"fakeapi does not simulate password login until a user is declared; {advice}")


async def _user(request: web.BaseRequest, registry: Registry) -> Obj | None:
    """Returns the User whose name and password the request carries."""
    from fakeapi.auth import oauth, passwords

    scheme, _, encoded = request.headers.get("Authorization", "").partition(" ")
    try:
        sent, _, password = base64.b64decode(encoded if scheme.lower() == "basic" else "").partition(b":")
        name = sent.decode()
    except ValueError:
        return None
    for provider, stored in list(passwords.hashes(registry, name)) if password else ():
        try:
            if await asyncio.to_thread(passwords.matches, password, stored):
                return await oauth.user_for(registry, provider, name)
        except passwords.UnknownHash:
            raise _Refusal(
                "access_denied", "fakeapi checks only the hashes of `htpasswd -B` and `htpasswd -s`"
            ) from None
        except ValueError as error:
            raise _Refusal("server_error", str(error)) from None
    return None


async def _exchange(request: web.BaseRequest, registry: Registry) -> Obj:
    """Trades an authorization code for an access token."""
    from fakeapi.auth import oauth
    from fakeapi.resources.openshift.oauth.tokens import digest

    form = dict(parse_qsl((await request_body.read(request, limit=_MAX_FORM_BYTES)).decode(errors="replace")))
    if request.method != "POST" or form.get("grant_type") != "authorization_code":
        raise _Refusal("unsupported_grant_type", "POST a form whose grant_type is authorization_code")
    code, verifier = await oauth.redeem(registry, form.get("code", "")), form.get("code_verifier", "")
    if code is None:
        raise _Refusal("invalid_grant", "the authorization code is unknown, used up or expired")
    proof = digest(verifier) if code.get("codeChallengeMethod") == "S256" else verifier
    if proof != code.get("codeChallenge", proof):
        raise _Refusal("invalid_grant", "code_verifier does not match code_challenge")
    return await _access_token(registry, picked(code, "userName", "userUID", "clientName", "scopes", "redirectURI"))


async def _access_token(registry: Registry, grant: Obj) -> Obj:
    from fakeapi.auth import oauth
    from fakeapi.resources.openshift.oauth.tokens import ACCESS_TOKENS

    seconds = oauth.lifetime(registry)
    token = await oauth.issue(registry, ACCESS_TOKENS, grant | {"expiresIn": seconds})
    return {"access_token": token, "expires_in": seconds, "scope": " ".join(grant["scopes"]), "token_type": "Bearer"}
