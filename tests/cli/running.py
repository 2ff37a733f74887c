"""Runs the `fakeapi` command in a process of its own."""

import contextlib
import subprocess
import sys

FAKEAPI = [sys.executable, "-m", "fakeapi"]


def finished(*words, **keywords):
    return subprocess.run([*FAKEAPI, *words], capture_output=True, text=True, timeout=60, **keywords)


@contextlib.contextmanager
def started(*command):
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.kill()


def kubectl(kubeconfig, *words):
    command = ["kubectl", "--kubeconfig", kubeconfig, "--cache-dir", "cache", *words]
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
