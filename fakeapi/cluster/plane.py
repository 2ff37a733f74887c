"""Assembles a control plane: the registry, the objects of a new cluster, and the controllers."""

from collections.abc import Iterable
from functools import cache
from importlib.metadata import entry_points

from fakeapi.meta import realtime
from fakeapi.meta.clock import Clock
from fakeapi.meta.objects import Obj, key_of, namespace_of
from fakeapi.meta.settings import Settings
from fakeapi.registry.call import Call
from fakeapi.registry.keyring import Keyring
from fakeapi.registry.registry import Registry
from fakeapi.registry.resource import Resource
from fakeapi.resources.apiextensions.definition import MANAGER as API_SERVER
from fakeapi.resources.apiextensions.serving import follow_definitions
from fakeapi.resources.collect import declared
from fakeapi.runtime.controller import Context, Controller

SETTLE_TIMEOUT = 120.0
SEEDED_START = 1767225600.0
"""Where a frozen clock stands in a seeded cluster, so that its timestamps repeat too: the start of 2026."""


@cache
def installed_controllers() -> list[type[Controller]]:
    """Ours and those of other packages. An entry point names a controller class, or a sequence of them."""
    found: list[type[Controller]] = []
    for entry_point in sorted(entry_points(group="fakeapi.controllers"), key=lambda entry_point: entry_point.name):
        loaded = entry_point.load()
        found += loaded if isinstance(loaded, Iterable) else [loaded]
    return found


def chosen_controllers(settings: Settings) -> list[type[Controller]]:
    known = {controller.name for controller in installed_controllers()}
    if unknown := settings.disabled_controllers - known:
        raise ValueError(f"no controller is named {', '.join(sorted(unknown))}; there are: {', '.join(sorted(known))}")
    return [
        controller
        for controller in installed_controllers()
        if (settings.controllers or controller.manager == API_SERVER)  # the API server's own work goes on
        and controller.name not in settings.disabled_controllers
        and (settings.openshift or not controller.openshift)
    ]


def _store_ready_made(registry: Registry, resource: Resource, obj: Obj) -> None:
    now = registry.clock.stamp()
    meta = obj["metadata"] | {"uid": registry.entropy.uid(), "creationTimestamp": now}
    if "managedFields" in meta:
        meta["managedFields"] = [entry | {"time": now} for entry in meta["managedFields"]]
    registry.store.put(registry.table(resource), key_of(obj), obj | {"metadata": meta})


class ControlPlane:
    """All of a cluster but its HTTP server. It lives on one event loop."""

    def __init__(self, settings: Settings, ca_certificate: str, keyring: Keyring | None = None) -> None:
        self._controllers = chosen_controllers(settings)
        self._declared = declared(openshift=settings.openshift)
        start = SEEDED_START if settings.seed is not None else realtime.wall() // 1
        clock = Clock(frozen_at=start if settings.frozen else None)
        resources, admission, _ = self._declared
        self.registry = Registry(settings, clock, resources, admission, ca_certificate, keyring)
        follow_definitions(self.registry)
        self._context = Context(self.registry)

    async def start(self) -> None:
        registry = self.registry
        for seed in self._declared.seeds:
            for obj in seed.objects(registry.settings):
                resource = registry.resources.of_kind(obj["apiVersion"], obj["kind"])
                assert resource is not None, obj["kind"]
                dated = seed.dated(obj, registry.clock.stamp())
                if seed.ready_made:
                    _store_ready_made(registry, resource, dated)
                else:
                    call = Call(registry, "create", resource, namespace_of(obj), manager=seed.manager)
                    await registry.create(call, dated)
        for controller in self._controllers:
            controller(self._context).start()
        self._context.runner.start()
        await self.settle()

    async def stop(self) -> None:
        await self._context.close()

    async def settle(self, timeout: float = SETTLE_TIMEOUT) -> None:
        await self._context.runner.settle(timeout)
        while self.registry.outbound.in_flight:  # for a request from outside; each call has a time-out of its own
            await self.registry.outbound.idle()
            await self._context.runner.settle(timeout)

    async def advance(self, seconds: float) -> None:
        await self.settle()
        await self._context.runner.advance(seconds, SETTLE_TIMEOUT)
