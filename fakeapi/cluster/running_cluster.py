"""A whole cluster, as its own event loop sees it. The classes that users hold only carry calls here."""

import asyncio
import builtins
import itertools
import os
import shutil
import tempfile
import weakref
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AsyncExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from fakeapi.auth.keyring import Keyring
from fakeapi.meta import ahead, errors, times
from fakeapi.meta.objects import Obj, copy
from fakeapi.resources.core.serviceaccount import SERVICE_ACCOUNTS
from fakeapi.rest.interfaces import Call
from fakeapi.rest.options import DeleteOptions
from fakeapi.runtime.context import Context
from fakeapi.server.server import ApiServer
from fakeapi.server.webhook_client import HttpsWebhookClient

from . import control, kubeconfig, profiles, restmapper, start_jobs
from .access import Access
from .control_plane import ControlPlane
from .load import apply, manifests
from .load.manifests import Manifest
from .options import Options
from .state import statefile
from .state.snapshot import Snapshot

if TYPE_CHECKING:
    from .report.page import Recording


class Attachable(Protocol):
    def attach(self, context: Context) -> None: ...
    def detach(self) -> None: ...


def to_apply(source: manifests.Source) -> list[Manifest]:
    if not (wanted := manifests.read(source)):
        raise ValueError("no objects passed to apply")
    return wanted


def _logins(options: Options) -> list[Manifest]:
    if not options.users:
        return []
    if not options.settings.openshift:
        raise ValueError("users log in through OpenShift's OAuth server, and this cluster does not serve OpenShift")
    from fakeapi.auth import passwords

    return manifests.read(passwords.manifests(dict(options.users)))


def _remove_folder(folder: Path, owner: int) -> None:
    if os.getpid() == owner:  # a forked child that exits must leave its parent's kubeconfig alone
        shutil.rmtree(folder, ignore_errors=True)


class RunningCluster:
    access: Access
    server: ApiServer

    def __init__(self, options: Options) -> None:
        if options.state is not None and options.settings.profile is None:
            options = options.under(statefile.profile_of(options.state))
        self._options = options
        self._preloaded = [*_logins(options), *manifests.read(options.load)]
        self.load_warnings: builtins.list[str] = []
        if options.kubeconfig is not None:
            kubeconfig.check_writable(options.kubeconfig)
        keyring = Keyring(**ahead.result(start_jobs.keys([options.host, *options.tls_san])))
        self.plane = ControlPlane(options.settings, keyring)
        self.reconcilers: builtins.list[Attachable] = []
        self.serial_numbers = itertools.count(1)
        self._context = self.plane.context
        self.plane.on_jump.append(self._reattach)
        self._undo = AsyncExitStack()
        self._doors = AsyncExitStack()
        """All through which a client gets in: the port, its connections, the kubeconfigs and their folder."""

    async def start(self) -> None:
        """The kubeconfig appears last, so others can wait for it. Call `stop` even if this fails."""
        options, plane = self._options, self.plane
        saver = None
        if options.state:
            from .state.autosave import Autosaver

            saver = Autosaver(options.state, plane)
            self._undo.push_async_callback(saver.close)
        plane.registry.webhook_client = webhook_client = HttpsWebhookClient(plane.registry)
        self._undo.push_async_callback(webhook_client.close)
        self._undo.push_async_callback(plane.stop)
        self._undo.push_async_callback(self._doors.aclose)
        await (saver.boot([options.host, *options.tls_san]) if saver else plane.start())
        self._started_at = plane.registry.store.version
        self.server = ApiServer(plane.registry, plane.keyring, control=control.handler(self))
        if options.settings.seed is not None and options.settings.frozen:
            self.server.await_turn = lambda: plane.context.runner.rested()
        await self._listen(options.port or (saver.port if saver else 0))
        if self._preloaded:
            self.load_warnings = await self.apply(self._preloaded, None)
            plane.mark_baseline()
        if saver:
            await saver.follow(int(self.server.url.rpartition(":")[2]))
        self._publish()

    async def stop(self) -> None:
        await self._undo.aclose()

    async def suspend(self, timeout: float) -> None:
        """Shuts out all clients and stops all work. Raises the failure that no call has raised yet."""
        await self.plane.settle(timeout)
        self.plane.registry.exec_handlers.raise_failure()
        await self._doors.aclose()
        await self.plane.stop()

    async def resume(self) -> None:
        """As new, and on a new port, so that no client of before finds it or takes its own caches for valid."""
        self.serial_numbers = itertools.count(1)
        await self.reset()
        await self._listen(self._options.port)
        self._publish()

    async def _listen(self, port: int) -> None:
        try:
            await self.server.start(self._options.host, port)
        except OSError as error:
            why = os.strerror(error.errno) if error.errno and error.errno > 0 else error.strerror or error
            failure = OSError(f"cannot listen on {self._options.host}:{port}: {why}")
            failure.errno = error.errno
            raise failure from None
        self._doors.push_async_callback(self.server.stop)

    def _publish(self) -> None:
        keyring, url = self.plane.keyring, self.server.url
        folder = Path(tempfile.mkdtemp(prefix="fakeapi-"))
        self._doors.callback(weakref.finalize(self, _remove_folder, folder, os.getpid()))
        path, ca_file = self._options.kubeconfig or folder / "kubeconfig", folder / "ca.crt"
        ca_file.write_text(keyring.ca_certificate)
        self.access = Access(url, keyring.token, str(ca_file), str(path), cache=str(folder / "cache"))
        if self._options.kubeconfig is not None:
            self._doors.callback(kubeconfig.remove, path, keyring.token)
        kubeconfig.write(path, kubeconfig.of_admin(url, keyring, profiles.named(self._options.settings.profile).admin))

    async def snapshot(self) -> Snapshot:
        await self.plane.settle()
        return self.plane.snapshot()

    async def restore(self, snapshot: Snapshot) -> None:
        await self.plane.restore(snapshot)

    async def reset(self) -> None:
        while self.reconcilers:
            self.reconcilers.pop().detach()
        await self.plane.reset()
        self.server.request_log.clear()
        self.plane.registry.assumptions.made.clear()

    def _reattach(self) -> None:
        if self._context is not self.plane.context:
            self._context = self.plane.context
            self.server.cut_writes()
            for reconciler in self.reconcilers:
                reconciler.attach(self._context)

    @contextmanager
    def changes(self) -> Iterator[asyncio.Event]:
        """An event that is set by each write, restore and reset."""
        changed, observers = asyncio.Event(), self.plane.registry.store.observers

        def notice(*what: object) -> None:
            changed.set()

        observers.append(notice)
        self.plane.on_jump.append(notice)
        try:
            yield changed
        finally:
            observers.remove(notice)
            self.plane.on_jump.remove(notice)

    async def report(self) -> str:
        from .report import failure_report

        return failure_report(self.plane.registry, self.server.request_log.entries())

    def recording(self) -> "Recording":
        from .report.page import Recording
        from .report.redaction import Redactor

        registry, requests = self.plane.registry, self.server.request_log.timed_entries()
        return Recording(registry, requests, self._started_at, Redactor(registry, [self.plane.keyring.token]))

    async def page(self, title: str, cause: str) -> str:
        """Returns the HTML report. `cause` is the first thing on it."""
        from .report import page

        return page.document([(title, (recording := self.recording()).redact(cause), page.of_run(recording))])

    async def rbac(self, user: str) -> str:
        from .report.least_privilege import manifests_for

        return manifests_for(self.plane.usage, user)

    async def apply(self, wanted: Sequence[Manifest], namespace: str | None) -> builtins.list[str]:
        return await apply.apply_all(self.plane, wanted, namespace)

    async def get(self, reference: str, namespace: str) -> Obj:
        call = await self._named_call("get", reference, namespace)
        return copy(await call.registry.get(call))

    async def list(self, kind: str, namespace: str, labels: str | Mapping[str, str], fields: str) -> builtins.list[Obj]:
        return await restmapper.listed(await self._settled_call("list", kind, namespace), labels, fields)

    async def delete(self, reference: str, namespace: str) -> None:
        call = await self._named_call("delete", reference, namespace)
        await call.registry.delete(call, DeleteOptions(propagation="Background"))
        await self.plane.settle()

    async def kubeconfig_for(
        self, service_account: str | None, user: str | None, groups: Sequence[str], namespace: str, certificate: bool
    ) -> Path:
        if isinstance(groups, str) or not all(isinstance(group, str) for group in groups):
            raise TypeError(f"groups must be a list of strings, not {groups!r}")
        name, registry = user if service_account is None else service_account, self.plane.registry
        if not name or not isinstance(name, str) or (service_account is not None and (user is not None or groups)):
            raise ValueError("name either a service_account, or a user and perhaps groups")
        if certificate and service_account is not None:
            raise ValueError("a service account logs in with a token; a certificate is for a user")
        if certificate:
            credentials = kubeconfig.certified(self.plane.keyring, name, groups)
        elif service_account is None:
            credentials = {"token": registry.tokens.for_user(name, groups)}
        else:
            await self.plane.settle()
            if (account := registry.find(SERVICE_ACCOUNTS, (namespace, name))) is None:
                missing = errors.not_found(SERVICE_ACCOUNTS, name)
                missing.message += f' in the namespace "{namespace}"'
                raise missing
            credentials = {"token": registry.tokens.for_account(account, 100 * times.YEAR)}
        path = Path(tempfile.mkdtemp(dir=Path(self.access.ca_file).parent), "kubeconfig")
        kubeconfig.write(
            path, kubeconfig.document(self.access.url, registry.ca_certificate, name, credentials, namespace)
        )
        return path

    async def now(self) -> float:
        return self.plane.registry.clock.now()

    async def _named_call(self, verb: str, reference: str, namespace: str) -> Call:
        kind, name = restmapper.split(reference)
        call = await self._settled_call(verb, kind, namespace)
        if call.resource.namespaced and not namespace:
            raise ValueError(f"{reference} needs a namespace")
        return call.named(name)

    async def _settled_call(self, verb: str, kind: str, namespace: str) -> Call:
        if not isinstance(namespace, str):
            raise TypeError(f"namespace must be a string, not {namespace!r}")
        await self.plane.settle()
        resource = restmapper.resolve(self.plane.registry.resources, kind)
        if verb not in resource.verbs:
            raise errors.method_not_allowed()
        return Call(self.plane.registry, verb, resource, namespace if resource.namespaced else "")
