"""freezegun and time-machine move the test's time, and neither the cluster's nor that of its sockets."""

import subprocess
import sys
from contextlib import ExitStack, closing
from datetime import UTC, datetime
from functools import partial

import freezegun
import pytest
import time_machine

from conformance.client import Connection, Server
from fakeapi import Cluster
from fakeapi.cluster import kubectl
from fakeapi.meta import times
from fakeapi.server import watching

# freezegun would make the kubernetes package, if it is imported, load its models, which refuse a fake datetime.
LIBRARIES = {"freezegun": partial(freezegun.freeze_time, ignore=["kubernetes"]), "time-machine": time_machine.travel}
CRON_JOB = """
apiVersion: batch/v1
kind: CronJob
metadata: {name: tick}
spec:
  schedule: "* * * * *"
  jobTemplate: {spec: {template: {spec: {restartPolicy: Never, containers: [{name: main, image: tick}]}}}}
"""
FIRST_IMPORT = """
import sys, time
real = time.time()
import freezegun, time_machine
with {"freezegun": freezegun.freeze_time, "time-machine": time_machine.travel}[sys.argv[1]]("1985-10-26"):
    from fakeapi import Cluster
    with Cluster() as cluster:
        cluster.kubectl("get", "nodes")
        assert abs(cluster.clock.now() - real) < 3600
with Cluster() as cluster:
    cluster.kubectl("get", "nodes")
"""


@pytest.mark.parametrize("library", LIBRARIES)
@pytest.mark.parametrize(("year", "tick", "first"), [(1985, False, True), (2070, True, True), (2070, False, False)])
def test_a_cluster_keeps_real_time(library, year, tick, first, monkeypatch):
    monkeypatch.setattr(watching, "BOOKMARK_SECONDS", 0.05)
    real = datetime.now(UTC).timestamp()
    faking = LIBRARIES[library](datetime(year, 6, 1, tzinfo=UTC), tick=tick)
    with ExitStack() as stack:
        cluster = Cluster()
        for each in (faking, cluster) if first else (cluster, faking):
            stack.enter_context(each)
        assert datetime.now(UTC).year == year
        assert 0 <= cluster.clock.now() - real < 3600
        cluster.apply(CRON_JOB)
        cluster.clock.advance(60)
        for obj in [*cluster.list("nodes"), cluster.list("jobs")[0], cluster.list("pods")[0]]:
            assert -1 <= times.parse(obj["metadata"]["creationTimestamp"]) - real < 3600
        with pytest.raises(TimeoutError):
            cluster.wait_for("cronjob/tick", condition="Never", timeout=0.05)
        if year == 1985:  # kubectl verifies TLS, and the stream ends only if the server's time-out fires
            path = "/api/v1/namespaces/default/secrets?watch=true&timeoutSeconds=1&allowWatchBookmarks=true"
            assert "BOOKMARK" in cluster.kubectl("get", "--raw", path)
        with closing(Connection(Server.from_kubeconfig(cluster.kubeconfig))) as connection:
            assert connection.send("GET", "/version").code == 200


@pytest.mark.parametrize("library", LIBRARIES)
def test_fakeapi_may_be_first_imported_under_it(library):
    subprocess.run([sys.executable, "-c", FIRST_IMPORT, library], check=True)


def test_a_program_times_out_while_time_is_frozen():
    with LIBRARIES["freezegun"]("2070-01-01"), pytest.raises(subprocess.TimeoutExpired):
        kubectl.run("sleep", ["20"], {}, "", 0.05)
