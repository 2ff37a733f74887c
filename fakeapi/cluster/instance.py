"""A whole cluster, as its own event loop sees it. The classes that users hold only carry calls here."""

import builtins
import os
import tempfile
from collections.abc import Sequence
from contextlib import AsyncExitStack
from pathlib import Path

from fakeapi.meta import errors, selectors, times
from fakeapi.meta.objects import Obj, copy
from fakeapi.registry.call import Call
from fakeapi.registry.endpoint import Page, Query
from fakeapi.resources.authentication import tokens
from fakeapi.resources.core.serviceaccount import SERVICE_ACCOUNTS
from fakeapi.server import credentials
from fakeapi.server.outbound import HttpsOutbound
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
        self._keyring = credentials.generate([options.host, *options.tls_san])
        self.plane = ControlPlane(options.settings, self._keyring.ca_certificate, self._keyring)
        self._undo = AsyncExitStack()

    async def start(self) -> None:
        """The kubeconfig appears last, so others can wait for it. Call `stop` even if this fails."""
        self.plane.registry.outbound = outbound = HttpsOutbound(self.plane.registry)
        self._undo.push_async_callback(outbound.close)
        self._undo.push_async_callback(self.plane.stop)
        await self.plane.start()
        url = await self._listen()
        if self._preloaded:
            await self.apply(self._preloaded, None)
        folder = Path(self._undo.enter_context(tempfile.TemporaryDirectory(prefix="fakeapi-")))
        path, ca_file, token = self._options.kubeconfig or folder / "kubeconfig", folder / "ca.crt", self._keyring.token
        ca_file.write_text(self._keyring.ca_certificate)
        self.access = Access(url, token, str(ca_file), str(path), cache=str(folder / "cache"))
        if self._options.kubeconfig is not None:
            self._undo.callback(kubeconfig.remove, path, token)
        kubeconfig.write(path, kubeconfig.document(url, self._keyring.ca_certificate, "admin", token))

    async def _listen(self) -> str:
        host, port = self._options.host, self._options.port
        server = ApiServer(self.plane.registry)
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

    async def kubeconfig_for(
        self, service_account: str | None, user: str | None, groups: Sequence[str], namespace: str
    ) -> Path:
        if isinstance(groups, str) or not all(isinstance(group, str) for group in groups):
            raise TypeError(f"groups must be a list of strings, not {groups!r}")
        name, registry = user if service_account is None else service_account, self.plane.registry
        if not name or not isinstance(name, str) or (service_account is not None and (user is not None or groups)):
            raise ValueError("name either a service_account, or a user and perhaps groups")
        if service_account is None:
            token = tokens.for_user(registry, name, groups)
        else:
            await self.plane.settle()
            if (account := registry.find(SERVICE_ACCOUNTS, (namespace, name))) is None:
                missing = errors.not_found(SERVICE_ACCOUNTS, name)
                missing.message += f' in the namespace "{namespace}"'
                raise missing
            token = tokens.for_account(registry, account, 100 * times.YEAR)
        path = Path(tempfile.mkdtemp(dir=Path(self.access.ca_file).parent), "kubeconfig")
        kubeconfig.write(path, kubeconfig.document(self.access.url, registry.ca_certificate, name, token, namespace))
        return path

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
