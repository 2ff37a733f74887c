"""The two servers that are timed. Each starts as a new process and is ready when it can run a pod."""

import contextlib
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from conformance import real
from conformance.client import Connection, Server, poll

Start = Callable[[int], contextlib.AbstractContextManager[Server]]  # takes the number of nodes


@contextlib.contextmanager
def serve(nodes: int) -> Iterator[Server]:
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
                with contextlib.closing(Connection(server)) as connection:
                    path = "/api/v1/namespaces/default/serviceaccounts/default"  # what the real side waits for
                    poll(lambda: connection.answers(path), path, timeout=30, longest_pause=0.02)
                yield server
            finally:
                process.terminate()


SIDES: dict[str, Start] = {"fakeapi": serve, "real": real.control_plane}
