"""A small HTTPS client for the cluster that a kubeconfig names. It connects only to a server marked as fakeapi's."""

import base64
import http.client
import json
import os
import ssl
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from .failure import Failure

CONNECT_TIMEOUT = 10
_MARK = "fakeapi.test"
_PROBE = "/fakeapi/v1/clock"


class Refused(Failure):
    """The cluster answered with an error. `code` is the HTTP status."""

    def __init__(self, message: str, code: int) -> None:
        super().__init__(message)
        self.code = code


class Connection:
    def __init__(self, url: str, ca_certificate: str, token: str, namespace: str) -> None:
        self.url, self.namespace = url, namespace
        self._headers = {"Authorization": f"Bearer {token}", "User-Agent": "fakeapi", "Accept": "application/json"}
        address, context = urlsplit(url), ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        if address.scheme != "https" or not address.hostname:
            raise ValueError(f"{url} is not an https URL")
        context.load_verify_locations(cadata=ca_certificate)
        port = address.port or 443
        self._https = http.client.HTTPSConnection(address.hostname, port, timeout=CONNECT_TIMEOUT, context=context)

    def request(self, method: str, path: str, body: bytes | None = None) -> bytes:
        """The body of a successful answer. Raises `Refused` for any other, and `Failure` if there is none."""
        if method != "GET":
            self._expect_fakeapi()
        code, answer = self._exchange(method, path, body)
        if code >= 300:
            raise Refused(_field(answer, "message") or f"{self.url} answered {path} with status {code}", code)
        return answer

    def close(self) -> None:
        self._https.close()

    def _expect_fakeapi(self) -> None:
        """The mark stays on an entry of a kubeconfig that is pointed elsewhere, so ask the server too."""
        code, answer = self._exchange("GET", _PROBE, None)
        if code in (401, 403):
            raise Refused(f"{self.url} does not know this kubeconfig's user as fakeapi's admin", code)
        if _field(answer, "apiVersion") != f"{_MARK}/v1":
            raise Failure(f"{self.url} is not a fakeapi cluster; nothing was changed")

    def _exchange(self, method: str, path: str, body: bytes | None) -> tuple[int, bytes]:
        try:
            if self._https.sock is None:
                self._https.connect()
            self._https.sock.settimeout(None)  # a long advance takes as long as it takes
            self._https.request(method, path, body, self._headers)
            response = self._https.getresponse()
            return response.status, response.read()
        except ssl.SSLCertVerificationError as error:
            raise Failure(f"{self.url} is not the cluster that the kubeconfig names: {error.verify_message}") from None
        except (OSError, http.client.HTTPException) as error:
            why = getattr(error, "strerror", None) or error
            raise Failure(f"the cluster at {self.url} does not answer ({why}); has it stopped?") from None


def connect(path: str | os.PathLike[str] | None = None, *, url: str | None = None) -> Connection:
    """For `path`, or else for KUBECONFIG; never for ~/.kube/config unasked. `url` is another way to the same server."""
    paths = [Path(path)] if path else named_by_environment()
    if not paths:
        raise Failure(
            "KUBECONFIG is not set; use the line that `fakeapi up` or `fakeapi serve` prints, or --kubeconfig"
        )
    shown = os.pathsep.join(map(str, paths))
    if not (present := [each for each in paths if os.path.exists(each)]):
        raise Failure(f"the kubeconfig {shown} does not exist; has the cluster stopped?")
    try:
        return _connection([_read(each) for each in present], shown, url)
    except (ValueError, LookupError, TypeError, AttributeError, ssl.SSLError):
        raise Failure(f"{shown} is not a kubeconfig with a usable current context") from None


def named_by_environment() -> list[Path]:
    return [Path(entry) for entry in os.environ.get("KUBECONFIG", "").split(os.pathsep) if entry]


def _read(path: Path) -> Any:
    try:
        content = path.read_bytes()
    except OSError as error:
        raise Failure(f"cannot read the kubeconfig {path}: {error.strerror}") from None
    try:
        return json.loads(content)
    except ValueError:  # kubectl and oc rewrite it as YAML
        from fakeapi.schema import yaml

        return yaml.load_first(content) or {}


def _connection(configs: Sequence[Any], shown: str, url: str | None) -> Connection:
    def merged(part: str) -> dict[str, Any]:
        """The first file that has a name wins."""
        return {entry["name"]: entry[part] for config in reversed(configs) for entry in config.get(f"{part}s") or ()}

    clusters, contexts, users = merged("cluster"), merged("context"), merged("user")
    current = contexts[next(filter(None, (config.get("current-context") for config in configs)), None) or ""]
    server = clusters[current["cluster"]]["server"]
    # `oc login` and `oc project` add entries for the same server, and leave those that fakeapi wrote.
    for context in (contexts.get("fakeapi"), current, *contexts.values()):
        cluster = clusters.get(context["cluster"], {}) if context else {}
        marked = any(extension["name"] == _MARK for extension in cluster.get("extensions") or ())
        if context and marked and cluster["server"] == server:
            authority = base64.b64decode(cluster["certificate-authority-data"]).decode()
            token = users[context["user"]]["token"]
            return Connection(url or server, authority, token, current.get("namespace") or "default")
    raise Failure(f"{shown} names {server}, which is not a fakeapi cluster; nothing was sent to it")


def _field(answer: bytes, name: str) -> str:
    try:
        return str(json.loads(answer)[name])
    except (ValueError, LookupError, TypeError):
        return ""
