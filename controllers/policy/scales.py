"""How many pods the owners of some pods are meant to have."""

from collections.abc import Sequence

from fakeapi.meta import field
from fakeapi.meta.errors import ApiError
from fakeapi.meta.objects import Obj, controller_of, dig, key_of, name_of, namespace_of, uid_of
from fakeapi.runtime.client import Client


class UnknownScale(Exception):
    """The message says why, as the budget's condition will."""


async def total_scale(api: Client, pods: Sequence[Obj]) -> int:
    """Each workload counts once. A DeploymentConfig counts through its ReplicationControllers."""
    owned: dict[str, tuple[Obj, Obj]] = {}
    for pod in pods:
        if (reference := controller_of(pod)) is not None:
            owned.setdefault(reference["uid"], (reference, pod))
    return sum(dict([await _workload(api, reference, pod) for reference, pod in owned.values()]).values())


async def _workload(api: Client, reference: Obj, pod: Obj) -> tuple[str, int]:
    """Its UID and size. The ReplicaSets of a Deployment share the Deployment's."""
    api_version, kind = reference["apiVersion"], reference["kind"]
    if (resource := api.resources.of_kind(api_version, kind)) is None:
        raise UnknownScale(f"no matches for kind {field.quote(kind)} in version {field.quote(api_version)}")
    if "scale" not in resource.subresource:
        raise UnknownScale(f"{resource.name} does not implement the scale subresource")
    owner = api.find(resource, (namespace_of(pod) if resource.namespaced else "", reference["name"]))
    if owner is None or uid_of(owner) != reference["uid"]:
        raise UnknownScale(f"found no controllers for pod {field.quote(name_of(pod))}")
    if resource.name == "replicasets.apps" and (above := controller_of(owner)):
        parent = api.find_uid(above["uid"])
        if parent is not None and (parent["apiVersion"], parent["kind"]) == ("apps/v1", "Deployment"):
            return uid_of(parent), parent["spec"]["replicas"]
    try:
        scale = await api.get(resource, key_of(owner), "scale")
    except ApiError as error:
        raise UnknownScale(str(error)) from None
    return uid_of(owner), dig(scale, "spec", "replicas", default=0)
