import asyncio
import inspect
import subprocess
import threading

import pytest

from fakeapi import AsyncCluster, Cluster

POD = "{apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{name: web, image: web}]}}"


def test_it_has_the_members_and_parameters_of_cluster():
    def surface(kind):
        members = {name: getattr(kind, name) for name in dir(kind) if not name.startswith("_")}
        return {
            name: callable(member)
            and [(p.name, p.kind, p.default) for p in inspect.signature(member).parameters.values()]
            for name, member in members.items()
        }

    assert surface(AsyncCluster) == surface(Cluster)


@pytest.mark.asyncio
async def test_a_whole_life():
    async with AsyncCluster(frozen=True) as cluster:
        start, saved = await cluster.clock.now(), await cluster.snapshot()
        ready = asyncio.create_task(cluster.wait_for("pod/web", "Ready", timeout=60))
        async with cluster.pod_behavior(outcome="NeverReady") as behavior:
            await cluster.apply(POD)
            assert (await cluster.condition("pod/web", "Ready"))["status"] == "False" and not ready.done()
            await behavior.update(outcome="Running")
            assert (await ready)["status"]["phase"] == "Running"
        assert await cluster.list("podbehaviors") == []
        await cluster.clock.advance(5)
        assert await cluster.clock.now() == start + 5
        await cluster.delete("pod/web")
        await cluster.wait_for_deletion("pod/web")
        await cluster.restore(saved)
        assert await cluster.clock.now() == start
    with pytest.raises(RuntimeError, match="async with AsyncCluster"):
        await cluster.settle()


@pytest.mark.asyncio
async def test_the_loop_runs_while_the_cluster_and_kubectl_work(async_fake_cluster):
    cluster, loop = async_fake_cluster, asyncio.get_running_loop()

    async def handler(request):
        return (await cluster.get(f"pod/{request.pod}"))["status"]["phase"]

    await cluster.controller("pods", lambda pod, api: asyncio.run_coroutine_threadsafe(asyncio.sleep(0), loop).result())
    await cluster.apply(POD)
    async with cluster.on_exec(handler):
        assert await cluster.kubectl("exec", "-i", "web", "--", "phase") == "Running"


@pytest.mark.asyncio
async def test_a_program_that_fails_or_hangs(async_fake_cluster):
    limited = await async_fake_cluster.kubeconfig_for(user="ann")
    with pytest.raises(subprocess.CalledProcessError, match='User "ann" cannot list'):
        await async_fake_cluster.oc("get", "secrets", "--kubeconfig", limited)
    with pytest.raises(subprocess.TimeoutExpired):
        await async_fake_cluster.kubectl("get", "pods", "--watch", timeout=0.1)


@pytest.mark.asyncio
async def test_a_cancelled_start_leaves_nothing_running():
    before = set(threading.enumerate())
    starting = asyncio.create_task(AsyncCluster().__aenter__())
    await asyncio.sleep(0)
    starting.cancel()
    with pytest.raises(asyncio.CancelledError):
        await starting
    assert [thread for thread in set(threading.enumerate()) - before if thread.name == "fakeapi"] == []
