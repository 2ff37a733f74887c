"""The arithmetic of rollouts, in worked numbers."""

import pytest
from fakeapi_controllers.apps.deployment.rolling import (
    Bounds,
    Size,
    bounds_of,
    new_rs_replicas,
    proportional_scale,
    scale_down_old,
)


@pytest.mark.parametrize(
    ("replicas", "surge", "unavailable", "expected"),
    [
        (10, "25%", "25%", (3, 2)),
        (1, "25%", "25%", (1, 0)),
        (3, 0, "10%", (0, 1)),  # rounding would leave no room
        (2, 1, 5, (1, 2)),
        (0, "25%", "25%", (0, 0)),
    ],
)
def test_bounds(replicas, surge, unavailable, expected):
    spec = {"replicas": replicas, "strategy": {"rollingUpdate": {"maxSurge": surge, "maxUnavailable": unavailable}}}
    assert bounds_of(spec) == (replicas, *expected)


@pytest.mark.parametrize(("new", "old", "expected"), [(0, 10, 3), (3, 8, 5), (5, 10, 5), (9, 1, 10), (12, 0, 10)])
def test_growth(new, old, expected):
    assert new_rs_replicas(Bounds(10, 3, 2), new, old) == expected


@pytest.mark.parametrize(
    ("new", "old", "expected"),
    [
        ((3, 0), [(10, 10)], [(0, 8)]),
        ((5, 0), [(8, 8)], []),  # stalled
        ((5, 5), [(8, 8)], [(0, 3)]),
        ((8, 8), [(5, 0)], [(0, 0)]),  # undone
        ((0, 0), [(8, 8), (5, 0)], [(1, 0)]),  # a third template takes the room of the broken second
        ((3, 0), [(10, 0)], [(0, 8)]),  # broken old pods may yet recover
        ((4, 4), [(2, 2), (7, 6)], [(1, 6), (0, 0), (1, 4)]),
    ],
)
def test_shrinking(new, old, expected):
    assert scale_down_old(Bounds(10, 3, 2), Size(*new), [Size(*each) for each in old]) == expected


@pytest.mark.parametrize(
    ("bounds", "sets", "expected"),
    [
        (Bounds(15, 3), [(8, 13), (5, 13)], [11, 7]),
        (Bounds(4, 3), [(8, 13), (5, 13)], [4, 3]),
        (Bounds(0, 3), [(8, 13), (5, 13)], [0, 0]),
        (Bounds(4, 1), [(2, 4), (2, 4)], [2, 3]),  # the newer gains first
        (Bounds(2, 1), [(2, 4), (2, 4)], [1, 2]),  # the older loses first
        (Bounds(5, 1), [(3, 0), (1, 0)], [5, 1]),  # with nothing to go by, the largest takes all
    ],
)
def test_proportional_scaling(bounds, sets, expected):
    assert [size for _, size in sorted(proportional_scale(bounds, sets))] == expected
