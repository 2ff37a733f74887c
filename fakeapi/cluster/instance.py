"""A whole cluster, as its own event loop sees it. The classes that users hold only carry calls here."""

import builtins
import os
import tempfile
from collections.abc import Sequence
from contextlib import AsyncExitStack
from pathlib import Path

from fakeapi.meta import errors, selectors
from fakeapi.meta.objects import Obj, copy
from fakeapi.registry.call import Call
from fakeapi.registry.endpoint import Page, Query
from fakeapi.server.credentials import Credentials
from fakeapi.server.server import ApiServer

from . import apply, kubeconfig, manifests, references
from .clients import Access
from .manifests import Manifest
from .options import Options
from .plane import ControlPlane


class Instance:
    access: Access

    def __init__(self, options: Options) -> None:
        self._options = options
        self._preloaded = manifests.read(options.load)
        if options.kubeconfig is not None:
            kubeconfig.check_writable(options.kubeconfig)
        self._credentials = Credentials.generate([options.host, *options.tls_san])
        self.plane = ControlPlane(options.settings, self._credentials.ca_certificate)
        self._undo = AsyncExitStack()

    async def start(self) -> None:
        """The kubeconfig appears last, so others can wait for it. Call `stop` even if this fails."""
        self._undo.push_async_callback(self.plane.stop)
        await self.plane.start()
        url = await self._listen()
        if self._preloaded:
            await self.apply(self._preloaded, None)
        folder = Path(self._undo.enter_context(tempfile.TemporaryDirectory(prefix="fakeapi-")))
        path, ca_file, token = (
            self._options.kubeconfig or folder / "kubeconfig",
            folder / "ca.crt",
            self._credentials.token,
        )
        ca_file.write_text(self._credentials.ca_certificate)
        self.access = Access(url, token, str(ca_file), str(path), cache=str(folder / "cache"))
        if self._options.kubeconfig is not None:
            self._undo.callback(kubeconfig.remove, path, token)
        kubeconfig.write(path, self._credentials.kubeconfig(url))

    async def _listen(self) -> str:
        host, port = self._options.host, self._options.port
        server = ApiServer(self.plane.registry, self._credentials)
        try:
            await server.start(host, port)
        except OSError as error:
            why = os.strerror(error.errno) if error.errno and error.errno > 0 else error.strerror or error
            failure = OSError(f"cannot listen on {host}:{port}: {why}")
            failure.errno = error.errno
            raise failure from None
        self._undo.push_async_callback(server.stop)
        return server.url

    async def stop(self) -> None:
        await self._undo.aclose()

    async def apply(self, wanted: Sequence[Manifest], namespace: str | None) -> None:
        await apply.apply_all(self.plane, wanted, namespace)

    async def get(self, reference: str, namespace: str) -> Obj:
        kind, name = references.split(reference)
        call = await self._settled_call("get", kind, namespace)
        if call.resource.namespaced and not namespace:
            raise ValueError(f"{reference} needs a namespace")
        call.name = name
        return copy(await call.registry.get(call))

    async def list(self, kind: str, namespace: str, labels: str, fields: str) -> builtins.list[Obj]:
        query = Query(selectors.parse_labels(labels), selectors.parse_fields(fields))
        call = await self._settled_call("list", kind, namespace)
        found = await call.registry.list(call, query)
        return copy([row.obj for row in found.items] if isinstance(found, Page) else found.get("items") or [])

    async def now(self) -> float:
        return self.plane.registry.clock.now()

    async def _settled_call(self, verb: str, kind: str, namespace: str) -> Call:
        if not isinstance(namespace, str):
            raise TypeError(f"namespace must be a string, not {namespace!r}")
        await self.plane.settle()
        resource = references.resolve(self.plane.registry.resources, kind)
        if verb not in resource.verbs:
            raise errors.method_not_allowed()
        return Call(self.plane.registry, verb, resource, namespace if resource.namespaced else "")
