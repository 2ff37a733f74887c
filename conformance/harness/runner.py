"""Play scenarios: one on any server, or many on a real control plane at once."""

import contextlib
import random
import string
import tempfile
from collections.abc import Iterable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from pathlib import Path
from typing import Any

from conformance import real
from conformance.client import Connection, Server, poll
from conformance.fake import fake_cluster
from conformance.harness import offsets
from conformance.harness.kinds import CONFIG_MAPS, NAMESPACES, NODES, PODS, SERVICE_ACCOUNTS
from conformance.harness.recorder import Recorder
from conformance.harness.scenario import Scenario
from conformance.harness.transcript import Transcript
from conformance.real.kubelet import register_nodes

# How many seconds a wait may take. Only a failing scenario ever uses them up.
REAL_PATIENCE = 60
FAKE_PATIENCE = 15
# Scenarios spend most of their time waiting for controllers, so this is well above the number of cores.
CONCURRENT_SCENARIOS = 12


def play(scenario: Scenario, server: Server, patience: float) -> Recorder:
    """Play a scenario in a new namespace. What goes wrong is kept in the transcript."""
    run = "a" + "".join(random.SystemRandom().choices(string.ascii_lowercase, k=7))  # the vowel: not a random suffix
    with (
        tempfile.TemporaryDirectory(prefix="scenario-") as folder,
        contextlib.closing(Recorder(server, run, Path(folder), patience)) as api,
    ):
        try:
            api.quiet.create(NAMESPACES, NAMESPACES(api.namespace))
            api.wait(SERVICE_ACCOUNTS, "default")
            api.wait(CONFIG_MAPS, "kube-root-ca.crt")
            first = api.quiet.get(NAMESPACES, "default").body["metadata"]["creationTimestamp"]
            api.transcript.cluster_start = offsets.seconds(first)
            scenario.play(api)
        except Exception as error:
            api.transcript.error = error
    return api


def play_on_fake(scenario: Scenario, patience: float = FAKE_PATIENCE, **options: Any) -> Transcript:
    with fake_cluster(**options) as server:
        return play(scenario, server, patience).transcript


class RealSide(contextlib.ExitStack):
    """Plays scenarios on real control planes, ahead of the tests that ask for their transcripts."""

    def __init__(self) -> None:
        super().__init__()
        self._reused = real.running_control_plane()
        self._private: Server | None = None
        self._pool = ThreadPoolExecutor(CONCURRENT_SCENARIOS, thread_name_prefix="scenario")
        self._waiting: list[Scenario] = []
        self._kept: list[str] = []  # the paths of namespaces that scenarios have finished with
        self._started: dict[Scenario, Future[Transcript]] = {}

    def __exit__(self, *exception: Any) -> bool:
        self._pool.shutdown(cancel_futures=True)
        return bool(super().__exit__(*exception))

    def server(self, exclusive: bool = False) -> Server:
        if self._reused and not exclusive:
            return self._reused
        if self._private is None:
            self._private = self.enter_context(real.control_plane())
        return self._private

    def expect(self, scenarios: Iterable[Scenario]) -> None:
        """Name the scenarios that will be asked for. The first request for one that can share starts all of those."""
        self._waiting = [each for each in scenarios if not each.exclusive]

    def transcript(self, scenario: Scenario) -> Transcript:
        """The transcript of a run that has not been handed out before."""
        server = self.server(scenario.exclusive)
        if scenario.exclusive:
            if not self._reused:
                wait(self._started.values())
            self._empty_kept_namespaces(server)
            return self._play(scenario, server)
        for each in (scenario, *self._waiting):
            if each not in self._started:
                self._started[each] = self._pool.submit(self._play, each, server)
        self._waiting = []
        return self._started.pop(scenario).result()

    def _play(self, scenario: Scenario, server: Server) -> Transcript:
        api = play(scenario, server, REAL_PATIENCE)
        namespace = NAMESPACES.path(None, api.namespace)
        with contextlib.closing(Connection(server)) as connection:
            for path in reversed(api.leftovers):
                if path == namespace and server is self._private and not scenario.exclusive:
                    self._kept.append(path)  # emptying it costs more than most scenarios do, and is seldom needed
                else:
                    connection.send("DELETE", path)
            if scenario.exclusive:
                _remove_pods(connection)
                connection.call("DELETE", NODES.path(None))
                register_nodes(connection, real.NODES)
        return api.transcript

    def _empty_kept_namespaces(self, server: Server) -> None:
        with contextlib.closing(Connection(server)) as connection:
            while self._kept:
                connection.send("DELETE", self._kept.pop())
            _remove_pods(connection)


def _remove_pods(connection: Connection) -> None:
    """Hurry the pods of terminating namespaces away, which the namespace controller would do only after 5 s."""

    def are_gone() -> bool:
        pods = connection.call("GET", PODS.path(None))["items"]
        for metadata in (pod["metadata"] for pod in pods):
            path = PODS.path(metadata["namespace"], metadata["name"])
            connection.send("PATCH", path, {"metadata": {"finalizers": None}})
            connection.send("DELETE", path, {"gracePeriodSeconds": 0})
        return not pods

    poll(are_gone, "the pods of finished scenarios to go", REAL_PATIENCE)
