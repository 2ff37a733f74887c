"""Programs in pods, and a kubelet that is made anew."""

import asyncio

import pytest

from fakeapi.auth.keyring import Keyring
from fakeapi.cluster.control_plane import ControlPlane, installed_controllers
from fakeapi.meta.settings import Settings
from fakeapi.resources.core.pod.pod import PODS
from fakeapi.resources.simulation.podbehavior import POD_BEHAVIORS
from fakeapi.runtime.context import Context
from fakeapi.runtime.dormant import loaded
from fakeapi.runtime.program import Program


def controller(name):
    return next(loaded(each) for each in installed_controllers() if each.name == name)


@pytest.fixture
def steps(monkeypatch):
    """What the program in the pod `p` has done. It takes ten seconds, and exits with 3."""
    done = []

    async def main(process):
        process.log("working")
        try:
            await process.sleep(10)
            done.append("finished")
            return 3
        finally:
            done.append("left")

    program = Program(lambda pod: pod["metadata"]["name"] == "p", main, "test")
    monkeypatch.setattr(controller("kubelet"), "programs", (program,))
    return done


def test_a_program_logs_and_exits(bench, steps):
    bench.behave(startSeconds=5)
    bench.run(restartPolicy="Never")
    bench.advance(14)
    assert (bench.summary(), bench.kubectl("logs", "p")) == (("Running", "running", True), "working\n")
    bench.advance(1)
    assert (bench.status()["phase"], bench.container()["state"]["terminated"]["exitCode"]) == ("Failed", 3)


def test_a_program_runs_again_with_its_container(bench, steps):
    bench.run(restartPolicy="OnFailure")
    bench.advance(20)
    assert (steps.count("finished"), bench.summary()[1]) == (2, "CrashLoopBackOff")


@pytest.mark.parametrize("how", ["--grace-period=30", "--force"])
def test_a_program_is_killed_with_its_pod(bench, steps, how):
    bench.run(restartPolicy="Never")
    bench.change("delete", "pod", "p", how)
    bench.advance(10)
    assert steps == ["left"]


def test_an_outcome_replaces_the_program(bench, steps):
    bench.behave(outcome="Succeeded")
    bench.run(restartPolicy="Never")
    assert (bench.status()["phase"], steps) == ("Succeeded", [])


def test_a_new_kubelet_carries_on_a_back_off():
    async def restarts():
        plane = ControlPlane(Settings(frozen=True, seed=1, openshift=False), Keyring(ca_certificate=""))
        await plane.start()
        context = Context(plane.registry)
        kubelet = controller("kubelet")(context)
        await kubelet.api.create(POD_BEHAVIORS, {"metadata": {"name": "rule"}, "spec": {"outcome": "Failed"}})
        spec = {"containers": [{"name": "app", "image": "shop:1"}]}
        await kubelet.api.create(PODS, {"metadata": {"name": "p", "namespace": "default"}, "spec": spec})
        await plane.advance(15)
        await plane.stop()

        kubelet.start()
        context.runner.start()
        counts = []
        for seconds in (14, 1):
            await context.runner.advance(seconds, timeout=10)
            counts.append(kubelet.api.find(PODS, ("default", "p"))["status"]["containerStatuses"][0]["restartCount"])
        await context.close()
        return counts

    assert asyncio.run(restarts()) == [2, 3]
