"""The autoscaler's arithmetic, on worked numbers."""

import math

import pytest
from fakeapi_controllers.autoscaling.behavior import History, pace
from fakeapi_controllers.autoscaling.replica_calculator import AverageTarget, Sample, UtilizationTarget, replicas_for

from fakeapi.resources.autoscaling.hpa_spec import default_spec

NOW = 10_000


def sample(usage, unready=0, missing=0):
    names = iter("abcdefghij")
    ready = {next(names): amount for amount in usage}
    return Sample(ready, [next(names) for _ in range(unready)], [next(names) for _ in range(missing)])


@pytest.mark.parametrize(
    ("current", "seen", "percent", "expected"),
    [
        (3, sample([300, 500, 700]), 30, 5),  # 50% of 30%: 3 * 1.67
        (4, sample([100] * 4), 50, 1),  # 4 * 0.2 rounds up
        (2, sample([550, 550]), 50, 2),  # 1.1 is within the tolerance
        (2, sample([559, 559]), 50, 2),  # 55.9% counts as 55%
        (2, sample([560, 560]), 50, 3),
        (10, sample([450] * 10), 50, 10),  # so is 0.9
        (10, sample([440] * 10), 50, 9),
        (2, sample([0, 0]), 50, 0),
        (4, sample([1000, 1000], unready=2), 25, 8),  # idle, they halve the ratio: 4 * 2
        (4, sample([600], unready=3), 50, 4),  # as idle they would turn it round
        (4, sample([250, 250], unready=2), 50, 1),  # on the way down they are left out
        (4, sample([100] * 3, missing=1), 50, 3),  # at 100% it brings 10% to 32%: 4 * 0.64
        (4, sample([100] * 3, missing=1), 200, 2),  # at the target, which is higher: 57%, 4 * 0.285
        (2, sample([100], missing=1), 50, 2),  # 55% would turn it round
        (2, sample([1050], missing=1), 50, 2),  # idle, it brings 105% to 52%
        (9, sample([1500], missing=1), 50, 9),  # high use never removes replicas while pods are missing
    ],
)
def test_utilization_of_one_cpu_each(current, seen, percent, expected):
    assert replicas_for(current, seen, UtilizationTarget(percent, dict.fromkeys("abcdefghij", 1000))) == expected


@pytest.mark.parametrize(
    ("current", "seen", "expected"),
    [
        (2, sample([200, 300]), 5),
        (2, sample([95, 115]), 2),
        (4, sample([20] * 3, missing=1), 2),  # at the target it brings 20 to 40: 4 * 0.4
        (3, sample([600], unready=1, missing=1), 6),
    ],
)
def test_average_value_of_100(current, seen, expected):
    assert replicas_for(current, seen, AverageTarget(100)) == expected


def rules(direction, *policies, window=0, select="Max"):
    listed = [{"type": kind, "value": value, "periodSeconds": period} for kind, value, period in policies]
    return {direction: {"policies": listed, "stabilizationWindowSeconds": window, "selectPolicy": select}}


def past(recommended=(), changes=()):
    """Entries are (seconds ago, size or change)."""
    return History({size: NOW - ago for ago, size in recommended}, [(NOW - ago, change) for ago, change in changes])


DOWN = ("scaleDown", ("Pods", 4, 60), ("Percent", 10, 60))
READY, WITHIN, NEVER = "ReadyForNewScale", "DesiredWithinRange", math.inf


@pytest.mark.parametrize(
    ("behavior", "current", "recommended", "history", "expected"),
    [
        (None, 1, 50, past(), (4, READY, "ScaleUpLimit", NEVER)),
        (None, 10, 50, past(), (20, READY, "ScaleUpLimit", NEVER)),
        (None, 50, 150, past(), (100, READY, "TooManyReplicas", NEVER)),
        (None, 5, 0, past(), (1, READY, "TooFewReplicas", NEVER)),
        (None, 8, 2, past([(100, 8), (10, 5)]), (8, "ScaleDownStabilized", WITHIN, 200)),
        (None, 8, 2, past([(300, 8), (10, 5)]), (5, "ScaleDownStabilized", WITHIN, 290)),
        (None, 4, 2, past([(15, 7)]), (7, "ScaleDownStabilized", WITHIN, 285)),  # without a behavior it may even grow
        ({}, 4, 2, past([(15, 7)]), (4, "ScaleDownStabilized", WITHIN, 285)),
        ({}, 1, 50, past(), (5, READY, "ScaleUpLimit", NEVER)),  # 4 pods are more than 100%
        ({}, 10, 50, past(), (20, READY, "ScaleUpLimit", NEVER)),
        (rules(*DOWN), 80, 10, past(), (72, READY, "ScaleDownLimit", NEVER)),
        (rules(*DOWN), 72, 10, past(changes=[(15, -8)]), (72, READY, "ScaleDownLimit", 45)),
        (rules(*DOWN), 72, 10, past(changes=[(60, -8)]), (64, READY, "ScaleDownLimit", NEVER)),  # 64.8 rounds down
        (rules(*DOWN), 30, 10, past(), (26, READY, "ScaleDownLimit", NEVER)),
        (rules(*DOWN, select="Min"), 80, 10, past(), (76, READY, "ScaleDownLimit", NEVER)),
        (rules(*DOWN, select="Disabled"), 80, 10, past(), (80, READY, "ScaleDownLimit", NEVER)),
        (rules("scaleUp", ("Percent", 50, 60)), 3, 9, past(), (5, READY, "ScaleUpLimit", NEVER)),  # 4.5 rounds up
        (rules("scaleUp", ("Pods", 3, 60)), 4, 9, past(changes=[(20, 2)]), (5, READY, "ScaleUpLimit", 40)),
        (rules("scaleUp", ("Pods", 9, 9), window=60), 2, 9, past([(20, 4)]), (4, "ScaleUpStabilized", WITHIN, 40)),
    ],
)
def test_pacing(behavior, current, recommended, history, expected):
    spec = {"maxReplicas": 100} | ({} if behavior is None else {"behavior": dict(behavior)})
    default_spec(spec)
    paced = pace(spec, current, recommended, history, NOW)
    assert paced._replace(again_at=paced.again_at - NOW) == expected
