"""What the objects of a dump lean on, and a dump often leaves out: nodes, service accounts and revisions."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from fakeapi.meta.objects import (
    Obj,
    annotations_of,
    controller_of,
    dig,
    labels_of,
    merged,
    name_of,
    namespace_of,
    owner_reference,
    uid_of,
)
from fakeapi.resources.core.node import FIRST_NODES
from fakeapi.rest.interfaces import Registry

ACCOUNT_NAME, ACCOUNT_UID = "kubernetes.io/service-account.name", "kubernetes.io/service-account.uid"
_HASH = "controller-revision-hash"


def needed_by(objects: Sequence[Obj], registry: Registry) -> Iterator[Obj]:
    """Each is for use only if neither the dump nor the cluster has an object of its name."""
    by_node: dict[str, list[Obj]] = {}
    by_owner: dict[str, list[Obj]] = {}
    for pod in _of_kind(objects, "v1", "Pod"):
        by_node.setdefault(pod["spec"].get("nodeName", ""), []).append(pod)
        by_owner.setdefault(dig(controller_of(pod), "uid", default=""), []).append(pod)
        if (account := pod["spec"].get("serviceAccountName", "default")) != "default":
            yield _account(pod, account)
    for secret in _of_kind(objects, "v1", "Secret"):
        if secret.get("type") == "kubernetes.io/service-account-token":
            yield _account(secret, annotations_of(secret)[ACCOUNT_NAME])
    yield from (_node(name, pods, registry) for name, pods in by_node.items() if name)
    for owner in _of_kind(objects, "apps/v1", "StatefulSet"):
        is_current = dig(owner, "status", "observedGeneration") == owner["metadata"].get("generation")
        if is_current and (name := dig(owner, "status", "updateRevision")):
            yield _revision(owner, name, "controller.kubernetes.io/hash")
    for owner in _of_kind(objects, "apps/v1", "DaemonSet"):
        generation = annotations_of(owner).get("deprecated.daemonset.template.generation")
        for labels in map(labels_of, by_owner.get(uid_of(owner), ())):
            if _HASH in labels and labels.get("pod-template-generation") == generation:
                yield _revision(owner, f"{name_of(owner)}-{labels[_HASH]}", _HASH)
                break


def _of_kind(objects: Sequence[Obj], api_version: str, kind: str) -> Iterator[Obj]:
    return (obj for obj in objects if (obj["apiVersion"], obj["kind"]) == (api_version, kind))


def _account(user: Obj, name: str) -> Obj:
    return {"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"namespace": namespace_of(user), "name": name}}


def _node(name: str, pods: Sequence[Obj], registry: Registry) -> Obj:
    """Like one of the cluster's own, with the address that its pods report and the labels that they ask for."""
    (model,) = FIRST_NODES.objects(replace(registry.settings, nodes=1))
    labels = {key: value for pod in pods for key, value in pod["spec"].get("nodeSelector", {}).items()}
    addresses = [{"type": "Hostname", "address": name}]
    if host := next(filter(None, (dig(pod, "status", "hostIP") for pod in pods)), None):
        addresses.insert(0, {"type": "InternalIP", "address": host})
    own = {
        "metadata": {"name": name, "labels": {"kubernetes.io/hostname": name[:63].rstrip(".-")} | labels},
        "spec": {"podCIDR": None, "podCIDRs": None},
        "status": {"addresses": addresses},
    }
    node: Obj = merged(FIRST_NODES.dated(model, registry.clock.stamp()), own)
    return node


def _revision(owner: Obj, name: str, hash_label: str) -> Obj:
    """Under the name that the pods know it by, so that they count as up to date."""
    template = owner["spec"]["template"]
    metadata = {
        "namespace": namespace_of(owner),
        "name": name,
        "labels": {**labels_of(template), hash_label: name.rpartition("-")[2]},
        "ownerReferences": [owner_reference(owner)],
    }
    data = {"spec": {"template": {"$patch": "replace", **template}}}
    return {"apiVersion": "apps/v1", "kind": "ControllerRevision", "metadata": metadata, "data": data, "revision": 1}
