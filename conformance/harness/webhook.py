"""An HTTPS server on loopback that answers each review with a Python function, and records what it got."""

import base64
import contextlib
import threading
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, NamedTuple, Self

import orjson

from conformance.client import Obj
from fakeapi.auth import pki


class Raw(NamedTuple):
    """An answer that is sent as it is."""

    code: int
    body: bytes = b""
    headers: tuple[tuple[str, str], ...] = (("Content-Type", "text/plain"),)


Answer = Callable[[Obj], Obj | Raw]
"""Takes the `request` of a review, of admission or of conversion, and returns its `response`, less the `uid`."""


def allow(request: Obj) -> Obj:
    return {"allowed": True}


def patched(*operations: Obj) -> Obj:
    return {"allowed": True, "patchType": "JSONPatch", "patch": base64.b64encode(orjson.dumps(operations)).decode()}


class Webhook:
    """Use it in a `with`. Its certificate is for 127.0.0.1 and `names`."""

    def __init__(self, answer: Answer = allow, names: tuple[str, ...] = ()) -> None:
        self.answer = answer
        self.reviews: list[Obj] = []
        self.paths: list[str] = []
        keyring = pki.generate(names)
        self.ca_bundle = base64.b64encode(keyring.ca_certificate.encode()).decode()
        self._server = _Server(self, keyring.ssl_context())
        self.address = f"127.0.0.1:{self._server.server_address[1]}"
        self.url = f"https://{self.address}"

    def __enter__(self) -> Self:
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._server.shutdown()
        self._server.server_close()

    def client_config(self, path: str = "/") -> Obj:
        return {"url": self.url + path, "caBundle": self.ca_bundle}

    @property
    def requests(self) -> list[Obj]:
        return [review["request"] for review in self.reviews]

    def reply_to_get(self, path: str, headers: Obj) -> Raw:
        """Override it to be the backend of an APIService."""
        return Raw(405)

    def reply_to(self, path: str, review: Obj) -> Raw:
        self.paths.append(path)
        self.reviews.append(review)
        if isinstance(response := self.answer(review["request"]), Raw):
            return response
        response = {"uid": review["request"]["uid"]} | response
        body = {"apiVersion": review["apiVersion"], "kind": review["kind"], "response": response}
        return Raw(200, orjson.dumps(body), (("Content-Type", "application/json"),))


class _Server(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, webhook: Webhook, context: Any) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.webhook, self._context = webhook, context

    def finish_request(self, request: Any, client_address: Any) -> None:
        # A caller may refuse the certificate, or give up waiting.
        with contextlib.suppress(OSError), self._context.wrap_socket(request, server_side=True) as secured:
            super().finish_request(secured, client_address)


class _Handler(BaseHTTPRequestHandler):
    server: _Server
    disable_nagle_algorithm = True

    def do_POST(self) -> None:
        review = orjson.loads(self.rfile.read(int(self.headers["Content-Length"])))
        # self.path has its leading slashes merged already.
        self._send(*self.server.webhook.reply_to(self.requestline.split()[1], review))

    def do_GET(self) -> None:
        self._send(*self.server.webhook.reply_to_get(self.path, dict(self.headers)))

    def _send(self, code: int, body: bytes, headers: tuple[tuple[str, str], ...]) -> None:
        self.send_response(code)
        for name, value in (*headers, ("Content-Length", str(len(body)))):
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: Any) -> None:
        pass
