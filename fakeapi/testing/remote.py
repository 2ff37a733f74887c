"""`RemoteCluster`: the part of `Cluster` that a real cluster can do, through the real kubectl."""

import builtins
import os
import re
import secrets
import tempfile
import time
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from itertools import groupby
from pathlib import Path
from typing import Any, Self

import orjson

from fakeapi.cluster import kubectl, restmapper, waiting
from fakeapi.cluster.access import Access, api_client, environment
from fakeapi.cluster.kubectl import Argument
from fakeapi.cluster.load import manifests
from fakeapi.meta import conditions, realtime
from fakeapi.meta.errors import ApiError
from fakeapi.meta.objects import Obj

from .isolation import redirect
from .simulator_only import NeedsSimulator, Real, RealCluster, SimulatorOnly

_CODES = {
    "BadRequest": 400,
    "Unauthorized": 401,
    "Forbidden": 403,
    "NotFound": 404,
    "MethodNotAllowed": 405,
    "AlreadyExists": 409,
    "Conflict": 409,
    "Invalid": 422,
    "InternalError": 500,
}
_POLL_SECONDS = 0.2


class RemoteClock(Real):
    advance = SimulatorOnly("clock.")

    def now(self) -> float:
        return realtime.wall()


class RemoteCluster(RealCluster):
    """The cluster of a kubeconfig's current context, for the length of a `with` block.

    A fresh namespace stands in for `default`. It is deleted afterwards, and nothing outside it ever is.
    """

    def __init__(self, kubeconfig: str | os.PathLike[str], refusal: type[NeedsSimulator] = NeedsSimulator) -> None:
        super().__init__(refusal)
        self.clock = RemoteClock(refusal)
        self._source = Path(kubeconfig).expanduser().absolute()
        if not self._source.is_file():
            raise FileNotFoundError(f"the kubeconfig {self._source} is not a file")
        self._entered: Access | None = None
        self._undo = ExitStack()

    def __enter__(self) -> Self:
        if self._entered is not None:
            raise RuntimeError("the cluster is already in use")
        with ExitStack() as undo:
            folder = Path(undo.enter_context(tempfile.TemporaryDirectory(prefix="fakeapi-")))
            namespace, path, cache = f"fakeapi-{secrets.token_hex(6)}", folder / "kubeconfig", str(folder / "cache")
            # Through the user's own file, which the test cannot have switched to another cluster.
            own = environment(Access("", "", "", str(self._source), cache))

            def own_kubectl(*arguments: str) -> str:
                return kubectl.run("kubectl", arguments, own, "", None)

            config = orjson.loads(own_kubectl("config", "view", "--minify", "--flatten", "--output=json"))
            config["contexts"][0]["context"]["namespace"] = namespace
            for user in config.get("users") or ():
                if os.sep in (plugin := user["user"].get("exec") or {}).get("command", ""):
                    plugin["command"] = str(self._source.parent / plugin["command"])
            path.touch(0o600)
            path.write_bytes(orjson.dumps(config))
            own_kubectl("create", "namespace", namespace)
            undo.callback(own_kubectl, "delete", "namespace", namespace, "--wait=false", "--ignore-not-found")
            url = config["clusters"][0]["cluster"]["server"]
            self._entered, self._undo = Access(url, "", "", str(path), cache, namespace), undo.pop_all()
        return self

    def __exit__(self, *exception: object) -> None:
        self._entered = None
        self._undo.close()

    @property
    def url(self) -> str:
        return self._access.url

    @property
    def kubeconfig(self) -> Path:
        return Path(self._access.kubeconfig)

    def kubectl(self, *arguments: Argument, input: str = "", timeout: float | None = None) -> str:
        return self._run("kubectl", arguments, input, timeout)

    def oc(self, *arguments: Argument, input: str = "", timeout: float | None = None) -> str:
        return self._run("oc", arguments, input, timeout)

    def api_client(self) -> Any:
        made = self._undo.enter_context(api_client(self._access))
        redirect.keep_in_namespace(made, self._access)
        return made

    def apply(self, source: manifests.Source, *, namespace: str | None = None) -> None:
        if not (wanted := [manifest.obj for manifest in manifests.read(source)]):
            raise ValueError("no objects passed to apply")
        for obj in wanted:
            if obj["apiVersion"].startswith("fakeapi.test/"):
                raise self._refusal(f"applying a {obj['kind']}")
        flags = [f"--namespace={namespace}"] if namespace else []
        for are_definitions, group in groupby(wanted, lambda obj: obj["kind"] == "CustomResourceDefinition"):
            items = [redirect.in_namespace(obj, self._access.namespace) for obj in group]
            text = orjson.dumps({"apiVersion": "v1", "kind": "List", "items": items}).decode()
            self._ask("apply", "--filename=-", *flags, input=text)
            if are_definitions:  # objects of the new kinds may follow
                for obj in items:
                    self.wait_for(f"crd/{obj['metadata']['name']}", condition="Established")

    def get(self, reference: str, *, namespace: str = "default") -> Obj:
        kind, name = restmapper.split(reference)
        if name == "default" and kind.lower() in ("ns", "namespace", "namespaces"):
            name = self._access.namespace
        return self._read(f"{kind}/{name}", f"--namespace={namespace}")

    def list(
        self, kind: str, *, namespace: str | None = "default", labels: str | Mapping[str, str] = "", fields: str = ""
    ) -> builtins.list[Obj]:
        if not isinstance(kind, str) or "/" in kind:
            raise ValueError(f"expected a type, such as 'pods', not {kind!r}")
        selector = ",".join(f"{k}={v}" for k, v in labels.items()) if isinstance(labels, Mapping) else labels
        scope = f"--namespace={namespace}" if namespace else "--all-namespaces"
        return builtins.list(self._read(kind, scope, f"--selector={selector}", f"--field-selector={fields}")["items"])

    def condition(self, reference: str, type: str, *, namespace: str = "default") -> Obj | None:
        return conditions.of(self.get(reference, namespace=namespace), type)

    def delete(self, reference: str, *, namespace: str = "default") -> None:
        """Deletes an object, which must be in the test's own namespace."""
        if self.get(reference, namespace=namespace)["metadata"].get("namespace") != self._access.namespace:
            raise self._refusal("deleting an object outside the test's namespace")
        self._ask("delete", "--wait=false", "--", reference)

    def wait_for(
        self, reference: str, condition: waiting.Condition = None, *, namespace: str = "default", timeout: float = 60
    ) -> Obj:
        return self._poll(reference, namespace, timeout, waiting.obstacle_to(condition)) or {}

    def wait_for_deletion(self, reference: str, *, namespace: str = "default", timeout: float = 60) -> None:
        first = self._find(reference, namespace) or {"metadata": {}}

        def obstacle(obj: Obj | None) -> str:
            return "it still exists" if obj and obj["metadata"].get("uid") == first["metadata"].get("uid") else ""

        self._poll(reference, namespace, timeout, obstacle)

    def _poll(self, reference: str, namespace: str, timeout: float, obstacle: waiting.Obstacle) -> Obj | None:
        deadline = realtime.monotonic() + timeout
        while why := obstacle(obj := self._find(reference, namespace)):
            if realtime.monotonic() >= deadline:
                raise TimeoutError(f"gave up on {reference} after {timeout:g} s: {why}")
            time.sleep(_POLL_SECONDS)
        return obj

    def _find(self, reference: str, namespace: str) -> Obj | None:
        try:
            return self.get(reference, namespace=namespace)
        except ApiError as error:
            if error.code != 404 or error.message.startswith("the server doesn't have"):
                raise
            return None

    @property
    def _access(self) -> Access:
        if self._entered is None:
            raise RuntimeError("the cluster is not in use; use it inside `with RemoteCluster(path) as cluster:`")
        return self._entered

    def _read(self, what: str, *flags: str) -> Obj:
        found: Obj = orjson.loads(self._ask("get", *flags, "--output=json", "--show-managed-fields", "--", what))
        return found

    def _ask(self, *arguments: str, input: str = "") -> str:
        try:
            return self.kubectl(*arguments, input=input)
        except kubectl.CommandFailed as failure:
            if refusal := _api_error(failure.stderr):
                raise refusal from None
            raise

    def _run(self, program: str, arguments: Sequence[Argument], stdin: str, timeout: float | None) -> str:
        moved = _in_namespace(arguments, self._access.namespace)
        return kubectl.run(program, moved, environment(self._access), stdin, timeout)


def _in_namespace(arguments: Sequence[Argument], namespace: str) -> list[Argument]:
    """A command line, with `namespace` where a flag before `--` names `default`."""
    moved = list(arguments)
    for index, argument in enumerate(arguments):
        if argument == "--":
            break
        if argument in ("--namespace=default", "-n=default", "-ndefault"):
            moved[index] = f"--namespace={namespace}"
        elif argument == "default" and index and arguments[index - 1] in ("-n", "--namespace"):
            moved[index] = namespace
    return moved


def _api_error(stderr: str) -> ApiError | None:
    """The refusal of the API that kubectl has put into words."""
    if found := re.search(r"^Error from server \((\w+)\): (.*)", stderr, re.MULTILINE | re.DOTALL):
        return ApiError(_CODES.get(found[1], 500), found[1], found[2].strip())
    if found := re.search(r'^The (\S+ ".*" is invalid.*)', stderr, re.MULTILINE | re.DOTALL):
        return ApiError(422, "Invalid", found[1].strip())
    if found := re.search(r"the server doesn't have a resource type.*|no matches for kind.*", stderr):
        return ApiError(404, "NotFound", found[0])
    return None
