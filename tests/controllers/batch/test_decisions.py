"""What the batch controllers decide, without a cluster."""

import pytest
from fakeapi_controllers.batch.cronjob import schedule
from fakeapi_controllers.batch.job import pods, policies
from fakeapi_controllers.batch.job.backoff import Backoff

from fakeapi.helpers.job_indexes import Intervals
from fakeapi.meta import times


def ended(second=0, code=1, **annotations):
    state = {"terminated": {"exitCode": code, "finishedAt": times.stamp(second)}}
    return {
        "metadata": {"namespace": "a", "name": "p", "annotations": annotations},
        "status": {"containerStatuses": [{"name": "main", "state": state}]},
    }


@pytest.mark.parametrize(
    ("text", "more", "joined", "gaps"),
    [
        ("", [], "", [0, 1, 2, 3, 4, 5]),
        ("0", [1], "0,1", [2, 3, 4, 5]),
        ("0,2", [1, 5, 1], "0-2,5", [3, 4]),
        ("1,4-9,12", [], "1,4,5", [0, 2, 3]),
        ("x,3,", [], "3", [0, 1, 2, 4, 5]),
    ],
)
def test_intervals(text, more, joined, gaps):
    found = Intervals.parse(text, 6).plus(more)
    assert (str(found), list(found.gaps(6)), len(found)) == (joined, gaps, 6 - len(gaps))
    assert [index for index in range(6) if index not in found] == gaps


@pytest.mark.parametrize(
    ("before", "successes", "failures", "ends"),
    [
        (0, [], [], 0),
        (0, [], [5], 15),
        (1, [], [5, 7], 47),
        (6, [], [5], 605),
        (10**9, [], [5], 605),
        (4, [6], [], 0),
        (4, [6], [5, 6], 0),
        (4, [6], [5, 7], 17),
    ],
)
def test_backoff(before, successes, failures, ends):
    assert Backoff(before).after(list(map(ended, successes)), list(map(ended, failures))).ends == ends


@pytest.mark.parametrize(
    ("rule", "code", "action"),
    [
        ({"operator": "In", "values": [2]}, 2, "FailJob"),
        ({"operator": "In", "values": [2]}, 3, "Count"),
        ({"operator": "NotIn", "values": [2]}, 3, "FailJob"),
        ({"operator": "NotIn", "values": [2]}, 0, "Count"),
        ({"operator": "In", "values": [2], "containerName": "other"}, 2, "Count"),
    ],
)
def test_exit_code_rules(rule, code, action):
    spec = {"podFailurePolicy": {"rules": [{"action": "FailJob", "onExitCodes": rule}]}}
    assert policies.ruling(spec, ended(code=code)).action == action


@pytest.mark.parametrize(("code", "counted", "ignored"), [(1, "3", "1"), (2, "2", "2")])
def test_an_index_hands_on_its_record(code, counted, ignored):
    spec = {"podFailurePolicy": {"rules": [{"action": "Ignore", "onExitCodes": {"operator": "In", "values": [2]}}]}}
    replaced = ended(code=code, **{pods.FAILURES: "2", pods.IGNORED_FAILURES: "1"})
    assert policies.failure_annotations(spec, replaced) == {pods.FAILURES: counted, pods.IGNORED_FAILURES: ignored}


@pytest.mark.parametrize(
    ("rule", "completed", "met"),
    [
        ({"succeededCount": 0}, "", False),
        ({"succeededCount": 2}, "4", False),
        ({"succeededCount": 2}, "1,4", True),
        ({"succeededIndexes": "0-2"}, "0,1,3", False),
        ({"succeededIndexes": "0-2"}, "0-3", True),
        ({"succeededIndexes": "0-2", "succeededCount": 2}, "2-4", False),
        ({"succeededIndexes": "0-2", "succeededCount": 2}, "0,2", True),
    ],
)
def test_success_rules(rule, completed, met):
    spec = {"completions": 5, "successPolicy": {"rules": [rule]}}
    assert policies.met_success_rule(spec, Intervals.parse(completed, 5)) == (0 if met else None)


@pytest.mark.parametrize(
    ("spec", "now", "timing"),
    [
        ({}, 599, (None, 0, 600)),
        ({}, 600, (600, 1, 1200)),
        ({}, 6001, (6000, 10, 6600)),
        ({}, 600 * 10**6, (600 * 10**6, 10**6, 600 * 10**6 + 600)),
        ({"startingDeadlineSeconds": 30}, 6029, (6000, 1, 6600)),
        ({"startingDeadlineSeconds": 30}, 6031, (None, 0, 6600)),
        ({"startingDeadlineSeconds": 2**62}, 600, (600, 1, 1200)),
        ({"schedule": "@every 7m"}, 1000, (840, 2, 1260)),
        ({"schedule": "0 10 * * *", "timeZone": "Asia/Tokyo"}, 0, (None, 0, 3600)),
        ({"schedule": "0 0 30 2 *"}, 10**9, (None, 0, None)),
    ],
)
def test_timing(spec, now, timing):
    born = {"creationTimestamp": times.stamp(0)}
    cron_job = {"metadata": born, "spec": {"schedule": "*/10 * * * *"} | spec, "status": {}}
    assert schedule.timing(cron_job, now) == timing
