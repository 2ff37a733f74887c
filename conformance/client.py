"""A plain HTTPS client that sends exactly what it is told to, and treats the real server and the fake alike."""

import base64
import http.client
import re
import select
import ssl
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from email.message import Message
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import urlsplit

import orjson

Obj = dict[str, Any]
T = TypeVar("T")

_OPAQUE = re.compile("[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|[0-9A-F]{128}")  # a UID, or the hash in an ETag
JSON = "application/json"
MERGE_PATCH = "application/merge-patch+json"


class Refused(Exception):
    """A request that had to succeed did not."""

    def __init__(self, what: str, reply: "Reply") -> None:
        super().__init__(f"{what}: {reply.code} {reply.raw[:1000].decode(errors='replace')}")
        self.reply = reply


@dataclass(frozen=True)
class Server:
    url: str
    authority: str  # PEM
    token: str

    @classmethod
    def from_kubeconfig(cls, path: Path) -> "Server":
        """Read the first cluster and user of a kubeconfig in JSON."""
        config = orjson.loads(path.read_bytes())
        cluster = config["clusters"][0]["cluster"]
        if data := cluster.get("certificate-authority-data"):
            authority = base64.b64decode(data).decode()
        else:
            authority = (path.parent / cluster["certificate-authority"]).read_text()
        return cls(cluster["server"], authority, config["users"][0]["user"]["token"])

    def write_kubeconfig(self, path: Path, namespace: str = "default") -> None:
        cluster = {"server": self.url, "certificate-authority-data": base64.b64encode(self.authority.encode()).decode()}
        config = {
            "apiVersion": "v1",
            "kind": "Config",
            "clusters": [{"name": "test", "cluster": cluster}],
            "users": [{"name": "test", "user": {"token": self.token}}],
            "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test", "namespace": namespace}}],
            "current-context": "test",
        }
        path.touch(mode=0o600)
        path.write_bytes(orjson.dumps(config))

    @cached_property
    def tls(self) -> ssl.SSLContext:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.load_verify_locations(cadata=self.authority)
        return context


@dataclass(frozen=True)
class Reply:
    code: int
    headers: Message
    raw: bytes

    @property
    def ok(self) -> bool:
        return self.code < 300

    @property
    def warnings(self) -> list[str]:
        return self.headers.get_all("Warning", [])

    @cached_property
    def body(self) -> Any:
        """The parsed JSON, or the text of a reply that is labelled as something else."""
        if self.raw and self.headers.get_content_type() == JSON:
            return orjson.loads(self.raw)
        return self.raw.decode(errors="replace")


def compared_headers(headers: Message) -> dict[str, str]:
    """All but those about the transport, and `Warning`, which is recorded apart. Names are in lower case."""
    left_out = ("connection", "content-length", "date", "server", "transfer-encoding", "warning")
    shown = {name.lower(): ", ".join(headers.get_all(name, [])) for name in headers if name.lower() not in left_out}
    return {name: _OPAQUE.sub("<opaque>", value) for name, value in shown.items()}


class Connection:
    """One kept-alive connection, for one thread."""

    def __init__(self, server: Server, agent: str = "conformance", timeout: float | None = 70) -> None:
        address = urlsplit(server.url).netloc
        self._http = http.client.HTTPSConnection(address, context=server.tls, timeout=timeout)
        self._headers = {"Authorization": f"Bearer {server.token}", "User-Agent": agent, "Accept": JSON}

    def open(
        self, method: str, path: str, body: Any = None, headers: Mapping[str, str | None] | None = None
    ) -> http.client.HTTPResponse:
        """Send a request and leave the reply unread. Bytes and text go as they are; a header of None is left out."""
        if isinstance(body, str):
            body = body.encode()
        elif body is not None and not isinstance(body, bytes):
            body = orjson.dumps(body)
        content = {} if body is None else {"Content-Type": MERGE_PATCH if method == "PATCH" else JSON}
        wanted = {**self._headers, **content, **(headers or {})}
        if self._http.sock and select.select([self._http.sock], [], [], 0)[0]:
            self.close()  # the server hung up while we were idle
        try:
            self._http.request(method, path, body, {name: value for name, value in wanted.items() if value is not None})
            return self._http.getresponse()
        except (OSError, http.client.HTTPException):
            self.close()
            raise

    def send(self, method: str, path: str, body: Any = None, headers: Mapping[str, str | None] | None = None) -> Reply:
        response = self.open(method, path, body, headers)
        return Reply(response.status, response.headers, response.read())

    def call(self, method: str, path: str, body: Any = None) -> Any:
        """The body of the reply to a request that has to succeed."""
        reply = self.send(method, path, body)
        if not reply.ok:
            raise Refused(f"{method} {path}", reply)
        return reply.body

    def answers(self, path: str) -> bool:
        """Whether a GET succeeds, on a server that may not be listening yet."""
        try:
            return self.send("GET", path).ok
        except (OSError, http.client.HTTPException):
            return False

    def close(self) -> None:
        self._http.close()


def poll(probe: Callable[[], T | None], what: str, timeout: float, longest_pause: float = 0.2) -> T:
    """Call `probe` until it returns something true, and return that."""
    deadline, pause = time.monotonic() + timeout, 0.002
    while not (result := probe()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {timeout:g} s for {what}")
        time.sleep(pause)
        pause = min(pause * 1.6, longest_pause)
    return result
