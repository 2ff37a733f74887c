"""What a cluster uses when nobody uses it: while it is idle, and after it is closed."""

import gc
import os
import tempfile
import time
from pathlib import Path
from unittest import mock

from conformance.bench import processes, report, sides, work
from conformance.bench.sizes import Sizes
from conformance.client import Connection, Server
from conformance.harness.kinds import DEPLOYMENTS
from conformance.harness.manifests import deployment
from fakeapi import Cluster

IDLE_PODS = 100
IDLE_SHARE = 0.01
WARM_UP_CLUSTERS = 10


def idle(sizes: Sizes) -> None:
    report.table("An idle cluster", "Measure", "Figure", "Target", "Verdict")
    with sides.fake() as side:
        work.create(side, DEPLOYMENTS, "default", [deployment("web", replicas=IDLE_PODS)])
        side.api.call("POST", "/fakeapi/v1/settle")
        with work.watching(side, DEPLOYMENTS.path("default")):
            before = side.cpu_seconds()
            time.sleep(sizes.idle_seconds)
            share = (side.cpu_seconds() - before) / sizes.idle_seconds
    title = f"Share of a core over {sizes.idle_seconds} s, with {IDLE_PODS} pods and an open watch"
    report.row(title, *report.at_most(share, IDLE_SHARE, report.percent))


def clusters(sizes: Sizes) -> None:
    title = f"{sizes.clusters:,} clusters made, used and closed in one process"
    report.table(title, "Measure", "Before", "After", "Left over", "Target", "Verdict")
    with tempfile.TemporaryDirectory(prefix="bench-") as folder, mock.patch.object(tempfile, "tempdir", folder):
        home, pid = Path(folder), os.getpid()
        _use_clusters(WARM_UP_CLUSTERS, home)
        gc.collect()
        before, memory_before = _counts(home), processes.resident(pid)
        _use_clusters(sizes.clusters, home)
        after = _counts(home)  # before collecting: to close is to let go at once
        gc.collect()
        memory = processes.resident(pid)
    for name in before:
        verdict = report.at_most(after[name] - before[name], 0, report.count)
        report.row(name, report.count(before[name]), report.count(after[name]), *verdict)
    report.row("Memory", *map(report.memory, (memory_before, memory, memory - memory_before)), "", "")


def _use_clusters(count: int, home: Path) -> None:
    """Each is closed with a client still connected."""
    for _ in range(count):
        with Cluster() as cluster:
            if not cluster.kubeconfig.resolve().is_relative_to(home.resolve()):
                raise RuntimeError(f"{cluster.kubeconfig} is not where files are counted")
            api = Connection(Server.from_kubeconfig(cluster.kubeconfig))
            api.call("POST", DEPLOYMENTS.path("default"), deployment("web", replicas=1))
            cluster.settle()
        api.close()


def _counts(home: Path) -> dict[str, int]:
    return {
        "Threads": processes.threads(os.getpid()),
        "Open files and sockets": processes.descriptors(os.getpid()),
        "Temporary files and folders": len(list(home.rglob("*"))),
    }
