"""A real Kubernetes control plane on loopback: etcd, API server, controller manager, scheduler, stand-in kubelet."""

import contextlib
import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from conformance import tools
from conformance.client import Server

PROGRAMS = ("etcd", "kube-apiserver", "kube-controller-manager", "kube-scheduler")
NODES = 3


@contextlib.contextmanager
def control_plane(nodes: int = NODES) -> Iterator[Server]:
    """Start a fresh control plane.

    A supervisor process owns its programs and ends them when its standard input closes, which also happens when this
    process is killed. So nothing outlives the caller.
    """
    for program in PROGRAMS:
        tools.require(program)
    command = [sys.executable, "-m", "conformance.real", f"--nodes={nodes}", "--until-eof"]
    with tempfile.TemporaryDirectory(prefix="control-plane-") as home:
        kubeconfig = Path(home, "kubeconfig")
        supervisor = subprocess.Popen(
            [*command, f"--kubeconfig={kubeconfig}"],
            cwd=tools.HOME.parent,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            start_new_session=True,
        )
        assert supervisor.stdin and supervisor.stdout
        try:
            if not supervisor.stdout.readline():
                raise RuntimeError("the real control plane did not start; its standard error says why")
            yield Server.from_kubeconfig(kubeconfig)
        finally:
            supervisor.stdin.close()
            with contextlib.suppress(subprocess.TimeoutExpired):
                supervisor.wait(10)
            if supervisor.returncode != 0:  # it hangs or was killed, and may have left its programs running
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(supervisor.pid, signal.SIGKILL)
            supervisor.wait()
            supervisor.stdout.close()


def running_control_plane() -> Server | None:
    """The control plane that CONFORMANCE_KUBECONFIG offers for reuse."""
    path = os.environ.get("CONFORMANCE_KUBECONFIG")
    return Server.from_kubeconfig(Path(path)) if path else None
