"""Keeps the Endpoints of each Service that has a selector. Upstream: pkg/controller/endpoint."""

from collections.abc import Iterable

from fakeapi.meta.errors import ApiError
from fakeapi.meta.objects import Key, Obj, annotations_of, key_of, labels_of, put, without
from fakeapi.resources.core.endpoints import ADDRESS_LISTS, ENDPOINTS, MANAGED_BY
from fakeapi.resources.core.service.service import SERVICES
from fakeapi.runtime.pod_control import is_namespace_terminating

from .endpoint_util import TRIGGER_TIME, Backend, BackendController, inherited_labels, selects_pods
from .ports import Port, for_endpoints

CAPACITY = 1000
OVER_CAPACITY = "endpoints.kubernetes.io/over-capacity"


def subsets_of(service: Obj, backends: Iterable[Backend]) -> list[Obj]:
    """Ports that lead to just the same pods share a subset."""
    spec = service["spec"]
    publishes_all = "publishNotReadyAddresses" in spec
    listed = sorted((each for each in backends if publishes_all or not each.terminating), key=lambda each: each.ip)
    behind: dict[Port | None, list[int]] = {}
    for index, backend in enumerate(listed):
        for port in backend.ports if "ports" in spec else (None,):
            behind.setdefault(port, []).append(index)
    groups: dict[tuple[int, ...], list[Port]] = {}
    for port, members in behind.items():
        groups.setdefault(tuple(members), []).extend([port] if port else ())
    subsets = []
    for indexes, ports in sorted(groups.items()):
        subset: Obj = {}
        for backend in (listed[index] for index in indexes):
            name = "addresses" if backend.ready or publishes_all else "notReadyAddresses"
            subset.setdefault(name, []).append({"ip": backend.ip} | backend.identity)
        put(subset, "ports", for_endpoints(ports))
        subsets.append(subset)
    return subsets


def truncate(subsets: list[Obj]) -> bool:
    """Cuts each subset in proportion, not-ready addresses first. Says whether anything went."""
    room, cut = CAPACITY, False
    for name in ADDRESS_LISTS:
        total = sum(len(subset.get(name, ())) for subset in subsets)
        if total > room:
            cut, share = True, room
            for subset in subsets:
                listed = subset.get(name, [])
                put(subset, name, listed[: min(room, -(-len(listed) * share // total))])
                room -= len(subset.get(name, ()))
        else:
            room -= total
    subsets[:] = [subset for subset in subsets if not subset.keys().isdisjoint(ADDRESS_LISTS)]
    return cut


class EndpointsController(BackendController):
    name = "endpoints"
    component = "endpoint-controller"

    def start(self) -> None:
        super().start()
        # As on a real cluster, an edit by someone else stands until the Service or its pods change.
        self.watch(ENDPOINTS, lambda old, new: [key_of(old)] if old and new is None else ())

    async def reconcile(self, key: Key) -> None:
        service, current = self.api.find(SERVICES, key), self.api.find(ENDPOINTS, key)
        if service is None:
            if current is not None:
                await self.api.delete(ENDPOINTS, current)
            return
        if not selects_pods(service):
            return
        backends, annotations = self.survey(service)
        if truncate(subsets := subsets_of(service, backends)):
            annotations[OVER_CAPACITY] = "truncated"
        labels = inherited_labels(service) | {MANAGED_BY: self.component}
        base = current or {"metadata": {"namespace": key[0], "name": key[1]}}
        same_capacity = annotations_of(base).get(OVER_CAPACITY) == annotations.get(OVER_CAPACITY)
        if base.get("subsets", []) == subsets and labels_of(base) == labels and same_capacity:
            return
        annotations |= without(annotations_of(base), TRIGGER_TIME, OVER_CAPACITY)
        wanted = {"metadata": base["metadata"] | {"labels": labels, "annotations": annotations}, "subsets": subsets}
        try:
            await (self.api.update if current else self.api.create)(ENDPOINTS, wanted)
        except ApiError as error:
            if is_namespace_terminating(error):
                return
            verb, what = ("Update", "endpoint") if current else ("Create", "endpoint for service")
            message = f"Failed to {verb.lower()} {what} {'/'.join(key)}: {error}"
            self.events.warning(current or service, f"FailedTo{verb}Endpoint", message)
            raise
