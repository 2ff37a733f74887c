"""The `scale` subresource: a view of a workload's size."""

from collections.abc import Callable

from fakeapi.meta import checks, errors, selectors
from fakeapi.meta.objects import Obj, copy, dig, merged, put
from fakeapi.registry import apply, decoding, reads, writes
from fakeapi.rest.columns import AGE, NAME, Column
from fakeapi.rest.interfaces import Call, Storage, Subresource
from fakeapi.rest.options import Edit
from fakeapi.schema.fieldmanager import managed_fields

_SHOWN_METADATA = ("name", "namespace", "uid", "resourceVersion", "creationTimestamp")
_PRECONDITIONS = ("uid", "resourceVersion")
SCALE_COLUMNS = (
    NAME._replace(format=""),
    Column("Desired", lambda scale, now: scale["spec"].get("replicas", 0), "integer"),
    Column("Available", lambda scale, now: scale["status"]["replicas"], "integer"),
    AGE,
)


class ScaleREST(Storage):
    """`selector` gives the fields of the Scale's status that name the workload's pods."""

    def __init__(self, selector: Callable[[Obj], Obj]) -> None:
        self._selector = selector

    def sizes(self, workload: Obj) -> tuple[int, int]:
        """Desired and observed."""
        return workload["spec"].get("replicas", 0), workload["status"].get("replicas", 0)

    def resized(self, workload: Obj, replicas: int | None) -> Obj:
        resized: Obj = merged(workload, {"spec": {"replicas": replicas}})
        return resized

    def requested(self, call: Call, scale: Obj) -> int:
        replicas: int = scale["spec"].get("replicas", 0)
        group = scale["apiVersion"].partition("/")[0]
        errors.refuse_invalid(group, "Scale", call.name, checks.non_negative("spec.replicas", replicas))
        return replicas

    def _view(self, call: Call, workload: Obj) -> Obj:
        (api_version, kind), (desired, observed) = call.body_type, self.sizes(workload)
        metadata = {name: value for name in _SHOWN_METADATA if (value := workload["metadata"].get(name))}
        spec: Obj = {}
        put(spec, "replicas", desired)
        status = {"replicas": observed} | {name: value for name, value in self._selector(workload).items() if value}
        return {"kind": kind, "apiVersion": api_version, "metadata": metadata, "spec": spec, "status": status}

    async def get(self, call: Call) -> Obj:
        return self._view(call, await reads.get(call))

    async def update(self, call: Call, edit: Edit) -> Obj:
        def edit_workload(old: Obj | None) -> Obj:
            assert old is not None  # a subresource never creates
            scale = edit(self._view(call, old))
            draft = copy(self.resized(old, self.requested(call, scale)))
            draft["metadata"] |= {name: sent for name in _PRECONDITIONS if (sent := scale["metadata"].get(name))}
            self._record_ownership(call, draft, old)
            return draft

        return self._view(call, await writes.update(call._replace(keeps_managed_fields=True), edit_workload))

    def _record_ownership(self, call: Call, draft: Obj, old: Obj) -> None:
        """A Scale leaves a zero out, so scaling to zero leaves the field without an owner. It then gains none."""
        entries, schema = old["metadata"].get("managedFields", []), call.resource.schema
        manager = managed_fields.Manager(call.manager, "Update", call.resource.api_version, call.subresource)
        if (
            managed_fields.after_update(schema, self.resized({}, 1), self.resized({}, None), entries, manager, "")
            != entries
        ):
            before, after = (self.resized({}, self.sizes(workload)[0] or None) for workload in (old, draft))
            entries = managed_fields.after_update(schema, before, after, entries, manager, "")
            put(draft["metadata"], "managedFields", entries)

    async def apply(self, call: Call, config: Obj, edit: Edit, *, force: bool) -> Obj:
        """The manager comes to own the workload's own field. As in any apply to what exists, the name is optional."""
        scale = decoding.from_body(call, config | {"metadata": {"name": call.name} | (config.get("metadata") or {})})
        wanted = {"apiVersion": call.resource.api_version, "kind": call.resource.kind, "metadata": scale["metadata"]}
        if dig(config, "spec", "replicas") is not None:
            wanted = self.resized(wanted, self.requested(call, scale))
        return self._view(
            call, await writes.update(call, lambda old: apply.draft_of(call, wanted, old, force=force, dated=False))
        )


def scale_subresource(storage: ScaleREST, columns: tuple[Column, ...] = SCALE_COLUMNS) -> Subresource:
    return Subresource("scale", kind="Scale", api_version="autoscaling/v1", storage=storage, columns=columns)


SCALE = scale_subresource(
    ScaleREST(lambda workload: {"selector": str(selectors.of_label_selector(workload["spec"]["selector"]))})
)
"""For a workload whose selector has `matchLabels` and `matchExpressions`."""
