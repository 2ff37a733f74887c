import os
import re
import shlex
import signal
import socket
from importlib.metadata import version

import pytest

from fakeapi.cli import arguments
from tests.cli.running import FAKEAPI, finished, started


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_serve_stops_on_a_signal_with_a_watch_open(number):
    with started(*FAKEAPI, "serve", "--kubeconfig", "a folder/config") as server:
        word, assignment = shlex.split(server.stdout.readline())
        assert (word, assignment) == ("export", f"KUBECONFIG={os.path.abspath('a folder/config')}")
        with started("env", assignment, "kubectl", "get", "--raw", "/api/v1/namespaces?watch=1") as watch:
            assert "ADDED" in watch.stdout.readline()
            server.send_signal(number)
            assert (*server.communicate(timeout=30), server.returncode) == ("", "", 0)
    assert os.listdir("a folder") == []


def test_run_passes_on_input_output_and_status(tmp_path):
    (tmp_path / "map.yaml").write_text("{apiVersion: v1, kind: ConfigMap, metadata: {name: loaded}}")
    script = "cat; kubectl get cm/loaded -o name; echo $0; exit 7"
    done = finished("run", "--load", "map.yaml", "--", "sh", "-c", script, "--", input="piped\n")
    assert (done.returncode, done.stdout, done.stderr) == (7, "piped\nconfigmap/loaded\n--\n", "")


@pytest.mark.parametrize(("trap", "status"), [("trap 'kubectl get ns default; exit 5' TERM", 5), (":", 143)])
def test_run_passes_on_signals_and_outlives_its_command(trap, status):
    with started(*FAKEAPI, "run", "sh", "-c", f"{trap}; echo ready; while :; do sleep 0.05; done") as run:
        assert run.stdout.readline() == "ready\n"
        run.terminate()
        assert run.wait(30) == status
        assert ("Active" in run.stdout.read()) == (status == 5)


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        ("", 2, "choose a command: "),
        ("serve --nodez 3", 2, "unrecognized arguments: --nodez"),
        ("serve --load ''", 2, "the path is empty"),
        ("serve --advertise fakeapi:6443", 2, "expected https://HOST:PORT"),
        ("run --", 2, "no command to run"),
        ("run -- no-such-program", 127, "no-such-program: command not found"),
        ("run -- ./broken.yaml", 126, "cannot run ./broken.yaml: Permission denied"),
        ("serve --port {busy}", 1, "cannot listen on 127.0.0.1:{busy}: Address already in use"),
        ("serve --load absent.yaml", 1, "absent.yaml: No such file"),
        ("serve --load broken.yaml", 1, "broken.yaml:2: "),
        ("serve --disable-controller nothing", 1, "no controller is named nothing"),
        ("serve --kubeconfig broken.yaml", 1, "is not a kubeconfig that fakeapi wrote"),
        ("up --port {busy}", 1, "cannot listen on 127.0.0.1:{busy}: Address already in use"),
        ("up --state broken.yaml", 1, "broken.yaml is not a state file"),
        ("settle", 1, "KUBECONFIG is not set"),
        ("settle --kubeconfig absent", 1, "absent does not exist"),
        ("reset --kubeconfig broken.yaml", 1, "broken.yaml is not a kubeconfig"),
        ("restore absent.json", 1, "cannot read absent.json: No such file"),
    ],
)
def test_a_mistake_gets_one_line(tmp_path, words, status, message):
    (tmp_path / "broken.yaml").write_text("a: 1\nb: c: d\n")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        busy = listener.getsockname()[1]
        done = finished(*shlex.split(words.format(busy=busy)))
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (status, "", 1), done.stderr
    assert message.format(busy=busy) in done.stderr


def test_flags_become_keywords():
    flags = "--nodes 1 --seed 0 --pace real --frozen --no-openshift --no-controllers --tls-san a --tls-san b"
    assert arguments.parse(["serve", *flags.split()]).keywords == {
        "nodes": 1,
        "seed": 0,
        "pace": "real",
        "frozen": True,
        "openshift": False,
        "controllers": False,
        "tls_san": ["a", "b"],
    }


def test_version():
    assert finished("--version").stdout == f"fakeapi {version('kube-fakeapi')}\n"


def test_verbose_logs_each_request_on_one_line():
    done = finished("run", "-v", "--", "kubectl", "get", "--raw", "/api/v1/namespaces/default")
    assert done.stdout.startswith("{")
    (line,) = [line for line in done.stderr.splitlines() if "default" in line]
    assert re.match(r"\d\d:\d\d:\d\d\.\d{3} .*200", line)
