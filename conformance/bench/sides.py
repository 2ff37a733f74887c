"""The two servers that are timed. Each starts as a new process and is ready when it can run a pod."""

import contextlib
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from conformance import real
from conformance.bench import processes
from conformance.client import Connection, Server, poll

PATIENCE = 180  # seconds, for any one reply or rollout
LONG_PATIENCE = 3600


@dataclass(frozen=True)
class Side:
    server: Server
    api: Connection
    pids: Callable[[], list[int]]

    def memory(self) -> int:
        return sum(map(processes.resident, self.pids()))

    def cpu_seconds(self) -> float:
        return sum(map(processes.cpu_seconds, self.pids()))

    def serving_seconds(self) -> float:
        """The CPU time of the programs that answer a request, which leaves out the real controllers and scheduler."""
        pids = [pid for pid in self.pids() if not processes.name(pid).startswith(("kube-controller", "kube-scheduler"))]
        return sum(map(processes.cpu_seconds, pids))

    def connect(self, patience: int = PATIENCE) -> contextlib.closing[Connection]:
        return _connect(self.server, patience)


Start = Callable[[int], contextlib.AbstractContextManager[Side]]  # takes the number of nodes


@contextlib.contextmanager
def fake(nodes: int = real.NODES) -> Iterator[Side]:
    with tempfile.TemporaryDirectory(prefix="bench-") as home:
        kubeconfig = Path(home, "kubeconfig")
        program = Path(sys.executable).with_name("fakeapi")
        command = [str(program), "serve", "--kubeconfig", str(kubeconfig), "--nodes", str(nodes)]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
            assert process.stdout
            try:
                if not any("KUBECONFIG=" in line for line in process.stdout):
                    raise RuntimeError(f"fakeapi serve exited with status {process.wait()}")
                server = Server.from_kubeconfig(kubeconfig)
                with _connect(server) as api:
                    path = "/api/v1/namespaces/default/serviceaccounts/default"  # what the real side waits for
                    poll(lambda: api.answers(path), path, timeout=30, longest_pause=0.02)
                    yield Side(server, api, lambda: [process.pid])
            finally:
                process.terminate()


@contextlib.contextmanager
def control_plane(nodes: int = real.NODES) -> Iterator[Side]:
    with real.control_plane(nodes) as server, _connect(server) as api:
        yield Side(server, api, _real_programs)


def _real_programs() -> list[int]:
    """The children of the supervisor, which is itself no part of a control plane."""
    pids = [pid for child in processes.children(os.getpid()) for pid in processes.children(child)]
    if len(pids) != len(real.PROGRAMS):
        raise RuntimeError(f"found {len(pids)} processes for {', '.join(real.PROGRAMS)}")
    return pids


def _connect(server: Server, patience: int = PATIENCE) -> contextlib.closing[Connection]:
    return contextlib.closing(Connection(server, timeout=patience))


SIDES: dict[str, Start] = {"fakeapi": fake, "real": control_plane}
