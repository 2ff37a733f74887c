"""A write as a webhook sees it. Upstream: k8s.io/apiserver/pkg/admission/attributes.go."""

from dataclasses import dataclass

from fakeapi.meta.objects import Obj, copy
from fakeapi.resources.autoscaling.scale import ScaleREST
from fakeapi.rest.interfaces import Call, Resource
from fakeapi.schema.decode import zero
from fakeapi.schema.fieldmanager import managed_fields

from .chain import operation_of


@dataclass
class Attributes:
    """`new` is the write's own draft. `shown` and `take` translate it to and from the form that a webhook asked for."""

    call: Call
    new: Obj | None
    old: Obj | None

    @property
    def operation(self) -> str:
        return operation_of(self.call, self.new, self.old)

    @property
    def _scale(self) -> ScaleREST | None:
        """At `scale`, the draft is the whole workload."""
        storage = self.call.sub and self.call.sub.storage
        return storage if isinstance(storage, ScaleREST) else None

    @property
    def labelled(self) -> list[Obj]:
        """What an object selector is held against."""
        return [{"metadata": {}}] if self._scale else [obj for obj in (self.new, self.old) if obj and "metadata" in obj]

    async def shown(self, resource: Resource) -> tuple[Obj | None, Obj | None]:
        """The new and the old object."""
        if scale := self._scale:
            assert self.new is not None
            before, replicas = await scale.get(self.call), scale.sizes(self.new)[0]
            return before | {"spec": {"replicas": replicas} if replicas else {}}, before
        if self.new and self.operation == "CREATE" and not self.call.has_own_kind:
            return self._tracked(dict(self.new)), None
        new, old = [obj and await self._converted(obj, self.call.resource, resource) for obj in (self.new, self.old)]
        return new, old

    def _tracked(self, body: Obj) -> Obj:
        """A Binding or the like is never stored, so only a webhook sees its `managedFields`."""
        call, schema = self.call, self.call.body_schema
        if "managedFields" in body["metadata"]:
            return body
        before, after = (managed_fields.ownable(obj, ()) for obj in ({"metadata": {}} | zero(schema), body))
        manager = managed_fields.Manager(call.manager, "Update", call.body_type[0], call.subresource)
        entries = managed_fields.after_update(schema, before, after, [], manager, call.registry.clock.stamp())
        return body | {"metadata": body["metadata"] | {"managedFields": entries}} if entries else body

    async def take(self, patched: Obj, resource: Resource) -> None:
        assert self.new is not None
        if scale := self._scale:
            draft = copy(scale.resized(self.new, patched["spec"].get("replicas", 0)))
        else:
            draft = copy(await self._converted(patched, resource, self.call.resource))
        self.new.clear()
        self.new.update(draft)

    async def _converted(self, obj: Obj, source: Resource, target: Resource) -> Obj:
        if source is target or not self.call.has_own_kind:
            return dict(obj)  # CEL takes no subclass of dict, which a draft is
        if source.conversion:
            obj = await source.conversion.inward(self.call.inner(resource=source), obj)
        if target.conversion:
            [obj] = await target.conversion.outward(self.call.inner(resource=target), [obj])
        return obj
