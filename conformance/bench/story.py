"""From nothing through a rollout, an update and an undo by kubectl. Run as a program, this is the real node's side."""

import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from time import perf_counter

from conformance import tools
from conformance.bench import report
from conformance.bench.sizes import Sizes

SCRIPT = """set -e
kubectl create deployment web --image=busybox:1 --replicas=5 -- sleep 3600
kubectl rollout status deployment/web --timeout=2m
kubectl set image deployment/web busybox=busybox:2
kubectl rollout status deployment/web --timeout=2m
kubectl rollout undo deployment/web
kubectl rollout status deployment/web --timeout=2m
"""
_FAKE = [str(Path(sys.executable).with_name("fakeapi")), "run", "--", "sh", "-c", SCRIPT]
_REAL = [sys.executable, "-m", __name__]


def story(sizes: Sizes) -> None:
    """The first round is not counted, since it may install the node."""
    rounds = [(_timed(_FAKE), _timed(_REAL)) for _ in range(1 + sizes.rounds)][1:]
    fake, real = map(statistics.median, zip(*rounds, strict=True))
    report.table("Beside a real node", "Work", "fakeapi", "real", "real / fakeapi", "Target", "Verdict", "Aim")
    title = "From nothing through a 5-pod rollout, update and undo"
    report.row(title, *map(report.duration, (fake, real)), *report.at_least(real / fake, 12, report.times), "20x")


def _timed(command: list[str]) -> float:
    variables = os.environ | {"PATH": f"{tools.require('kubectl').parent}{os.pathsep}{os.environ['PATH']}"}
    began = perf_counter()
    subprocess.run(command, cwd=tools.HOME.parent, env=variables, stdout=subprocess.DEVNULL, check=True)
    return perf_counter() - began


def _on_a_real_node() -> None:
    from conformance.node import real

    with real.cluster() as server, tempfile.TemporaryDirectory(prefix="bench-") as home:
        server.write_kubeconfig(kubeconfig := Path(home, "kubeconfig"))
        variables = {"KUBECONFIG": str(kubeconfig), "KUBECACHEDIR": home}
        subprocess.run(["sh", "-c", SCRIPT], env=os.environ | variables, check=True)


if __name__ == "__main__":
    _on_a_real_node()
