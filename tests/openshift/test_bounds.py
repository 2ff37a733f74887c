"""Whatever the sizes, bounds and failures, a rollout keeps its bounds and ends."""

import itertools
import math
from fractions import Fraction

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from fakeapi import Cluster
from tests.openshift.configs import PHASE, config, recreate, rolling, state
from tests.openshift.replay import BEHAVIORS, Api, behave

TIMEOUT = 20
NAMESPACES = (f"case-{number}" for number in itertools.count())
bounds = st.integers(0, 4) | st.integers(0, 100).map("{}%".format)
sizes = st.integers(0, 7)
tags = st.sampled_from(["2", "slow", "never-ready", "pull-fails"])


@pytest.fixture(scope="module")
def cluster():
    with Cluster(frozen=True, seed=1) as cluster:
        for spec in BEHAVIORS:
            behave(cluster, spec)
        yield cluster


def amount(bound, total, rounding):
    return bound if isinstance(bound, int) else rounding(Fraction(int(bound[:-1]) * total, 100))


def replace(cluster, strategy, before, desired, tag, min_ready=0):
    """Rolls `before` pods out and replaces them. Returns the end, and both controllers at each step on the way."""
    namespace = next(NAMESPACES)
    cluster.apply({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": namespace}})
    since = cluster.get(f"namespace/{namespace}")["metadata"]["resourceVersion"]
    cluster.apply(config(namespace=namespace, replicas=before, strategy=strategy))
    second = config("web", f"shop:{tag}", namespace, replicas=desired, strategy=strategy, minReadySeconds=min_ready)
    cluster.apply(second)
    cluster.clock.advance(TIMEOUT * (desired + 2))
    current, steps = {}, []
    for rc in Api(cluster).history(f"/api/v1/namespaces/{namespace}/replicationcontrollers", since):
        current[rc["metadata"]["name"]] = rc
        if "web-2" in current and current["web-2"]["metadata"]["annotations"][PHASE] == "Running":
            steps.append((current["web-1"], current["web-2"]))
    assert steps
    end = state(cluster, namespace)
    assert len(cluster.list("pods", namespace=namespace, labels="app=web")) == desired
    return end, steps


def outcome(succeeds, desired):
    if succeeds:
        return {"web-1": ("Complete", 0), "web-2": ("Complete", desired)}
    return {"web-1": ("Complete", desired), "web-2": ("Failed", 0)}


@settings(max_examples=40, deadline=None, derandomize=True, database=None)
@given(before=sizes, desired=sizes, surge=bounds, unavailable=bounds, tag=tags, min_ready=st.sampled_from([0, 3]))
def test_rolling(cluster, before, desired, surge, unavailable, tag, min_ready):
    assume({surge, unavailable} - {0, "0%"})
    strategy = rolling(maxSurge=surge, maxUnavailable=unavailable, timeoutSeconds=TIMEOUT)
    end, steps = replace(cluster, strategy, before, desired, tag, min_ready)

    extra, spare = amount(surge, desired, math.ceil), amount(unavailable, desired, math.floor)
    floor = desired - (spare if extra or spare else 1)
    for old, new in steps:
        assert old["spec"]["replicas"] + new["spec"]["replicas"] <= max(before, desired + extra)
        assert old["spec"]["replicas"] + new["status"].get("availableReplicas", 0) >= min(before, floor)
    # Bad pods go unnoticed where no old pod has to wait for them.
    assert end == outcome(tag in ("2", "slow") or floor <= 0 or before == 0, desired)


@settings(max_examples=12, deadline=None, derandomize=True, database=None)
@given(before=sizes, desired=sizes, tag=tags)
def test_recreate(cluster, before, desired, tag):
    end, steps = replace(cluster, recreate(timeoutSeconds=TIMEOUT), before, desired, tag)

    for old, new in steps:
        assert not (old["status"]["replicas"] and new["spec"]["replicas"])
        assert new["spec"]["replicas"] <= 1 or new["status"].get("availableReplicas")
    assert end == outcome(tag in ("2", "slow") or desired == 0, desired)
