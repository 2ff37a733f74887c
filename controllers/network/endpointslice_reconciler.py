"""Spreads endpoints over EndpointSlices with as few writes as it can. Upstream: k8s.io/endpointslice/reconciler.go."""

from collections.abc import Collection, Hashable, Mapping, Sequence
from typing import NamedTuple

from fakeapi.meta.errors import ApiError
from fakeapi.meta.objects import Key, Obj, dig, is_terminating, labels_of, name_of, namespace_of, owner_reference
from fakeapi.resources.discovery.endpointslice import ENDPOINT_SLICES, MANAGED_BY, SERVICE_NAME
from fakeapi.runtime.client import Client
from fakeapi.runtime.pod_control import is_namespace_terminating

from .ports import Port, Ports, for_slice


class Group(NamedTuple):
    """What all endpoints of a slice have in common."""

    address_type: str
    ports: Ports


class Plan(NamedTuple):
    create: list[Obj]
    update: list[Obj]
    delete: list[Obj]


def by_service(obj: Obj) -> Collection[Hashable]:
    """An index: under the manager, the namespace and the name of the Service."""
    labels = labels_of(obj)
    return [(labels.get(MANAGED_BY), namespace_of(obj), labels.get(SERVICE_NAME))]


def services_of_slices(manager: str, *slices: Obj | None) -> list[Key]:
    return [
        (namespace_of(each), labels[SERVICE_NAME])
        for each in slices
        if each is not None and (labels := labels_of(each)).get(MANAGED_BY) == manager and SERVICE_NAME in labels
    ]


def _identity(endpoint: Obj) -> Hashable:
    return endpoint["addresses"][0], dig(endpoint, "targetRef", "name")


def plan_slices(
    existing: Sequence[Obj],
    wanted: Mapping[Group, Sequence[Obj]],
    owner: Obj,
    metadata: Obj,
    capacity: int,
) -> Plan:
    """Each slice gets `metadata`. A group without endpoints gets one empty slice."""
    metadata = metadata | {"ownerReferences": [owner_reference(owner)]}
    naming = {"namespace": namespace_of(owner), "generateName": f"{name_of(owner)}-"}
    plan = Plan([], [], [])
    held: dict[Group, list[Obj]] = {group: [] for group in wanted}
    for each in existing:
        if not is_terminating(each):
            group = Group(each["addressType"], frozenset(map(Port.of, each.get("ports") or ())))
            held.get(group, plan.delete).append(each)

    def is_current(each: Obj) -> bool:
        return all(each["metadata"].get(name, {}) == value for name, value in metadata.items())

    def written(base: Obj, group: Group, endpoints: Sequence[Obj]) -> Obj:
        body = {"addressType": group.address_type, "endpoints": list(endpoints) or None}
        return body | {"metadata": base | metadata, "ports": for_slice(group.ports) or None}

    for group, endpoints in wanted.items():
        contents, fresh = _distribute(held[group], endpoints, capacity)
        for index, (each, content) in enumerate(zip(held[group], contents, strict=True)):
            if not content and (endpoints or index):
                plan.delete.append(each)
            elif content != (each.get("endpoints") or []) or not is_current(each):
                plan.update.append(written(each["metadata"], group, content))
        plan.create.extend(written(naming, group, content) for content in (fresh if endpoints or held[group] else [[]]))

    # One update does the work of a delete and a create.
    for spare in list(plan.delete):
        if new := next((new for new in plan.create if new["addressType"] == spare["addressType"]), None):
            plan.create.remove(new)
            plan.delete.remove(spare)
            plan.update.append(new | {"metadata": spare["metadata"] | metadata})
    return plan


def _distribute(
    slices: Sequence[Obj], endpoints: Sequence[Obj], capacity: int
) -> tuple[list[list[Obj]], list[list[Obj]]]:
    """The contents of the existing slices and of new ones.

    No endpoint moves. Newcomers fill the slices that change anyway, then whole new slices; the last few go to the
    fullest slice that can take them all, or else to a new one.
    """
    pending = {_identity(endpoint): endpoint for endpoint in endpoints}
    before = [each.get("endpoints") or [] for each in slices]
    contents = [[pending.pop(key) for key in map(_identity, listed) if key in pending] for listed in before]
    newcomers = list(pending.values())
    changed = [content for content, listed in zip(contents, before, strict=True) if content != listed]
    for content in sorted(changed, key=len, reverse=True):
        room = max(capacity - len(content), 0)
        content += newcomers[:room]
        del newcomers[:room]
    fresh = [newcomers[start : start + capacity] for start in range(0, len(newcomers), capacity)]
    if fresh and (roomy := [content for content in contents if len(content) + len(fresh[-1]) <= capacity]):
        max(roomy, key=len).extend(fresh.pop())
    return contents, fresh


async def carry_out(api: Client, plan: Plan) -> None:
    for each in plan.create:
        try:
            await api.create(ENDPOINT_SLICES, each)
        except ApiError as error:
            if not is_namespace_terminating(error):
                raise
    for each in plan.update:
        await api.update(ENDPOINT_SLICES, each)
    for each in plan.delete:
        await api.delete(ENDPOINT_SLICES, each)
