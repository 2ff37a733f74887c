"""Runs a user's reconcile function as one more worker of the cluster."""

import inspect
from collections.abc import Callable, Iterable
from contextvars import ContextVar
from functools import partial

from fakeapi.meta import errors
from fakeapi.meta.errors import ApiError
from fakeapi.meta.objects import Key, Obj, copy, is_terminating, uid_of
from fakeapi.meta.threads import on_own_thread
from fakeapi.resources.core.namespace import NAMESPACES
from fakeapi.rest.interfaces import Resource
from fakeapi.runtime.context import Context
from fakeapi.runtime.controller import Controller

from . import restmapper
from .controller_api import ControllerApi
from .running_cluster import RunningCluster

Reconcile = Callable[[Obj, ControllerApi], object]

reconciling: ContextVar[RunningCluster | None] = ContextVar("reconciling", default=None)
"""The cluster that is waiting for this thread, and so cannot settle for it."""


class Reconciler:
    """A registered reconcile function. It outlasts a restore, which makes its controller anew."""

    def __init__(self, kind: str, reconcile: Reconcile, owns: str | Iterable[str]) -> None:
        if not callable(reconcile) or inspect.iscoroutinefunction(reconcile):
            raise TypeError(f"reconcile must be a plain function of an object and a ControllerApi, not {reconcile!r}")
        self._kind, self._reconcile, self._owns = kind, reconcile, [owns] if isinstance(owns, str) else list(owns)
        self.name = ""
        self._controller: _FunctionController | None = None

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
        self._controller = _FunctionController(
            context, self._instance, self.name, self._resource, tuple(self._owned), self._reconcile
        )
        self._controller.start()

    def detach(self) -> None:
        if self._controller is not None:
            self._controller.stop()


class _FunctionController(Controller):
    def __init__(
        self,
        context: Context,
        instance: RunningCluster,
        name: str,
        resource: Resource,
        owns: tuple[Resource, ...],
        function: Reconcile,
    ) -> None:
        self.name, self.resource, self.owns = name, resource, owns
        super().__init__(context)
        self._instance, self._function = instance, function
        self._reported: dict[Key, tuple[type, str]] = {}

    async def reconcile(self, key: Key) -> None:
        resource = self.api.resources.at(self.resource.api_version, self.resource.plural)  # its CRD may have changed
        if not self._watches or resource is None or self.api.find(resource, key) is None:
            self._reported.pop(key, None)
            return
        obj = await self.api.get(resource, key)
        api = ControllerApi(self._instance.plane.registry, resource, obj, self.name)
        try:
            failure = await on_own_thread(self.name, partial(self._failure_of, copy(obj), api))
        finally:
            api._open = False
        if failure is not None:
            raise self._judged(failure, resource, obj, key)
        self._reported.pop(key, None)
        if api._again_at is not None:
            self.enqueue_at(key, api._again_at)

    def _failure_of(self, obj: Obj, api: ControllerApi) -> BaseException | None:
        reconciling.set(self._instance)
        try:
            self._function(obj, api)
        except BaseException as error:  # pytest's failures are not Exceptions
            return error
        return None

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
        find = self.api.find
        live, namespace = find(resource, key), find(NAMESPACES, ("", key[0]))
        return live is None or uid_of(live) != uid_of(obj) or (namespace is not None and is_terminating(namespace))
