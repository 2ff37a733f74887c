"""Runs a user's reconcile function as one more worker of the cluster."""

import asyncio
import inspect
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from contextvars import ContextVar
from functools import partial
from typing import Any

from fakeapi.meta import errors
from fakeapi.meta.errors import ApiError
from fakeapi.meta.objects import Key, Obj, controller_of, copy, is_terminating, uid_of
from fakeapi.resources.core.namespace import NAMESPACES
from fakeapi.rest.call import Call
from fakeapi.rest.interfaces import Resource
from fakeapi.runtime.controller import Context
from fakeapi.store.indexer import Change

from . import restmapper
from .controller_api import ControllerApi
from .running_cluster import RunningCluster

Reconcile = Callable[[Obj, ControllerApi], object]

reconciling: ContextVar[RunningCluster | None] = ContextVar("reconciling", default=None)
"""The cluster that is waiting for this thread, and so cannot settle for it."""


class Reconciler:
    def __init__(self, kind: str, reconcile: Reconcile, owns: str | Iterable[str]) -> None:
        if not callable(reconcile) or inspect.iscoroutinefunction(reconcile):
            raise TypeError(f"reconcile must be a plain function of an object and a ControllerApi, not {reconcile!r}")
        self._kind, self._reconcile, self._owns = kind, reconcile, [owns] if isinstance(owns, str) else list(owns)
        self.name = ""
        self._stops: list[Callable[[], object]] = []
        self._reported: dict[Key, tuple[type, str]] = {}

    async def add(self, instance: RunningCluster) -> None:
        await instance.plane.settle()
        served = instance.plane.registry.resources
        self._resource, *self._owned = (restmapper.resolve(served, kind) for kind in (self._kind, *self._owns))
        for resource in (self._resource, *self._owned):
            if resource.storage is not None and "watch" not in resource.verbs:
                raise ValueError(f"{resource.name} cannot be watched, so no controller can follow them")
        self._instance, self.name = instance, f"{self._resource.singular}-controller"
        instance.reconcilers.append(self)
        self.attach(instance.plane.context)
        await instance.plane.settle()

    async def remove(self, instance: RunningCluster) -> None:
        try:
            await instance.plane.settle()
        finally:
            if self in instance.reconcilers:
                instance.reconcilers.remove(self)
            self.detach()

    def attach(self, context: Context) -> None:
        """Starts, or after a restore starts again, with a look at every object."""
        self.detach()
        self._runner, table = context.runner, context.registry.table(self._resource)
        enqueue = partial(context.runner.enqueue, self)
        self._stops = [table.listen(lambda change: enqueue(change.key))]
        self._stops += [context.registry.table(owned).listen(self._child_changed) for owned in self._owned]
        for key in table.rows:
            enqueue(key)

    def detach(self) -> None:
        self._reported.clear()
        while self._stops:
            self._stops.pop()()

    def _child_changed(self, change: Change) -> None:
        for revision in (change.old, change.new):
            if revision and (owner := controller_of(revision.obj)) and owner["kind"] == self._resource.kind:
                self._runner.enqueue(self, (change.key[0] if self._resource.namespaced else "", owner["name"]))

    async def work(self, key: Any) -> None:
        registry = self._instance.plane.registry
        resource = registry.resources.at(self._resource.api_version, self._resource.plural)  # its CRD may have changed
        if not self._stops or resource is None or registry.find(resource, key) is None:
            self._reported.pop(key, None)
            return
        obj = await registry.get(Call(registry, "get", resource, *key))
        api = ControllerApi(registry, resource, obj, self.name)
        try:
            failure = await self._on_a_thread(copy(obj), api)
        finally:
            api._open = False
        if failure is not None:
            raise self._judged(failure, resource, obj, key)
        self._reported.pop(key, None)
        if api._again_at is not None:
            self._runner.enqueue_at(self, key, api._again_at)

    async def _on_a_thread(self, obj: Obj, api: ControllerApi) -> BaseException | None:
        """There it may block, on `api` or on a client of its own, and if it hangs the cluster can still stop."""
        outcome: Future[BaseException | None] = Future()
        outcome.set_running_or_notify_cancel()

        def run() -> None:
            reconciling.set(self._instance)
            try:
                self._reconcile(obj, api)
            except BaseException as error:  # pytest's failures are not Exceptions
                outcome.set_result(error)
            else:
                outcome.set_result(None)

        threading.Thread(target=run, name=f"fakeapi {self.name}", daemon=True).start()
        return await asyncio.wrap_future(outcome)

    def _judged(self, failure: BaseException, resource: Resource, obj: Obj, key: Key) -> Exception:
        """The runner retries whatever this returns, and has `settle()` raise it unless it is an ApiError."""
        if isinstance(failure, ApiError) and (failure.reason == "Conflict" or self._is_leaving(resource, obj, key)):
            return failure
        if self._reported.get(key) == (summary := (type(failure), str(failure))):
            return errors.internal(f"{self.name} failed as before")
        self._reported[key] = summary
        if isinstance(failure, Exception) and not isinstance(failure, ApiError | StopIteration):
            return failure
        wrapped = RuntimeError(f"the reconcile function raised {type(failure).__name__}: {failure}")
        wrapped.__cause__ = failure
        return wrapped

    def _is_leaving(self, resource: Resource, obj: Obj, key: Key) -> bool:
        """A write that lost a race with a deletion is no fault of the function's."""
        find = self._instance.plane.registry.find
        live, namespace = find(resource, key), find(NAMESPACES, ("", key[0]))
        return live is None or uid_of(live) != uid_of(obj) or (namespace is not None and is_terminating(namespace))
