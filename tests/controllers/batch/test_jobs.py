"""What Jobs and CronJobs do over more time than a conformance scenario can wait."""

import pytest
from fakeapi_controllers.batch.job import pods, progress

from conformance import tools
from fakeapi import Cluster
from fakeapi.meta import times
from tests.support.pages import run_page


@pytest.fixture
def cluster():
    with Cluster(frozen=True, seed=1, openshift=False) as cluster:
        yield cluster


def behave(cluster, **spec):
    cluster.apply({"apiVersion": "fakeapi.test/v1", "kind": "PodBehavior", "metadata": {"name": "odd"}, "spec": spec})


def job_spec(command="true", restart="Never", **spec):
    container = {"name": "main", "image": "task:1", "command": ["sh", "-c", command]}
    return {"template": {"spec": {"restartPolicy": restart, "containers": [container]}}, **spec}


def job(*args, **spec):
    return {"apiVersion": "batch/v1", "kind": "Job", "metadata": {"name": "work"}, "spec": job_spec(*args, **spec)}


def cron_job(schedule, command="true", **spec):
    spec |= {"schedule": schedule, "jobTemplate": {"spec": job_spec(command)}}
    return {"apiVersion": "batch/v1", "kind": "CronJob", "metadata": {"name": "tick"}, "spec": spec}


def births(cluster, kind, since):
    return sorted(times.parse(each["metadata"]["creationTimestamp"]) - since for each in cluster.list(kind))


def status(cluster):
    return cluster.get("job/work")["status"]


def test_the_page(fake_cluster, tmp_path):
    tools.require("kubectl")
    run_page("jobs.md", fake_cluster, tmp_path)


def test_the_delay_doubles_up_to_ten_minutes(cluster):
    start = cluster.clock.now()
    cluster.apply(job("false", backoffLimit=7))
    cluster.clock.advance(3600)
    assert births(cluster, "pods", start) == [0, 10, 30, 70, 150, 310, 630, 1230]
    assert (cluster.condition("job/work", "Failed")["reason"], status(cluster)["failed"]) == ("BackoffLimitExceeded", 8)


def test_the_delay_survives_a_restore(cluster):
    start = cluster.clock.now()
    cluster.apply(job("false"))
    cluster.clock.advance(35)
    cluster.restore(cluster.snapshot())
    cluster.clock.advance(60)
    assert births(cluster, "pods", start) == [0, 10, 30, 70]


def test_restarts_reach_the_limit(cluster):
    cluster.apply(job("false", "OnFailure", backoffLimit=3))
    cluster.clock.advance(29)
    assert status(cluster)["active"] == 1
    cluster.clock.advance(1)
    assert cluster.condition("job/work", "Failed")["reason"] == "BackoffLimitExceeded"
    assert cluster.list("pods") == []


def test_each_index_backs_off_alone(cluster):
    start = cluster.clock.now()
    behave(cluster, match={"name": "work-1-*"}, outcome="Failed")
    cluster.apply(job(completionMode="Indexed", completions=5, parallelism=2, backoffLimitPerIndex=2))
    assert status(cluster)["completedIndexes"] == "0,2-4"
    cluster.clock.advance(60)
    assert births(cluster, "pods", start) == [0, 0, 0, 0, 0, 10, 30]
    tries = cluster.list("pods", labels=f"{pods.INDEX}=1")
    assert sorted(each["metadata"]["annotations"][pods.FAILURES] for each in tries) == ["0", "1", "2"]
    assert (status(cluster)["failedIndexes"], status(cluster)["failed"]) == ("1", 3)
    assert cluster.condition("job/work", "Failed")["reason"] == "FailedIndexes"


def test_the_deadline_counts_from_the_resumption(cluster):
    for suspend, seconds in ((False, 10), (True, 10), (False, 59)):
        cluster.apply(job("sleep 600", activeDeadlineSeconds=60, suspend=suspend))
        cluster.clock.advance(seconds)
    assert status(cluster)["ready"] == 1
    cluster.clock.advance(1)
    assert cluster.condition("job/work", "Failed")["reason"] == "DeadlineExceeded"


def test_failed_waits_for_the_last_pod_to_stop(cluster):
    behave(cluster, outcome="Running", stopSeconds=20)
    cluster.apply(job(activeDeadlineSeconds=5))
    cluster.clock.advance(24)
    assert [each["type"] for each in status(cluster)["conditions"]] == ["FailureTarget"]
    assert status(cluster)["terminating"] == 1
    cluster.clock.advance(1)
    assert [each["type"] for each in status(cluster)["conditions"]] == ["FailureTarget", "Failed"]


@pytest.mark.parametrize(("policy", "during"), [("TerminatingOrFailed", 2), ("Failed", 1)])
def test_replacement_of_a_terminating_pod(cluster, policy, during):
    behave(cluster, outcome="Running", stopSeconds=20)
    cluster.apply(job(podReplacementPolicy=policy))
    cluster.kubectl("delete", "pods", "--all", "--wait=false")
    cluster.settle()
    cluster.clock.advance(19)
    assert len(cluster.list("pods")) == during
    cluster.clock.advance(11)
    assert (status(cluster)["ready"], status(cluster)["failed"], len(cluster.list("pods"))) == (1, 1, 1)


def test_a_finished_job_expires(cluster):
    cluster.apply(job("sleep 5", ttlSecondsAfterFinished=100))
    cluster.clock.advance(104)
    assert len(cluster.list("jobs")) == 1
    cluster.clock.advance(1)
    assert cluster.list("jobs") + cluster.list("pods") == []


@pytest.mark.parametrize("spec", [{"parallelism": 2, "completionMode": "Indexed"}, {"parallelism": 100}])
def test_a_large_job_looks_at_each_pod_a_few_times(cluster, monkeypatch, spec):
    seen, observe = [], progress.Progress.__init__

    def counting(self, job, open_pods):
        seen.append(len(open_pods))
        observe(self, job, open_pods)

    monkeypatch.setattr(progress.Progress, "__init__", counting)
    cluster.apply(job(completions=100, **spec))
    assert status(cluster)["succeeded"] == len(cluster.list("pods")) == 100
    assert sum(seen) < 100 * 15


def test_a_day_runs_each_due_job_in_turn(cluster):
    start = cluster.clock.now()
    cluster.apply(cron_job("@hourly", successfulJobsHistoryLimit=20))
    cluster.clock.advance(86400)
    assert births(cluster, "jobs", start) == births(cluster, "pods", start) == [hour * 3600 for hour in range(5, 25)]
    end = times.stamp(start + 86400)
    assert cluster.get("cronjob/tick")["status"] == {"lastScheduleTime": end, "lastSuccessfulTime": end}


@pytest.mark.parametrize(
    ("spec", "started"),
    [
        ({}, [60, 120, 180, 240]),
        ({"concurrencyPolicy": "Replace"}, [240]),
        ({"concurrencyPolicy": "Forbid"}, [60, 150, 240]),
        ({"concurrencyPolicy": "Forbid", "startingDeadlineSeconds": 10}, [60, 180]),
        ({"suspend": True}, []),
    ],
)
def test_runs_that_outlast_their_interval(cluster, spec, started):
    start = cluster.clock.now()
    cluster.apply(cron_job("* * * * *", "sleep 90", **spec))
    cluster.clock.advance(250)
    assert births(cluster, "jobs", start) == started


def test_a_new_schedule_takes_effect_when_it_next_comes(cluster):
    start = cluster.clock.now()
    cluster.apply(cron_job("@daily"))
    cluster.clock.advance(5400)
    cluster.apply(cron_job("@hourly"))
    cluster.clock.advance(3600)
    assert births(cluster, "jobs", start) == [7200]
