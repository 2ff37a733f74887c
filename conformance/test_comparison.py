"""The comparison can fail, and overlooks only what it says it does."""

import datetime
import itertools
import random
import uuid

import pytest

from conformance.harness import offsets
from conformance.harness.compare import compare
from conformance.harness.differences import Difference, load, orphans
from conformance.harness.judge import MOST_UNSTABLE, Judge
from conformance.harness.transcript import Transcript

NOW = f"{datetime.datetime.now(datetime.UTC):%Y-%m-%dT%H:%M}"


def run(seed, change=lambda steps: None):
    """A transcript in which all that a server makes up depends on the seed."""
    chance, versions = random.Random(seed), map(str, itertools.count(seed * 100))
    template_hash = "".join(chance.choices("456789bcdf", k=10))

    def pod(phase):
        metadata = {
            "generateName": f"web-{template_hash}-",
            "name": f"web-{template_hash}-" + "".join(chance.choices("bcdfghjklmnpqrstvwxz", k=5)),
            "uid": str(uuid.UUID(int=chance.getrandbits(128))),
            "resourceVersion": next(versions),
            "creationTimestamp": f"{NOW}:{seed:02}Z",
            "labels": {"pod-template-hash": template_hash},
            "generation": 1,
        }
        return {"kind": "Pod", "metadata": metadata, "status": {"phase": phase, "podIP": f"172.16.{seed}.{len(phase)}"}}

    first, second = pod("Running"), pod("Succeeded")
    by_name = sorted([first, second], key=lambda each: each["metadata"]["name"])
    transcript = Transcript(start=offsets.seconds(first["metadata"]["creationTimestamp"]))
    transcript.record("POST", code=201, warnings=[], body=first)
    transcript.record("PUT", code=200, warnings=[], body=first)
    transcript.record("GET", code=200, body={"metadata": {"resourceVersion": next(versions)}, "items": by_name})
    transcript.record("WATCH", events=[{"type": "ADDED", "object": second}, {"type": "DELETED", "object": second}])
    transcript.record("DELETE", code=409, body={"message": f"pod {first['metadata']['name']} is busy"})
    transcript.record("LIST", body={"items": [{"metadata": {"name": name}} for name in ("ash", "elm")]})
    transcript.first_seen = dict.fromkeys(transcript.first_seen, transcript.start + 1)
    change(transcript.steps)
    transcript.received(transcript.steps)
    return transcript


def set_metadata(step, **fields):
    return lambda steps: steps[step]["body"]["metadata"].update(fields)


@pytest.mark.parametrize("seed", range(2, 8))
def test_made_up_values_do_not_differ(seed):
    assert compare("s", run(1), run(seed)) == ""


FAULTS = {
    "code": (lambda steps: steps[0].update(code=200), "$.code"),
    "warning": (lambda steps: steps[0].update(warnings=["299 - careful"]), "$.warnings[0]"),
    "value": (set_metadata(0, generation=2), "$.body.metadata.generation"),
    "type": (set_metadata(0, generation=True), "$.body.metadata.generation"),
    "null for absent": (set_metadata(0, annotations=None), "$.body.metadata.annotations"),
    "missing field": (lambda steps: steps[0]["body"].pop("status"), "$.body.status"),
    "message": (lambda steps: steps[4]["body"].update(message="busy"), "$.body.message"),
    "missing event": (lambda steps: steps[3]["events"].pop(), "$.events[1]"),
    "order of events": (lambda steps: steps[3]["events"].reverse(), "$.events[0].type"),
    "order of a list": (lambda steps: steps[5]["body"]["items"].reverse(), "$.body.items[0].metadata.name"),
    "missing step": (lambda steps: steps.pop(), "step 6: LIST"),
    "new version": (set_metadata(1, resourceVersion="7"), "$.body.metadata.resourceVersion"),
    "new uid": (set_metadata(1, uid=str(uuid.UUID(int=1))), "$.body.metadata.uid"),
    "new address": (lambda steps: steps[1]["body"]["status"].update(podIP="172.16.0.1"), "$.body.status.podIP"),
    "numeric version": (set_metadata(0, resourceVersion=200), "$.body.metadata.resourceVersion"),
    "form of a time": (set_metadata(0, creationTimestamp=f"{NOW}:00.000000Z"), "$.body.metadata.creationTimestamp"),
    "distant time": (set_metadata(0, creationTimestamp="1970-01-01T00:00:00Z"), "$.body.metadata.creationTimestamp"),
}


@pytest.mark.parametrize(("change", "where"), FAULTS.values(), ids=FAULTS)
def test_a_fault_is_reported_with_its_place(change, where):
    assert where in [line.strip() for line in compare("s", run(1), run(2, change)).splitlines()]


def test_an_address_that_the_scenario_chose_is_compared():
    def given(address):
        transcript = Transcript()
        transcript.sent({"spec": {"clusterIP": "10.96.0.50"}})
        transcript.received({"spec": {"clusterIP": address}})
        transcript.record("POST", body={"spec": {"clusterIP": address}})
        return transcript

    assert "10.96.0.50" in compare("s", given("10.96.0.50"), given("10.96.0.51"))


def test_broken_and_empty_runs_never_pass():
    broken = run(2)
    broken.error = TimeoutError("waited in vain")
    assert "waited in vain" in compare("s", run(1), broken)
    assert "waited in vain" in compare("s", broken, broken)
    assert "records nothing" in compare("s", Transcript(), Transcript())


@pytest.mark.parametrize(
    ("scope", "accepted"),
    [
        ({}, True),
        ({"kind": "Pod", "paths": ["$.metadata.generation"]}, True),
        ({"kind": "Node", "paths": ["$.metadata.generation"]}, False),
        ({"scenarios": "other.*"}, False),
        ({"step": "PUT*"}, False),
        ({"having": "$.body.spec"}, False),
        ({"paths": ["$.body.metadata.name"]}, False),
        ({"unordered": True}, False),
    ],
)
def test_a_difference_is_accepted_only_in_its_scope(scope, accepted):
    entry = Difference(**{"reason": "why", "scenarios": "api.*", "paths": ["$.body.metadata.generation"], **scope})
    assert (compare("api.s", run(1), run(2, set_metadata(0, generation=2)), [entry]) == "") is accepted


def test_accepted_text_leaves_the_rest_of_a_message_compared():
    def saying(old, new):
        return run(2, lambda steps: steps[4]["body"].update(message=steps[4]["body"]["message"].replace(old, new)))

    entries = [Difference("why", "*", ["$.body.message"], text="busy|occupied")]
    assert compare("s", run(1), saying("busy", "occupied"), entries) == ""
    assert "$.body.message" in compare("s", run(1), saying("pod", "node"), entries)


def test_pod_status_is_excused_only_once_a_kubelet_has_written_it():
    def pod(**status):
        return Transcript([{"step": "GET", "body": {"kind": "Pod", "metadata": {"name": "a"}, "status": status}}])

    def started(ready, **more):
        conditions = [{"type": "Ready", "status": ready, **more}]
        return pod(startTime="now", conditions=conditions, containerStatuses=[{"name": "main", "state": {"x": more}}])

    assert compare("s", started("False"), started("False", message="why"), load()) == ""
    assert "$.body.status.conditions[0].status" in compare("s", started("False"), started("True"), load())
    assert "$.body.status.hostIP" in compare("s", pod(), pod(hostIP="192.0.2.1"), load())


def test_a_difference_needs_a_scenario_and_a_reason():
    entry = Difference("why", "api.gone", ["$.code"])
    assert orphans([entry], ["api.here"]) == [entry]
    with pytest.raises(ValueError, match="needs a reason"):
        Difference("", "*", ["$.code"])


def test_the_fake_must_equal_one_of_two_real_runs():
    def verdict(*real_runs):
        return Judge(()).verdict("a", iter(real_runs).__next__, run(1))

    odd = run(2, set_metadata(0, generation=2))
    assert verdict(run(2)) == ""
    with pytest.warns(UserWarning, match=r"(?s)a is not stable on the real server.*generation"):
        assert verdict(odd, run(3)) == ""
    assert "generation" in verdict(odd, odd, run(3))


def test_only_a_few_scenarios_get_a_second_real_run():
    judge, odd = Judge(()), run(2, set_metadata(0, generation=2))
    with pytest.warns(UserWarning, match="not stable"):
        reports = [judge.verdict("a", iter([odd, run(3)]).__next__, run(1)) for _ in range(MOST_UNSTABLE + 1)]
    assert reports[:-1] == [""] * MOST_UNSTABLE
    assert "no second run" in reports[-1]


def test_a_difference_that_hides_nothing_is_idle():
    needed, idle = (Difference("why", "*", [f"$.body.metadata.{name}"]) for name in ("generation", "labels"))
    judge = Judge([needed, idle])
    assert judge.verdict("a", lambda: run(2, set_metadata(0, generation=2)), run(1)) == ""
    assert judge.idle == [idle]


@pytest.mark.parametrize(("real", "fake", "agrees"), [(30, 30, True), (30, 0, False), (0, -86400, False)])
def test_a_timestamp_is_compared_by_its_offset(real, fake, agrees):
    def expiring(start, offset):
        start += offsets.seconds(f"{NOW}:00Z")
        stamp = f"{datetime.datetime.fromtimestamp(start + offset, datetime.UTC):%Y-%m-%dT%H:%M:%SZ}"
        steps = [{"step": "GET", "body": {"expires": stamp}}]
        return Transcript(steps, cluster_start=start, start=start, first_seen={stamp: start + 2})

    assert (compare("s", expiring(0, real), expiring(300, fake)) == "") is agrees
