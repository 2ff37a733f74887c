"""Binding: how a scheduler puts a pod on a node."""

from dataclasses import replace

from fakeapi.meta import conditions, errors, field
from fakeapi.meta.objects import Obj, name_of
from fakeapi.registry import writes
from fakeapi.rest.interfaces import Call, Storage, Subresource

_LONG_NAME = 1024


class BindingREST(Storage):
    async def create(self, call: Call, draft: Obj) -> Obj:
        call = call.named(call.name or name_of(draft))
        await call.registry.admission.mutate(call, draft, None)
        if name_of(draft) != call.name:
            raise errors.bad_request("name in URL does not match name in Binding object")
        _check_target(draft["target"])
        await call.registry.admission.validate(call, draft, None)
        on_pod = self.on_pod(call)
        if not call.name:
            raise errors.bad_request("Name parameter required.")
        if (pod := on_pod.table.find(call.key)) is None:
            raise errors.not_found(on_pod.resource, call.name)
        _check_preconditions(on_pod, pod["metadata"], draft["metadata"])
        if obstacle := _obstacle(pod):
            raise errors.conflict(replace(on_pod.resource, plural="pods/binding"), call.name, obstacle)
        is_tweak = "annotations" not in draft["metadata"] and len(draft["target"]["name"]) < _LONG_NAME
        writes.commit(on_pod, _bound(pod, draft, call.registry.clock.stamp()), is_tweak=is_tweak)
        return errors.success() | {"code": 201}

    def on_pod(self, call: Call) -> Call:
        """The same call, addressed to the pod."""
        return call


def _check_target(target: Obj) -> None:
    problems = []
    if target.get("kind", "Node") != "Node":
        problems.append(field.unsupported("target.kind", target["kind"], ("Node", "<empty>")))
    if "name" not in target:
        problems.append(field.required("target.name"))
    if problems:
        raise errors.failure(field.summary(problems))


def _check_preconditions(call: Call, meta: Obj, wanted: Obj) -> None:
    for label, name in (("UID", "uid"), ("ResourceVersion", "resourceVersion")):
        if wanted.get(name, meta[name]) != meta[name]:
            mismatch = f"{label} in precondition: {wanted[name]}, {label} in object meta: {meta[name]}"
            place = f"Key: /registry/pods/{call.namespace}/{call.name}, ResourceVersion: {meta['resourceVersion']}"
            why = f"StorageError: invalid object, Code: 4, {place}, AdditionalErrorMsg: Precondition failed: {mismatch}"
            raise errors.conflict(call.resource, call.name, why)


def _obstacle(pod: Obj) -> str:
    meta, spec = pod["metadata"], pod["spec"]
    if "deletionTimestamp" in meta:
        return f"pod {meta['name']} is being deleted, cannot be assigned to a host"
    if "nodeName" in spec:
        return f"pod {meta['name']} is already assigned to node {field.quote(spec['nodeName'])}"
    if "schedulingGates" in spec:
        return f"pod {meta['name']} has non-empty .spec.schedulingGates"
    return ""


def _bound(pod: Obj, binding: Obj, now: str) -> Obj:
    meta = dict(pod["metadata"])
    if "annotations" in binding["metadata"]:
        meta["annotations"] = meta.get("annotations", {}) | binding["metadata"]["annotations"]
    scheduled = {"type": "PodScheduled", "status": "True", "lastProbeTime": None}
    status = pod["status"] | {"conditions": conditions.replaced(pod["status"].get("conditions"), scheduled, now)}
    return pod | {"metadata": meta, "spec": pod["spec"] | {"nodeName": binding["target"]["name"]}, "status": status}


BINDING = Subresource("binding", verbs=("create",), kind="Binding", storage=BindingREST())
