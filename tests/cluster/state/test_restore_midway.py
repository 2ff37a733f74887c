"""A snapshot from between any two writes of a rollout leads to the same end as the rollout itself."""

import asyncio
from collections import Counter

import pytest

from fakeapi.auth.keyring import Keyring
from fakeapi.cluster.control_plane import ControlPlane
from fakeapi.cluster.load import manifests
from fakeapi.cluster.load.apply import apply_all
from fakeapi.cluster.state import statefile
from fakeapi.meta.objects import dig
from fakeapi.meta.settings import Settings

POINTS = 10
HOOK = {"failurePolicy": "Abort", "execNewPod": {"containerName": "app", "command": ["echo", "migrated"]}}
FAILING = {"failurePolicy": "Abort", "execNewPod": {"containerName": "app", "command": ["false"]}}


def workload(api_version, kind, image, restart="Always", **spec):
    pod = {"restartPolicy": restart, "containers": [{"name": "app", "image": image}]}
    template = {"metadata": {"labels": {"app": "web"}}, "spec": pod}
    if api_version == "apps/v1":
        spec["selector"] = {"matchLabels": {"app": "web"}}
    return {"apiVersion": api_version, "kind": kind, "metadata": {"name": "web"}, "spec": {"template": template} | spec}


def behavior(outcome, **more):
    spec = {"match": {"image": "shop:2"}, "outcome": outcome} | more
    return {"apiVersion": "fakeapi.test/v1", "kind": "PodBehavior", "metadata": {"name": "second"}, "spec": spec}


def update(kind, *first, api_version="apps/v1", **spec):
    return [*first, workload(api_version, kind, "shop:1", **spec)], workload(api_version, kind, "shop:2", **spec)


def config(strategy, *first, **params):
    chosen = {"type": strategy, f"{strategy.lower()}Params": params}
    return update("DeploymentConfig", *first, api_version="apps.openshift.io/v1", replicas=3, strategy=chosen)


def job(*first, **spec):
    return list(first), workload("batch/v1", "Job", "shop:2", "Never", **spec)


BUILD_CONFIG = {
    "apiVersion": "build.openshift.io/v1",
    "kind": "BuildConfig",
    "metadata": {"name": "web"},
    "spec": {
        "source": {"dockerfile": "FROM scratch"},
        "strategy": {"dockerStrategy": {}},
        "output": {"to": {"kind": "ImageStreamTag", "name": "web:latest"}},
        "triggers": [{"type": "ConfigChange"}],
    },
}
STREAM = {"apiVersion": "image.openshift.io/v1", "kind": "ImageStream", "metadata": {"name": "web"}}
STORIES = {
    "deployment": update("Deployment", replicas=3, minReadySeconds=5),
    "deployment past its deadline": update("Deployment", behavior("ImagePullBackOff"), replicas=2),
    "crash loop": update("Deployment", behavior("CrashLoopBackOff"), replicas=1),
    "statefulset": update("StatefulSet", replicas=3, serviceName="web"),
    "daemonset": update("DaemonSet"),
    "job": job(completions=4, parallelism=2),
    "failing job": job(behavior("Failed"), backoffLimit=3),
    "job past its deadline": job(behavior("Running"), activeDeadlineSeconds=500),
    "rolling config": config("Rolling", pre=HOOK, post=HOOK),
    "recreate config": config("Recreate", pre=HOOK, mid=HOOK, post=HOOK),
    "config with a failing hook": config("Recreate", mid=FAILING),
    "rolling config that times out": config("Rolling", behavior("NeverReady")),
    "recreate config that times out": config("Recreate", behavior("NeverReady")),
    "build": ([STREAM], BUILD_CONFIG),
}


def outcome(plane):
    """All that does not depend on a random name."""
    store, found = plane.registry.store, Counter()
    for table in store.tables.values():
        for (namespace, _), row in table.rows.items():
            obj, meta = row.obj, row.obj["metadata"]
            if namespace != "default" or obj["kind"] in ("Event", "Secret"):
                continue
            status = obj.get("status", {})
            counts = tuple((name, value) for name, value in sorted(status.items()) if isinstance(value, int))
            conditions = tuple(sorted((each["type"], each["status"]) for each in status.get("conditions", ())))
            restarts = tuple(each["restartCount"] for each in status.get("containerStatuses", ()))
            tags = tuple(len(tag["items"]) for tag in status.get("tags", ()))
            phase = status.get("phase") or dig(meta, "annotations", "openshift.io/deployment.phase")
            log = tuple(line.text for lines in store.logs.streams.get(meta["uid"], {}).values() for line in lines)
            name, size = meta.get("generateName") or meta["name"], dig(obj, "spec", "replicas")
            found[obj["kind"], name, size, phase, counts, conditions, restarts, tags, log] += 1
    return found


async def replay(first, change):
    plane = ControlPlane(Settings(seed=1, frozen=True), Keyring(ca_certificate="ca"))
    await plane.start()
    try:
        await apply_all(plane, manifests.read(first), None)
        await plane.advance(20)
        clock, snapshots, before = plane.registry.clock, [], outcome(plane)
        end = clock.now() + 640  # just past the deadlines, so that one which began anew is missed

        def capture(table, change):  # once the writer has had its answer, as for a caller from outside
            asyncio.get_running_loop().call_soon(lambda: snapshots.append(plane.snapshot()))

        plane.registry.store.observers.append(capture)
        await apply_all(plane, manifests.read(change), None)
        await plane.advance(300)
        midway = plane.snapshot()
        await plane.advance(end - clock.now())
        plane.registry.store.observers.remove(capture)
        expected = outcome(plane)
        assert expected != before
        snapshots = list({snapshot.contents.version: snapshot for snapshot in snapshots}.values())
        assert len(snapshots) > 5
        from_file = statefile.loads(statefile.dumps(snapshots[len(snapshots) // 2]), "file").snapshot
        for snapshot in [*snapshots[:: 1 + len(snapshots) // POINTS], midway, from_file]:
            await plane.restore(snapshot)
            await plane.advance(end - clock.now())
            found = outcome(plane)
            assert found == expected, (snapshot.contents.version, found - expected, expected - found)
    finally:
        await plane.stop()


@pytest.mark.parametrize("story", STORIES)
def test_the_end_is_the_same(story, monkeypatch):
    monkeypatch.setattr("fakeapi.runtime.manager.TIME_SLICE", -1)  # others get a turn before every write
    asyncio.run(replay(*STORIES[story]))
