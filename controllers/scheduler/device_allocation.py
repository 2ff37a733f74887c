"""Finds devices on one node for the requests of a pod's resource claims.

Upstream: k8s.io/dynamic-resource-allocation/structured.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from fakeapi.helpers.node_affinity import term_matches
from fakeapi.meta.objects import Obj, dig, name_of

DeviceId = tuple[str, str, str]
"""Driver, pool and name."""
_MOST_RESULTS = 32
"""What one claim can hold."""
_MOST_STEPS = 100_000
"""The search gives up here. The real one does after ten seconds."""


class Device(NamedTuple):
    id: DeviceId
    fields: Obj
    slice: Obj
    """The spec of its ResourceSlice."""

    def attribute(self, name: str) -> Any:
        """An attribute without a domain is in the driver's."""
        attributes = self.fields.get("attributes", {})
        return attributes.get(name) or attributes.get(name.removeprefix(f"{self.id[0]}/"))


class Pick(NamedTuple):
    claim: int
    request: str
    """For one of `firstAvailable`, the request's name and its own, joined by a slash."""
    wish: Obj
    device: Device


Suits = Callable[[Obj, Obj, Device], bool]
"""Takes a claim, one of its wishes and a device."""


def wishes_of(request: Obj) -> list[tuple[str, Obj]]:
    if "exactly" in request:
        return [(request["name"], request["exactly"])]
    return [(f"{request['name']}/{each['name']}", each) for each in request["firstAvailable"]]


def selects(selector: Obj | None, node: Obj) -> bool:
    return selector is None or any(term_matches(term, node) for term in selector["nodeSelectorTerms"])


def devices_on(node: Obj, slices: Iterable[Obj]) -> list[Device]:
    """Of each pool, only the slices of the newest generation count."""
    pools: dict[tuple[str, str], list[Obj]] = defaultdict(list)
    for spec in (each["spec"] for each in slices):
        if spec.get("nodeName", name_of(node)) == name_of(node) and selects(spec.get("nodeSelector"), node):
            pools[spec["driver"], spec["pool"]["name"]].append(spec)
    found = []
    for pool, specs in pools.items():
        newest = max(spec["pool"]["generation"] for spec in specs)
        for spec in (spec for spec in specs if spec["pool"]["generation"] == newest):
            found += [Device((*pool, each["name"]), each, spec) for each in spec.get("devices") or ()]
    return found


def _concerns(part: Obj, request: str) -> bool:
    """Whether a constraint or a configuration is about the request."""
    return "requests" not in part or not {request, request.partition("/")[0]}.isdisjoint(part["requests"])


class Search:
    """Tries the devices in the order of their slices, and goes back when a later request cannot be met."""

    def __init__(self, claims: Sequence[Obj], devices: list[Device], in_use: Collection[DeviceId], suits: Suits):
        self._claims, self._devices, self._in_use, self._suits = claims, devices, in_use, suits
        self._requests = [(n, each) for n, c in enumerate(claims) for each in c["spec"]["devices"]["requests"] or ()]
        self._steps = 0

    def run(self) -> list[Pick] | None:
        """Goes depth first, with a stack that holds the untried choices for each request so far."""
        stack: list[Iterator[list[Pick]]] = [iter([[]])]
        while stack and self._steps < _MOST_STEPS:
            if (picks := next(stack[-1], None)) is None:
                stack.pop()
            elif len(stack) > len(self._requests):
                return picks
            else:
                stack.append(self._choices(*self._requests[len(stack) - 1], picks))
        return None

    def _choices(self, number: int, request: Obj, picks: list[Pick]) -> Iterator[list[Pick]]:
        claim, room = self._claims[number], _MOST_RESULTS - sum(pick.claim == number for pick in picks)
        for name, wish in wishes_of(request):
            takes_all, taken = wish["allocationMode"] == "All", () if wish.get("adminAccess") else self._in_use
            offered = [each for each in self._devices if takes_all or each.id not in taken]
            suited = [Pick(number, name, wish, each) for each in offered if self._suits(claim, wish, each)]
            count = len(suited) if takes_all else wish["count"]
            if 0 < count <= room:
                yield from self._subsets([each for each in suited if each.device.id not in taken], count, picks)

    def _subsets(self, offered: list[Pick], count: int, picks: list[Pick]) -> Iterator[list[Pick]]:
        if not count:
            yield picks
            return
        for index in range(len(offered) - count + 1):
            self._steps += 1
            if self._steps < _MOST_STEPS and self._agrees(offered[index], picks):
                yield from self._subsets(offered[index + 1 :], count - 1, [*picks, offered[index]])

    def _agrees(self, new: Pick, picks: list[Pick]) -> bool:
        if any(pick.device is new.device and (pick.claim == new.claim or not _is_admin(new, pick)) for pick in picks):
            return False
        for constraint in self._claims[new.claim]["spec"]["devices"].get("constraints", ()):
            if "matchAttribute" in constraint and _concerns(constraint, new.request):
                value = new.device.attribute(name := constraint["matchAttribute"])
                peers = (pick for pick in picks if pick.claim == new.claim and _concerns(constraint, pick.request))
                if value is None or any(peer.device.attribute(name) != value for peer in peers):
                    return False
        return True


def _is_admin(*picks: Pick) -> bool:
    return any(pick.wish.get("adminAccess") for pick in picks)


def allocation(claim: Obj, picks: Sequence[Pick], node: str, classes: dict[str, Obj]) -> Obj:
    """Returns a claim's `status.allocation`."""
    results = [
        {"request": pick.request, "adminAccess": pick.wish.get("adminAccess") or None}
        | dict(zip(("driver", "pool", "device"), pick.device.id, strict=True))
        for pick in picks
    ]
    chosen = {pick.request: classes[pick.wish["deviceClassName"]] for pick in picks}
    config = [
        each | {"source": "FromClass", "requests": [request]}
        for request, device_class in chosen.items()
        for each in device_class["spec"].get("config", ())
    ]
    for each in claim["spec"]["devices"].get("config", ()):
        if "requests" not in each or any(_concerns(each, request) for request in chosen):
            config.append(each | {"source": "FromClaim"})
    return {"devices": {"results": results, "config": config}, "nodeSelector": _reach(picks, node)}


def _reach(picks: Sequence[Pick], node: str) -> Obj | None:
    """Selects the nodes that can use all the devices. A slice's selector has one term."""
    if any("nodeName" in pick.device.slice for pick in picks):
        return {"nodeSelectorTerms": [{"matchFields": [{"key": "metadata.name", "operator": "In", "values": [node]}]}]}
    joined: dict[str, list[Obj]] = {}
    for pick in picks:
        for term in dig(pick.device.slice, "nodeSelector", "nodeSelectorTerms", default=()):
            for sort, requirements in term.items():
                joined[sort] = [*joined.get(sort, ()), *(r for r in requirements if r not in joined.get(sort, ()))]
    return {"nodeSelectorTerms": [joined]} if joined else None
