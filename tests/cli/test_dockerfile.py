"""The Dockerfile's steps, read from it and run without a container: in a folder, on loopback and on a free port."""

import json
import os
import re
import shutil
import site
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from tests.cli.running import kubectl, started

ROOT = Path(__file__).parents[2]


def instructions(root, port):
    text = (ROOT / "Dockerfile").read_text().replace("6443", str(port)).replace("0.0.0.0", "127.0.0.1")
    text = re.sub(r"/(opt|var/lib)/fakeapi", rf"{root}\g<0>", text)
    found = {}
    for name, rest in re.findall(r"^([A-Z]+) (.*)$", text, re.MULTILINE):
        found.setdefault(name, []).append(rest)
    return found


def install(steps, source, monkeypatch):
    """Offline: the dependencies are those of the tests, found through PYTHONPATH."""
    sent = re.findall(r"^!(.*)$", (ROOT / ".dockerignore").read_text(), re.MULTILINE)
    source.mkdir()
    for *names, target in (step.split() for step in steps["COPY"] if not step.startswith("--from")):
        for name in names:
            assert name in sent
            if (ROOT / name).is_dir():
                shutil.copytree(ROOT / name, source / target, ignore=shutil.ignore_patterns("__pycache__"))
            else:
                shutil.copy(ROOT / name, source / target)
    offline = {"PIP_NO_INDEX": "1", "PIP_NO_DEPS": "1", "PIP_IGNORE_INSTALLED": "1", "PIP_NO_BUILD_ISOLATION": "0"}
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join(site.getsitepackages()))
    subprocess.run(
        steps["RUN"][0], shell=True, check=True, cwd=source, env=os.environ | offline | {"HOME": str(source)}
    )


@pytest.fixture
def port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def test_it_installs_serves_and_reports_its_health(tmp_path, port, monkeypatch):
    steps = instructions(tmp_path, port)
    install(steps, tmp_path / "source", monkeypatch)
    for name, value in (step.split("=") for step in steps["ENV"]):
        monkeypatch.setenv(name, os.path.expandvars(value))
    where = subprocess.check_output(["python", "-c", "import fakeapi; print(fakeapi.__file__)"], text=True)
    assert where.startswith(f"{tmp_path}/opt/fakeapi/")

    def is_healthy():
        check = json.loads(steps["HEALTHCHECK"][0].partition(" CMD ")[2])
        return subprocess.run(check, capture_output=True).returncode == 0

    assert not is_healthy()
    kubeconfig, sibling = Path(os.environ["KUBECONFIG"]), f"https://fakeapi.invalid:{port}"
    with started(*json.loads(steps["ENTRYPOINT"][0]), "--advertise", sibling) as server:
        assert server.stdout.readline() == f"export KUBECONFIG={kubeconfig}\n"
        assert is_healthy()
        assert kubectl(kubeconfig, "config", "view", "-o", "jsonpath={..server}") == sibling
        for name in ("fakeapi.invalid", "127.0.0.1"):  # the certificate suits both a sibling and the host
            flags = [f"--server=https://127.0.0.1:{port}", f"--tls-server-name={name}"]
            assert kubectl(kubeconfig, *flags, "get", "--raw", "/readyz") == "ok"
        content = kubeconfig.read_bytes()
        server.terminate()
        assert (server.wait(30), kubeconfig.exists()) == (0, False)
    kubeconfig.write_bytes(content)
    assert not is_healthy()
