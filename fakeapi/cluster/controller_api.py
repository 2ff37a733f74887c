"""`ControllerApi`: what a user's reconcile function reads and writes through."""

import asyncio
import builtins
from collections.abc import Callable, Coroutine, Mapping
from datetime import timedelta
from typing import Any, TypeVar

import orjson

from fakeapi.meta import errors
from fakeapi.meta.errors import ApiError
from fakeapi.meta.identity import ADMIN
from fakeapi.meta.objects import Obj, copy, dig, key_of, merged, namespace_of, owner_reference, uid_of
from fakeapi.registry import patch
from fakeapi.rest.interfaces import Call, Registry, Resource
from fakeapi.rest.options import DeleteOptions

from . import options, restmapper

T = TypeVar("T")


class ControllerApi:
    """Serves one call of a reconcile function, about one object. Nothing here settles, and reads return copies.

    A namespace that is left out is that of the object.
    """

    def __init__(self, registry: Registry, resource: Resource, obj: Obj, manager: str) -> None:
        self._registry, self._resource, self._obj, self._manager = registry, resource, obj, manager
        self._user = ADMIN._replace(controller=f"reconcile function {manager}")
        self._loop = asyncio.get_running_loop()
        self._open = True
        self._again_at: float | None = None

    def get(self, reference: str, *, namespace: str | None = None) -> Obj | None:
        """The object that a reference such as `secret/db` names, or None."""
        kind, name = restmapper.split(reference)
        return self._run(lambda: _unless_missing(self._registry.get(self._named("get", kind, namespace, name))))

    def list(
        self, kind: str, *, namespace: str | None = None, labels: str | Mapping[str, str] = ""
    ) -> builtins.list[Obj]:
        """The objects of a type such as `pods`. For a cluster-scoped object, by default those of all namespaces."""
        return self._run(lambda: restmapper.listed(self._named("list", kind, namespace), labels, ""))

    def apply(self, child: Obj, *, owned: bool = True) -> Obj:
        """Creates or updates it, by a forced server-side apply. If `owned`, it is deleted with the object."""

        async def write() -> Obj:
            call, body = self._child("patch", child, owned)
            if not call.name:
                raise ValueError("apply() needs metadata.name; use create() for a generateName")
            return await patch.patch(call, patch.APPLY_PATCH, orjson.dumps(body), force=True)

        return self._run(write)

    def create(self, child: Obj, *, owned: bool = True) -> Obj:
        """As `apply`, but it must not exist yet, and may have a `generateName`."""
        return self._run(lambda: self._registry.create(*self._child("create", child, owned)))

    def delete(self, reference: str, *, namespace: str | None = None) -> None:
        """Deletes the object that a reference names. It is no error if that is gone already."""
        kind, name = restmapper.split(reference)
        chosen = DeleteOptions(propagation="Background")
        self._run(lambda: _unless_missing(self._registry.delete(self._named("delete", kind, namespace, name), chosen)))

    def set_status(self, status: Obj) -> None:
        """Replaces the object's whole status."""
        self._change(lambda live: live | {"status": copy(status)}, "status" * ("status" in self._resource.subresource))

    def patch(self, changes: Obj) -> None:
        """Applies a JSON merge patch to the object, for example to its finalizers."""
        self._change(lambda live: merged(live, copy(changes)), "")

    def now(self) -> float:
        """Cluster time, in seconds since 1970."""
        return self._registry.clock.now()

    def requeue(self, seconds: float | timedelta) -> None:
        """Asks for another call after so much cluster time. Any earlier call cancels this, so ask each time."""
        when = self.now() + options.seconds(seconds)
        self._again_at = when if self._again_at is None else min(when, self._again_at)

    def _change(self, change: Callable[[Obj], Obj], subresource: str) -> None:
        def of_the_same(live: Obj) -> Obj:
            if uid_of(live) != uid_of(self._obj):
                raise errors.not_found(self._resource, call.name)
            return change(live)

        call = self._call("patch", self._resource, *key_of(self._obj))._replace(subresource=subresource)
        self._run(lambda: self._registry.modify(call, of_the_same))

    def _child(self, verb: str, child: Obj, owned: bool) -> tuple[Call, Obj]:
        if not isinstance(child, dict) or not all(isinstance(child.get(key), str) for key in ("apiVersion", "kind")):
            raise TypeError(f"expected a dict with apiVersion and kind, not {child!r:.60}")
        if (resource := self._registry.resources.of_kind(child["apiVersion"], child["kind"])) is None:
            raise ApiError(404, "NotFound", f'no matches for kind "{child["kind"]}" in version "{child["apiVersion"]}"')
        meta, home = dict(child.get("metadata") or {}), namespace_of(self._obj)
        call = self._call(verb, resource, meta.get("namespace"), dig(meta, "name", default=""))
        if owned:
            if home and call.namespace != home:
                raise ValueError(f'an object in "{home}" can own only what is in that namespace; pass owned=False')
            others = [each for each in meta.get("ownerReferences") or () if each.get("uid") != uid_of(self._obj)]
            meta["ownerReferences"] = [*others, owner_reference(self._obj)]
        return call, copy(child | {"metadata": meta})

    def _named(self, verb: str, kind: str, namespace: str | None, name: str = "") -> Call:
        return self._call(verb, restmapper.resolve(self._registry.resources, kind), namespace, name)

    def _call(self, verb: str, resource: Resource, namespace: str | None, name: str) -> Call:
        if verb not in resource.verbs:
            raise errors.method_not_allowed()
        place = (namespace or namespace_of(self._obj)) if resource.namespaced else ""
        if resource.namespaced and not place and verb != "list":
            raise ValueError(f"name the namespace of the {resource.kind}: a {self._resource.kind} has none to lend")
        return Call(
            self._registry, verb, resource, place, name, user=self._user, manager=self._manager, validation="Strict"
        )

    def _run(self, work: Callable[[], Coroutine[Any, Any, T]]) -> T:
        async def while_open() -> T:
            self._check_open()
            return copy(await work())

        self._check_open()
        return asyncio.run_coroutine_threadsafe(while_open(), self._loop).result()

    def _check_open(self) -> None:
        if not self._open:
            raise RuntimeError("this ControllerApi was for a call of the reconcile function that is over")


async def _unless_missing(work: Coroutine[Any, Any, Obj]) -> Obj | None:
    try:
        return await work
    except ApiError as error:
        if error.code != 404:
            raise
        return None
