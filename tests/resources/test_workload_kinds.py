"""What the conformance scenarios cannot show: cron times, and cells that on a real cluster a controller fills."""

import pytest

from conformance.harness.manifests import deployment
from fakeapi.meta import times
from fakeapi.resources.batch.schedule import next_after

NEW_YORK = "America/New_York"


@pytest.mark.parametrize(
    ("schedule", "zone", "after", "due"),
    [
        ("@hourly", None, "2024-01-01T10:00:00Z", "2024-01-01T11:00:00Z"),
        ("@weekly", None, "2024-01-01T10:00:00Z", "2024-01-07T00:00:00Z"),
        ("@every 1h30m", None, "2024-01-01T10:00:07Z", "2024-01-01T11:30:07Z"),
        ("@every 1ms", None, "2024-01-01T10:00:07Z", "2024-01-01T10:00:08Z"),
        ("5/20 * ? * *", None, "2024-01-01T10:25:00Z", "2024-01-01T10:45:00Z"),
        ("0 0 * Mar fri", None, "2024-01-01T00:00:00Z", "2024-03-01T00:00:00Z"),
        ("0 0 29 2 *", None, "2024-03-01T00:00:00Z", "2028-02-29T00:00:00Z"),
        # Two restricted day fields are alternatives, and a stepped star is a restriction.
        ("0 0 15 * wed", None, "2024-01-01T00:00:00Z", "2024-01-03T00:00:00Z"),
        ("0 0 */10 * wed", None, "2024-01-10T00:00:00Z", "2024-01-11T00:00:00Z"),
        ("0 0 30 2 mon", None, "2024-01-01T00:00:00Z", "2024-02-05T00:00:00Z"),
        ("0 9 * * *", "Asia/Tokyo", "2024-01-01T10:00:00Z", "2024-01-02T00:00:00Z"),
        ("CRON_TZ=Asia/Tokyo 0 9 * * *", None, "2024-01-01T10:00:00Z", "2024-01-02T00:00:00Z"),
        # The clocks skip 2:30 in spring, and repeat 1:30 in autumn.
        ("30 2 * * *", NEW_YORK, "2024-03-10T05:00:00Z", "2024-03-11T06:30:00Z"),
        ("30 1 * * *", NEW_YORK, "2024-11-03T05:30:00Z", "2024-11-03T06:30:00Z"),
    ],
)
def test_next_time_due(schedule, zone, after, due):
    assert times.stamp(next_after(schedule, zone, times.parse(after))) == due


@pytest.mark.parametrize("schedule", ["0 0 30 2 *", ", * * * *"])
def test_a_schedule_may_never_be_due(schedule):
    assert next_after(schedule, None, 0) is None


@pytest.mark.parametrize(
    ("schedule", "zone", "cause"),
    [("TZ=UTC", None, "found 0"), ("@daily", "Europe", "unknown time zone"), ("@daily", "../x", "invalid location")],
)
def test_bad_schedules_name_the_cause(schedule, zone, cause):
    with pytest.raises(ValueError, match=cause):
        next_after(schedule, zone, 0)


def test_an_autoscaler_shows_its_readings_in_both_versions(fake_cluster):
    fake_cluster.kubectl("create", "deployment", "web", "--image=shop:1")
    fake_cluster.kubectl("autoscale", "deployment/web", "--max=4", "--cpu=60%")
    reading = '{"type":"Resource","resource":{"name":"cpu","current":{"averageUtilization":7}}}'
    status = f'{{"status":{{"currentMetrics":[{reading}]}}}}'
    fake_cluster.kubectl("patch", "hpa/web", "--subresource=status", "--type=merge", "-p", status)
    fake_cluster.kubectl("label", "hpa.v1.autoscaling/web", "a=b")

    for version in ("v1", "v2"):
        assert "cpu: 7%/60%" in fake_cluster.kubectl("get", f"hpa.{version}.autoscaling")
    assert "annotations" not in fake_cluster.get("hpa/web")["metadata"]


def test_stored_workloads_survive_writes_to_their_metadata_and_status(fake_cluster):
    template = {"metadata": {"labels": {"app": "web"}}, "spec": {"containers": [{"name": "main", "image": "shop:1"}]}}
    spec = {"selector": {"matchLabels": {"app": "web"}}, "template": template}
    for kind in ("StatefulSet", "DaemonSet"):
        fake_cluster.apply({"apiVersion": "apps/v1", "kind": kind, "metadata": {"name": "web"}, "spec": spec})
    fake_cluster.kubectl("create", "job", "web", "--image=shop:1")
    fake_cluster.kubectl("create", "cronjob", "web", "--image=shop:1", "--schedule=@daily")
    everything = ("sts/web", "ds/web", "job/web", "cj/web")

    fake_cluster.kubectl("label", *everything, "a=b")
    fake_cluster.kubectl("patch", *everything, "--subresource=status", "-p", '{"metadata":{"annotations":{"c":"d"}}}')

    for name in everything:
        meta = fake_cluster.get(name)["metadata"]
        assert (meta["generation"], meta["labels"]["a"], meta["annotations"]["c"]) == (1, "b", "d")


@pytest.mark.parametrize("zone", ["Pacific/Kiritimati", "Pacific/Pago_Pago"])
@pytest.mark.parametrize(("last", "jobs"), [("0001-01-01T00:00:01Z", 1), ("9999-12-31T23:59:59Z", 0)])
def test_a_cron_job_that_last_ran_at_an_end_of_the_calendar(fake_cluster, http, zone, last, jobs):
    job = {"spec": {"template": {"spec": {"restartPolicy": "Never", "containers": [{"name": "a", "image": "a"}]}}}}
    spec = {"schedule": "@hourly", "timeZone": zone, "jobTemplate": job}
    path = "/apis/batch/v1/namespaces/default/cronjobs"
    http.call("POST", path, {"metadata": {"name": "a"}, "spec": spec | {"suspend": True}})
    http.call("PATCH", f"{path}/a/status", {"status": {"lastScheduleTime": last}})
    http.call("PATCH", f"{path}/a", {"spec": {"suspend": False}})
    assert len(fake_cluster.list("jobs")) == jobs


def test_a_surge_of_any_length_rolls_out(fake_cluster):
    fake_cluster.apply(deployment("web", strategy={"rollingUpdate": {"maxSurge": "9" * 5000 + "%"}}))
    assert fake_cluster.condition("deployment/web", "Available")["status"] == "True"
