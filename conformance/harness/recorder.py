"""The client that a scenario is handed: it makes requests and writes down the answers."""

import builtins
import contextlib
import copy
import os
import subprocess
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any, Literal, Self, TypedDict, TypeVar, Unpack
from urllib.parse import urlencode

import orjson

from conformance import tools
from conformance.client import MERGE_PATCH, Connection, Obj, Refused, Reply, Server, compared_headers, poll
from conformance.harness.kinds import Kind
from conformance.harness.transcript import Transcript
from conformance.harness.watch import Watch

T = TypeVar("T")

TABLE = "application/json;as=Table;v=v1;g=meta.k8s.io"
PATCH_TYPES = {
    "json": "application/json-patch+json",
    "merge": MERGE_PATCH,
    "strategic": "application/strategic-merge-patch+json",
    "apply": "application/apply-patch+yaml",
}


class Options(TypedDict, total=False):
    sub: str  # a subresource
    namespace: str | None  # another than the scenario's own; None for all
    labels: str  # a label selector
    fields: str  # a field selector
    query: Mapping[str, Any]
    headers: Mapping[str, str | None]  # None leaves a default header out
    token: str | None  # another than the admin's; None for no token


class Recorder:
    def __init__(self, server: Server, run: str, folder: Path, patience: float) -> None:
        self.server = server
        self.folder = folder  # for files, and the working directory of kubectl
        self.transcript = Transcript(aliases={run: "<run>", server.url: "<server>", str(folder): "<folder>"})
        self.leftovers: list[str] = []  # the paths of the cluster-scoped objects to delete afterwards
        self._run, self._patience = run, patience
        self._connection = Connection(server)
        self._recording = True
        self.namespace = self.unique("ns")

    @property
    def quiet(self) -> Self:
        """The same client for set-up: it records nothing, and raises if a request is refused."""
        twin = copy.copy(self)
        twin._recording = False
        return twin

    def unique(self, name: str) -> str:
        """A name for something cluster-scoped that no other run uses."""
        return f"{name}-{self._run}"

    def alias(self, text: object, name: str) -> None:
        """Show as `<name>` a value that the scenario itself makes anew on each run, such as the port of its webhook."""
        self.transcript.aliases[str(text)] = f"<{name}>"

    def note(self, label: str, value: Any) -> None:
        """Record any JSON value; sets are sorted."""
        self.transcript.record(label, value=value)

    def close(self) -> None:
        self._connection.close()

    # Requests

    def request(self, method: str, path: str, body: Any = None, **options: Unpack[Options]) -> Reply:
        """Any request. A body of bytes or text is sent as it is."""
        self.transcript.sent(body)
        reply = self._connection.send(method, path + _query(options), body, _headers(options))
        self.transcript.received(reply.body)
        if reply.code == 201 and isinstance(reply.body, dict):
            metadata = reply.body.get("metadata", {})
            if "uid" in metadata and "namespace" not in metadata:
                self.leftovers.append(f"{path}/{metadata['name']}" if method == "POST" else path)
        if self._recording:
            label = f"{method} {path}{_query(options, shown=True)}"
            headers = compared_headers(reply.headers)
            self.transcript.record(label, code=reply.code, headers=headers, warnings=reply.warnings, body=reply.body)
            applies = options.get("headers", {}).get("Content-Type") == PATCH_TYPES["apply"]
            self.transcript.requests.add(("APPLY" if applies else method, path))
        elif not reply.ok:
            raise Refused(f"{method} {path}", reply)
        return reply

    def path(self, kind: Kind, name: str | None = None, **options: Unpack[Options]) -> str:
        return kind.path(options.get("namespace", self.namespace), name, options.get("sub"))

    def create(self, kind: Kind, body: Any, name: str | None = None, **options: Unpack[Options]) -> Reply:
        """`name` goes with `sub`, as in `create(PODS, eviction, "web", sub="eviction")`."""
        return self.request("POST", self.path(kind, name, **options), body, **options)

    def get(self, kind: Kind, name: str, **options: Unpack[Options]) -> Reply:
        return self.request("GET", self.path(kind, name, **options), **options)

    def list(self, kind: Kind, **options: Unpack[Options]) -> Reply:
        return self.request("GET", self.path(kind, **options), **options)

    def table(self, kind: Kind, name: str | None = None, **options: Unpack[Options]) -> Reply:
        options["headers"] = {"Accept": TABLE, **options.get("headers", {})}
        return self.request("GET", self.path(kind, name, **options), **options)

    def replace(self, kind: Kind, body: Any, name: str | None = None, **options: Unpack[Options]) -> Reply:
        return self.request("PUT", self.path(kind, name or body["metadata"]["name"], **options), body, **options)

    def patch(
        self,
        kind: Kind,
        name: str,
        body: Any,
        type: Literal["json", "merge", "strategic", "apply"] = "merge",
        **options: Unpack[Options],
    ) -> Reply:
        options["headers"] = {"Content-Type": PATCH_TYPES[type], **options.get("headers", {})}
        return self.request("PATCH", self.path(kind, name, **options), body, **options)

    def apply(self, kind: Kind, body: Obj, manager: str, force: bool = False, **options: Unpack[Options]) -> Reply:
        options["query"] = {"fieldManager": manager, **({"force": True} if force else {}), **options.get("query", {})}
        return self.patch(kind, body["metadata"]["name"], body, "apply", **options)

    def delete(self, kind: Kind, name: str, body: Any = None, **options: Unpack[Options]) -> Reply:
        return self.request("DELETE", self.path(kind, name, **options), body, **options)

    def delete_collection(self, kind: Kind, body: Any = None, **options: Unpack[Options]) -> Reply:
        return self.request("DELETE", self.path(kind, **options), body, **options)

    def watch(self, kind: Kind, since: str | None = "now", **options: Unpack[Options]) -> Watch:
        """Open a watch from now, from a resource version, or with `since=None` from none. Use it in a `with`."""
        if since == "now":
            listed = self.quiet.list(kind, namespace=options.get("namespace", self.namespace), query={"limit": 1})
            since = listed.body["metadata"]["resourceVersion"]
        version = {} if since is None else {"resourceVersion": since}
        options["query"] = {"watch": True, **version, **options.get("query", {})}
        path = self.path(kind, **options)
        label = f"WATCH {path}{_query(options, shown=True)}" if self._recording else None
        if self._recording:
            self.transcript.requests.add(("WATCH", path))
        return Watch(self.server, path + _query(options), _headers(options), self.transcript, label, self._patience)

    def kubectl(self, *args: str, stdin: str | Obj = "", program: str = "kubectl") -> subprocess.CompletedProcess[str]:
        """Run the real kubectl, or another program of `conformance.tools`, in the scenario's namespace."""
        kubeconfig = self.folder / "kubeconfig"
        self.server.write_kubeconfig(kubeconfig, self.namespace)
        self.transcript.sent([args, stdin])
        done = subprocess.run(
            [str(tools.require(program)), *args],
            input=stdin if isinstance(stdin, str) else orjson.dumps(stdin).decode(),
            env={"KUBECONFIG": str(kubeconfig), "HOME": str(self.folder), "PATH": os.environ["PATH"], "TZ": "UTC"},
            cwd=self.folder,
            capture_output=True,
            text=True,
            timeout=self._patience + 60,
        )
        label, stdout = " ".join((program, *args)), _parsed(done.stdout)
        self.transcript.received(stdout)
        if self._recording:
            self.transcript.record(label, exit=done.returncode, stdout=stdout, stderr=done.stderr.splitlines())
        elif done.returncode:
            raise RuntimeError(f"{label} exited with status {done.returncode}: {done.stderr}")
        return done

    # Looking and waiting, none of which is recorded

    def find(self, kind: Kind, name: str, **options: Unpack[Options]) -> Obj | None:
        try:
            found: Obj = self.quiet.get(kind, name, **options).body
        except Refused as refused:
            if refused.reply.code == 404:
                return None
            raise
        return found

    def items(self, kind: Kind, **options: Unpack[Options]) -> builtins.list[Obj]:
        """The listed objects, each with its apiVersion and kind."""
        listed = self.quiet.list(kind, **options).body["items"]
        return [{"apiVersion": kind.api_version, "kind": kind.kind, **item} for item in listed]

    def wait_until(self, probe: Callable[[], T | None], what: str, extra: float = 0) -> T:
        """Poll until `probe` returns something true. `extra` is the seconds that the thing is meant to take."""
        return poll(probe, what, self._patience + extra)

    def wait(
        self, kind: Kind, name: str, until: Callable[[Obj], object] = bool, extra: float = 0, **options: Unpack[Options]
    ) -> Obj:
        """The object, once it exists and `until` holds. A missing key or index in `until` counts as not yet."""
        return self._wait(lambda: self.find(kind, name, **options), until, f"{kind.plural}/{name}", extra)

    def wait_items(
        self, kind: Kind, until: Callable[[builtins.list[Obj]], object], extra: float = 0, **options: Unpack[Options]
    ) -> builtins.list[Obj]:
        return self._wait(lambda: self.items(kind, **options), until, kind.plural, extra)

    def wait_gone(self, kind: Kind, name: str, extra: float = 0, **options: Unpack[Options]) -> None:
        self.wait_until(lambda: self.find(kind, name, **options) is None, f"{kind.plural}/{name} to go", extra)

    def wait_served(self, kind: Kind) -> Kind:
        """For a kind that was just defined. The real server's handlers lag behind the definition's conditions."""
        for path in (f"/apis/{kind.api_version}", self.path(kind)):
            self.wait_until(partial(self._connection.answers, path), f"{path} to be served")
        return kind

    def _wait(self, look: Callable[[], T | None], until: Callable[[T], object], what: str, extra: float) -> T:
        last: Any = None

        def holds() -> object:
            nonlocal last
            last = look()
            with contextlib.suppress(KeyError, IndexError):
                return last is not None and until(last)
            return False

        try:
            self.wait_until(holds, what, extra)
        except TimeoutError as error:
            error.add_note(f"last seen: {orjson.dumps(_statuses(last)).decode()[:3000]}")
            raise
        result: T = last
        return result


def _statuses(seen: Any) -> Any:
    if isinstance(seen, list):
        return [_statuses(each) for each in seen]
    return seen and {seen["metadata"].get("name", ""): seen.get("status")}


def _query(options: Options, shown: bool = False) -> str:
    """The query string; as `shown` in a step's label it is unescaped and lacks the values that differ between runs."""
    selectors = {"labelSelector": options.get("labels"), "fieldSelector": options.get("fields")}
    query = {
        key: str(value).lower() if isinstance(value, bool) else value
        for key, value in {**selectors, **options.get("query", {})}.items()
        if value is not None
    }
    if not query:
        return ""
    if shown:
        return "?" + "&".join(key if key in ("continue", "resourceVersion") else f"{key}={query[key]}" for key in query)
    return "?" + urlencode(query, doseq=True)


def _headers(options: Options) -> dict[str, str | None]:
    headers = dict(options.get("headers", {}))
    if "token" in options:
        headers["Authorization"] = None if options["token"] is None else f"Bearer {options['token']}"
    return headers


def _parsed(output: str) -> Any:
    with contextlib.suppress(orjson.JSONDecodeError):
        if output.startswith("{"):
            return orjson.loads(output)
    return output.splitlines()
