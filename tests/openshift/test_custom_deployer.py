"""A deployer's script calls `openshift-deploy`. The lines of its log are those in the real deployer's source."""

import pytest

from tests.openshift.configs import config, hook, recreate, rolling, state
from tests.openshift.replay import Api

pytestmark = pytest.mark.fakeapi(profile="openshift", frozen=True)
ONE_BY_ONE = {"maxSurge": 1, "maxUnavailable": 0}


def roll_out(cluster, strategy, script, image="shop:1"):
    custom = {"command": ["/bin/sh", "-ec", script] if isinstance(script, str) else script}
    cluster.apply(config(image=image, replicas=4, strategy=strategy | {"customParams": custom}))


def log(cluster, version):
    return Api(cluster).request("GET", f"/api/v1/namespaces/default/pods/web-{version}-deploy/log")[1].splitlines()


def test_the_command_alone_rolls_out(fake_cluster):
    roll_out(fake_cluster, rolling(), ["/usr/bin/openshift-deploy"])
    assert log(fake_cluster, 1) == ["--> Scaling web-1 to 4", "--> Success"]
    assert state(fake_cluster) == {"web-1": ("Complete", 4)}


def test_a_script_stops_halfway_and_runs_each_hook_once(fake_cluster):
    strategy = rolling(pre=hook("Abort", "echo", "migrating"), **ONE_BY_ONE)
    script = "openshift-deploy --until=50%; echo Halfway; sleep 60; openshift-deploy; echo Finished"
    hooked = ["--> pre: Running hook pod ...", "migrating", "--> pre: Success"]
    roll_out(fake_cluster, strategy, script)
    fake_cluster.clock.advance(61)
    assert log(fake_cluster, 1) == [
        *hooked,
        *("--> Scaling web-1 to 4", "--> Reached 50%", "Halfway"),
        *("--> pre: Hook pod already succeeded", "--> Success", "Finished"),
    ]

    roll_out(fake_cluster, strategy, script, "shop:2")
    assert state(fake_cluster) == {"web-1": ("Complete", 3), "web-2": ("Running", 2)}
    assert log(fake_cluster, 2)[-2:] == ["--> Reached 50% (currently 50%)", "Halfway"]
    fake_cluster.clock.advance(61)
    assert state(fake_cluster) == {"web-1": ("Complete", 0), "web-2": ("Complete", 4)}
    assert log(fake_cluster, 2)[-3:] == ["    Scaling web-1 down to 0", "--> Success", "Finished"]


@pytest.mark.parametrize(
    ("strategy", "until", "said", "sizes"),
    [
        (rolling(), "start", "Ready to start deployment", (4, 0)),
        (rolling(), "pre", "pre hook succeeded", (4, 0)),
        (rolling(), "0%", "Reached 0% (before rollout)", (4, 0)),
        (rolling(**ONE_BY_ONE), "100%", "Reached 100% (currently 100%)", (1, 4)),
        (rolling(), "whenever", "Success", (0, 4)),
        (recreate(), "0%", "Reached 0% (no running pods)", (0, 0)),
        (recreate(), "mid", "mid hook succeeded", (0, 0)),
        (recreate(), "50%", "Reached 50%", (0, 1)),
        (recreate(), "100%", "Reached 100%", (0, 4)),
    ],
)
def test_where_it_stops(fake_cluster, strategy, until, said, sizes):
    fake_cluster.apply(config(replicas=4, strategy=strategy))
    roll_out(fake_cluster, strategy, f"openshift-deploy --until {until}; sleep 60", "shop:2")
    assert (log(fake_cluster, 2)[-1], tuple(size for _, size in state(fake_cluster).values())) == (f"--> {said}", sizes)


def test_a_failure_reaches_the_script(fake_cluster):
    roll_out(fake_cluster, rolling(pre=hook("Abort", "false")), "openshift-deploy >/dev/null || echo status $?; exit 3")
    assert [line[:24] for line in log(fake_cluster, 1)] == ["error: pre hook failed: ", "status 1"]
    assert state(fake_cluster) == {"web-1": ("Failed", 0)}


def test_a_call_outlasts_a_restore_and_ends_with_its_pod(fake_cluster):
    strategy = rolling(pre=hook("Abort", "sleep", "30"))
    roll_out(fake_cluster, strategy, "openshift-deploy --until=start; openshift-deploy")
    midway = fake_cluster.snapshot()
    fake_cluster.delete("pod/web-1-deploy")
    fake_cluster.clock.advance(60)
    assert state(fake_cluster) == {"web-1": ("Failed", 0)}

    fake_cluster.restore(midway)
    fake_cluster.clock.advance(31)
    assert log(fake_cluster, 1) == [
        "--> Ready to start deployment",
        *("--> pre: Running hook pod ...", "--> pre: Success", "--> Scaling web-1 to 4", "--> Success"),
    ]
