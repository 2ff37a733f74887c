"""The arithmetic of a rollout: how large each ReplicaSet should be next.

Upstream: rolling.go and sync.go in pkg/controller/deployment.

With 10 replicas, a surge of 3 and 2 unavailable, the ceiling is 13 and the floor is 8. `new_rs_replicas` first gives
the new ReplicaSet 13 - 10 = 3 pods. `scale_down_old` takes the old one to the floor of 8, which lets the new one grow
to 5. From then on, each new pod that becomes available lets one old pod go, and that makes room for one more new pod.
"""

from collections.abc import Sequence
from typing import NamedTuple

from fakeapi.helpers.rolling import resolve_fenceposts
from fakeapi.meta.objects import Obj

MAX_INT32 = 2**31 - 1


class Bounds(NamedTuple):
    replicas: int
    surge: int = 0
    unavailable: int = 0

    @property
    def ceiling(self) -> int:
        """The most pods that the ReplicaSets may ask for together."""
        return min(self.replicas + self.surge, MAX_INT32)

    @property
    def floor(self) -> int:
        """The fewest pods that must stay available."""
        return self.replicas - self.unavailable


class Size(NamedTuple):
    wanted: int
    available: int


def bounds_of(spec: Obj) -> Bounds:
    replicas = spec["replicas"]
    if (rolling := spec["strategy"].get("rollingUpdate")) is None:
        return Bounds(replicas)
    return Bounds(replicas, *resolve_fenceposts(rolling, replicas))


def size_of(replica_set: Obj) -> Size:
    """Pods beyond those wanted are about to be deleted, and so are not counted on."""
    wanted = replica_set["spec"]["replicas"]
    return Size(wanted, min(wanted, replica_set["status"].get("availableReplicas", 0)))


def new_rs_replicas(bounds: Bounds, new: int, old: int) -> int:
    """The next size of the new ReplicaSet, while the old ones want `old` pods together."""
    return min(bounds.replicas, max(new, bounds.ceiling - old))


def scale_down_old(bounds: Bounds, new: Size, old: Sequence[Size]) -> list[tuple[int, int]]:
    """How to scale the old ReplicaSets down, as their positions and next sizes. They come oldest first.

    Their unavailable pods go first, at no cost in availability. But those may yet recover, so enough are kept to make
    up the floor along with the available new pods. Then available pods go, down to the floor.
    """
    wanted = [size.wanted for size in old]
    steps = []
    rounds = (
        (sum(wanted) + new.available - bounds.floor, [size.wanted - size.available for size in old]),
        (sum(size.available for size in old) + new.available - bounds.floor, [size.available for size in old]),
    )
    for allowance, candidates in rounds:
        for position, count in enumerate(candidates):
            if (taken := min(allowance, count)) > 0:
                allowance -= taken
                wanted[position] -= taken
                steps.append((position, wanted[position]))
    return steps


def proportional_scale(bounds: Bounds, sets: Sequence[tuple[int, int]]) -> list[tuple[int, int]]:
    """Spreads a change of `replicas` in mid-rollout in proportion, as positions and sizes in the order of writing.

    `sets` come oldest first: each one's size, and the ceiling under which it was given that size. The largest is served
    first and takes what rounding leaves over. Among equals, the newer gains first and the older loses first.
    """
    total = bounds.ceiling if bounds.replicas else 0
    change = left = total - sum(size for size, _ in sets)
    order = sorted(range(len(sets)), key=lambda position: (-sets[position][0], -position if change > 0 else position))
    sizes = []
    for position in order:
        size, ceiling = sets[position]
        fair = (2 * size * total + ceiling) // (2 * ceiling) if ceiling else size
        share = 0 if left == 0 else min(fair - size, left) if change > 0 else max(fair - size, left)
        left -= share
        sizes.append(size + share)
    sizes[0] = max(0, sizes[0] + left)
    return list(zip(order, sizes, strict=True))
