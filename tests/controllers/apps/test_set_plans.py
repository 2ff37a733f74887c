"""The decisions of the StatefulSet and DaemonSet controllers, as worked cases."""

import pytest
from fakeapi_controllers.apps import history
from fakeapi_controllers.apps.daemonset import placement
from fakeapi_controllers.apps.daemonset import plan as daemons
from fakeapi_controllers.apps.slot_index import SlotIndex
from fakeapi_controllers.apps.statefulset import plan as stateful

from fakeapi.meta import times

NOW = 1_800_000_000


def pod(name, state):
    """`state` starts with o(ld) or n(ew). `?` is unready, `!` has failed and `~` is terminating."""
    labels = {"controller-revision-hash": state[0], "statefulset.kubernetes.io/pod-name": name}
    leaving = {"deletionTimestamp": times.stamp(NOW)} if "~" in state else {}
    return {
        "metadata": {"name": name, "labels": labels, "creationTimestamp": times.stamp(NOW), **leaving},
        "spec": {},
        "status": {
            "phase": "Failed" if "!" in state else "Running",
            "conditions": [{"type": "Ready", "status": str(not set(state) & set("?!"))}],
        },
    }


ORDERED, PARALLEL = {}, {"podManagementPolicy": "Parallel"}


def partition(number):
    return {"updateStrategy": {"type": "RollingUpdate", "rollingUpdate": {"partition": number}}}


@pytest.mark.parametrize(
    ("spec", "pods", "expected"),
    [
        (ORDERED, "- - -", "create 0"),
        (ORDERED, "n - n", "create 1"),
        (ORDERED, "n? - -", ""),
        (ORDERED, "n~ - -", ""),
        (ORDERED, "n n! -", "delete 1"),
        (ORDERED, "n? n! n", ""),
        (ORDERED, "o o o o o", "delete 4"),
        (ORDERED, "n n n n n~", ""),
        (ORDERED, "n n n n n?", "delete 4"),
        (ORDERED, "n n n n? n?", ""),
        (ORDERED, "n? n n n", ""),
        (ORDERED, "o o n", "delete 1"),
        (ORDERED, "o o o?", ""),
        (partition(2), "o o n", ""),
        (partition(2), "o o o", "delete 2"),
        (partition(7), "o o o", ""),
        (partition(2) | {"ordinals": {"start": 1}}, "- o o n", ""),
        ({"ordinals": {"start": 2}}, "n n n n n", "delete 1"),
        ({"ordinals": {"start": 2_000_000_000}, "replicas": 2_000_000_000}, "n", "create 2000000000"),
        ({"updateStrategy": {"type": "OnDelete"}}, "o o o", ""),
        (PARALLEL, "- n? - n n~ n?", "create 0, create 2, delete 5, delete 3"),
        (PARALLEL, "n! n? n!", "delete 0, delete 2"),
        (PARALLEL, "o? o? o?", "delete 2"),
        (PARALLEL, "o o n?", ""),
        (PARALLEL, "o o o~", ""),
        (PARALLEL, "o o -", "create 2"),
        (PARALLEL, "n n o!", "delete 2"),
    ],
)
def test_next_steps_of_a_stateful_set_of_three(spec, pods, expected):
    usual = {"replicas": 3, "podManagementPolicy": "OrderedReady", **partition(0)}
    owner, slots = {"metadata": {"name": "db"}, "spec": usual | spec}, SlotIndex()
    for ordinal, state in enumerate(pods.split()):
        if state != "-":
            slots.file(ordinal, stateful.slot_state(owner, "n", ordinal, pod(f"db-{ordinal}", state), [], NOW))
    assert ", ".join(f"{verb} {ordinal}" for verb, ordinal in stateful.steps(owner, slots)) == expected


def target(unavailable, surge):
    strategy = {"type": "RollingUpdate", "rollingUpdate": {"maxUnavailable": unavailable, "maxSurge": surge}}
    return daemons.Target({"metadata": {}, "spec": {"updateStrategy": strategy}}, "n", NOW)


def pods_of(node):
    return daemons.in_order([pod(str(at), state) for at, state in enumerate(node.split("+")) if state != "-"])


@pytest.mark.parametrize(
    ("surge", "fit", "pods", "create", "delete"),
    [
        (0, "WANTED", "-", True, ""),
        (0, "WANTED", "o~", False, ""),
        (1, "WANTED", "o~", True, ""),
        (0, "WANTED", "o!", False, "0"),
        (0, "WANTED", "o!~", True, ""),
        (0, "WANTED", "o+n+n", False, "12"),
        (1, "WANTED", "o+n?", False, ""),
        (1, "WANTED", "o+n", False, "0"),
        (1, "WANTED", "o?+n?", False, "0"),
        (1, "WANTED", "o+o+n?+n?", False, "13"),
        (0, "TOLERATED", "-", False, ""),
        (0, "TOLERATED", "n", False, ""),
        (0, "UNFIT", "n+n~", False, "0"),
        (0, "GONE", "n?", False, "0"),
    ],
)
def test_what_a_node_needs(surge, fit, pods, create, delete):
    chores = daemons.chores(target(1 - surge, surge), placement.Fit[fit], pods_of(pods))
    assert (chores.create, "".join(sorted(each["metadata"]["name"] for each in chores.delete))) == (create, delete)


@pytest.mark.parametrize(
    ("limits", "nodes", "vacate", "double"),
    [
        ((1, 0), "o o o o", "a", ""),
        (("26%", 0), "o o o o", "ab", ""),
        ((2, 0), "n? o o o", "b", ""),
        ((2, 0), "o~ - o o", "", ""),
        ((1, 0), "o o? o? n", "bc", ""),
        ((0, 1), "n o o o", "", "b"),
        ((0, "50%"), "o+n? o o o", "", "b"),
        ((0, 1), "o+n? o o? o?", "", "cd"),
        ((0, 1), "o~+n o o o", "", "b"),
    ],
)
def test_next_step_of_a_daemon_sets_update(limits, nodes, vacate, double):
    aim, slots = target(*limits), SlotIndex()
    for name, pods in zip("abcd", nodes.split(), strict=True):
        slots.file(name, daemons.slot_state(aim, placement.Fit.WANTED, pods_of(pods)))
    assert tuple(map("".join, daemons.update(aim.owner, slots))) == (vacate, double)


@pytest.mark.parametrize(
    ("limit", "count_used", "expected"),
    [(0, False, "acd"), (2, False, "a"), (2, True, "ac"), (3, False, ""), (4, True, ""), (-1, False, "")],
)
def test_which_revisions_expire(limit, count_used, expected):
    assert "".join(history.expired("abcd", "b".__eq__, limit, count_used=count_used)) == expected
