"""Pods beside a real kubelet, and the shell beside Debian's busybox."""

import contextlib
import os
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from conformance.node import image, real
from tests.support import shell
from tests.support.scripts import Generator

SCRIPTS = 1000
MOST_BYTES = 2**20


def compare(*names):
    command = [sys.executable, "-m", "conformance.node", *names]
    return subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True, check=False)


@pytest.mark.timeout(900)
def test_the_cases_agree_with_a_real_node():
    """A real kubelet races with its own containers now and then, so up to five cases get two more runs."""
    done = compare()
    for _ in range(2):
        different = done.stdout.rpartition("Different:")[2].split()
        if 0 < len(different) <= 5:
            done = compare(*different)
    assert done.returncode == 0, done.stdout + done.stderr


def on_busybox(script, folder):
    """Returns the status and the output, or None for a script that hits a limit, as `cat f >> f` does."""
    limited = ["prlimit", f"--fsize={MOST_BYTES}", "--cpu=5", "--core=0", image.BUSYBOX, "sh", "-c", script, "sh"]
    work, environment = folder / "work", {"A": "a b", "PATH": "/usr/bin"}
    work.mkdir()
    with (
        open(folder / "output", "w+", encoding="latin-1", newline="") as output,
        subprocess.Popen(
            limited,
            cwd=work,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.DEVNULL,
            umask=0o022,
            start_new_session=True,
        ) as process,
    ):
        try:
            process.wait(60)
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
        output.seek(0)
        is_cut = any(path.stat().st_size >= MOST_BYTES for path in folder.rglob("*"))
        return None if is_cut else (process.returncode, output.read())


@pytest.mark.timeout(600)
def test_generated_scripts_agree_with_busybox():
    real.install_debian_packages("busybox-static")
    undecided, different = 0, []
    for seed in range(SCRIPTS):
        script = Generator(seed).script()
        job, printed = shell.run(script)
        with tempfile.TemporaryDirectory() as folder:
            expected = on_busybox(script, Path(folder)) if job.unknown is None else None
        if expected is None:
            undecided += 1
        elif (job.status, printed) != expected:
            different.append(f"seed {seed}:\n{script}\n  busybox: {expected}\n  fakeapi: {job.status, printed}")
    assert not different, "\n\n".join([f"{len(different)} differ", *sorted(different, key=len)[:6]])
    assert undecided < SCRIPTS / 50
