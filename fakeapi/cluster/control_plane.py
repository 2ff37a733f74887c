"""Assembles a control plane: the registry, the objects of a new cluster, and the controllers."""

import asyncio
from collections.abc import Callable, Iterable
from functools import cache
from pkgutil import resolve_name

from fakeapi.admission import plugins
from fakeapi.auth import authenticators
from fakeapi.auth.keyring import Keyring
from fakeapi.auth.tokens import Tokens
from fakeapi.auth.usage import RecordingRBAC
from fakeapi.meta import ahead, realtime
from fakeapi.meta.clock import Clock
from fakeapi.meta.identity import API_SERVER_USER
from fakeapi.meta.objects import Obj, key_of, namespace_of
from fakeapi.meta.settings import Settings
from fakeapi.registry.registry import GenericRegistry
from fakeapi.resources.apiextensions.definition import DEFINITIONS
from fakeapi.resources.apiextensions.definition import MANAGER as API_SERVER
from fakeapi.resources.apiextensions.serving import follow_definitions, serve_definitions
from fakeapi.resources.install import served
from fakeapi.rest.interfaces import Call, Registry, Resource
from fakeapi.runtime import dormant
from fakeapi.runtime.context import Context

from . import profiles, start_jobs
from .state.snapshot import Snapshot, take

SETTLE_TIMEOUT = 120.0
SEEDED_START = 1767225600.0
"""Where a frozen clock stands in a seeded cluster, so that its timestamps repeat too: the start of 2026."""


@cache
def installed_controllers() -> list[dormant.Declared]:
    """Ours and those of other packages. An entry point names a controller class, or a sequence of them."""
    found: list[dormant.Declared] = []
    for loaded in map(resolve_name, ahead.result(start_jobs.CONTROLLERS)):
        found += loaded if isinstance(loaded, Iterable) else [loaded]
    return found


def chosen_controllers(settings: Settings) -> list[dormant.Declared]:
    available = [*installed_controllers(), *profiles.named(settings.profile).controllers]
    known = {controller.name for controller in available}
    if unknown := settings.disabled_controllers - known:
        raise ValueError(f"no controller is named {', '.join(sorted(unknown))}; there are: {', '.join(sorted(known))}")
    return [
        controller
        for controller in available
        if (settings.controllers or controller.manager == API_SERVER)  # the API server's own work goes on
        and controller.name not in settings.disabled_controllers
        and (settings.openshift or not controller.openshift)
    ]


def _store_ready_made(registry: Registry, resource: Resource, obj: Obj) -> None:
    now = registry.clock.stamp()
    meta = obj["metadata"] | {"uid": registry.entropy.uid(), "creationTimestamp": now}
    if "managedFields" in meta:
        meta["managedFields"] = [entry | {"time": now} for entry in meta["managedFields"]]
    registry.store.put(registry.table(resource), key_of(obj), obj | {"metadata": meta}, API_SERVER_USER)


class ControlPlane:
    """All of a cluster but its HTTP server. It lives on one event loop."""

    def __init__(self, settings: Settings, keyring: Keyring) -> None:
        self._controllers = chosen_controllers(settings)
        start = SEEDED_START if settings.seed is not None else realtime.wall() // 1
        clock = Clock(frozen_at=start if settings.frozen else None)
        self.registry: Registry = GenericRegistry(settings, clock, served(settings))
        self.usage = RecordingRBAC(self.registry.store)
        self.registry.admission, self.registry.authorizer = plugins.chain(settings), self.usage
        self.use_keyring(keyring)
        follow_definitions(self.registry)
        self.context = Context(self.registry)
        self._baseline: Snapshot | None = None
        self._swapping = asyncio.Lock()
        self._stopped = False
        self.on_jump: list[Callable[[], object]] = []
        """Called after what changes the state without a write: a restore, or a step of the clock."""

    def use_keyring(self, keyring: Keyring) -> None:
        """Issues and checks tokens with these keys from now on."""
        self.keyring, registry = keyring, self.registry
        registry.ca_certificate = keyring.ca_certificate
        registry.authenticator = authenticators.chain(registry, keyring)
        registry.tokens = Tokens(keyring, registry.clock, openshift=registry.settings.openshift)

    async def start(self, resumed: Snapshot | None = None) -> None:
        """Starts as a new cluster, or as one that was switched off when `resumed` was taken."""
        if resumed is None:
            await self._bootstrap()
        else:
            self.check(resumed)
            self._install(resumed, self._time_after(resumed))
        self._start_controllers()
        await self.settle()
        self.mark_baseline()

    async def _bootstrap(self) -> None:
        registry = self.registry
        for source in profiles.named(registry.settings.profile).bootstrap(registry.settings):
            for obj in source.objects(registry.settings):
                resource = registry.resources.of_kind(obj["apiVersion"], obj["kind"])
                assert resource is not None, obj["kind"]
                dated = source.dated(obj, registry.clock.stamp())
                if source.ready_made:
                    _store_ready_made(registry, resource, dated)
                else:
                    call = Call(
                        registry, "create", resource, namespace_of(obj), user=API_SERVER_USER, manager=source.manager
                    )
                    await registry.create(call, dated)

    def _start_controllers(self) -> None:
        for rank, controller in enumerate(self._controllers):
            dormant.start(controller, self.context, rank)
        self.context.runner.start()

    async def stop(self) -> None:
        async with self._swapping:
            self._stopped = True
            await self.context.close()

    def snapshot(self) -> Snapshot:
        """Returns the state of this very moment, whether or not the cluster has settled."""
        return take(self.registry)

    def mark_baseline(self) -> None:
        """Notes the present state as the one that `reset` returns to."""
        self._baseline = self.snapshot()

    async def restore(self, snapshot: Snapshot) -> None:
        """Controllers are made anew, and what the old ones raised is forgotten. Watches and streams end."""
        self.check(snapshot)
        await asyncio.shield(self._swap(snapshot, snapshot.time))
        await self.settle()

    async def reset(self) -> None:
        """Like `restore`, it also brings a stopped plane back to life."""
        assert self._baseline is not None, "the control plane has not started"
        self.registry.exec_handlers.clear()
        self.usage.forget()
        await asyncio.shield(self._swap(self._baseline, self._time_after(self._baseline)))
        await self.settle()

    def _time_after(self, snapshot: Snapshot) -> float:
        """A running clock keeps in step with the wall clock, which is the one that clients read."""
        return snapshot.time if self.registry.clock.frozen else snapshot.time_by_now()

    def check(self, snapshot: Snapshot) -> None:
        """Raises if this cluster cannot take it."""
        if not isinstance(snapshot, Snapshot):
            raise TypeError(f"expected what snapshot() returned, not {type(snapshot).__name__}")
        if snapshot.profile != (profile := self.registry.settings.profile):
            saved, own = (f"the profile {name}" if name else "no profile" for name in (snapshot.profile, profile))
            raise ValueError(f"the state is of a cluster with {saved}, and this one has {own}")
        if snapshot.openshift != self.registry.settings.openshift:
            saved, own = ("with", "without") if snapshot.openshift else ("without", "with")
            raise ValueError(f"the state is of a cluster {saved} OpenShift, and this one runs {own} it")

    async def _swap(self, snapshot: Snapshot, time: float) -> None:
        """Shield it: a caller that gives up must not leave the cluster without controllers."""
        async with self._swapping:
            await self.context.close()
            await self.registry.webhook_client.idle()  # a write that waits for a webhook belongs to the old state
            self._install(snapshot, time)
            self.context, self._stopped = Context(self.registry), False
            self._start_controllers()
            self._jumped()

    def _install(self, snapshot: Snapshot, time: float) -> None:
        registry = self.registry
        had_definitions = bool(registry.table(DEFINITIONS).rows)
        registry.store.restore(snapshot.contents)
        if had_definitions or registry.table(DEFINITIONS).rows:
            serve_definitions(registry)
        registry.clock.set(time)
        if registry.settings.seed is not None:  # without a seed, no UID ever comes twice
            registry.entropy.setstate(snapshot.entropy)

    def _jumped(self) -> None:
        for callback in self.on_jump:
            callback()

    async def settle(self, timeout: float = SETTLE_TIMEOUT) -> None:
        while True:
            runner = self.context.runner
            await runner.settle(timeout)
            if runner.stopped and not self._stopped:
                async with self._swapping:  # its successor is the one to wait for
                    if runner is self.context.runner:
                        raise RuntimeError("the cluster has no controllers, because a restore failed")
            elif (
                self.registry.webhook_client.in_flight
            ):  # for a request from outside; each call has a time-out of its own
                await self.registry.webhook_client.idle()
            else:
                return

    async def advance(self, seconds: float) -> None:
        await self.settle()
        await self.context.runner.advance(seconds, SETTLE_TIMEOUT)
        self._jumped()
