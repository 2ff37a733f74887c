"""`explore`, on operators that are small enough for every run. tests/interop/test_explore.py has real frameworks."""

import signal
import subprocess
from xml.etree import ElementTree

from conformance.client import poll
from tests.cli.running import FAKEAPI
from tests.support.pages import run_page

OPERATORS = """
import contextlib, itertools, secrets
import pytest
from conformance.client import Connection, Server

MAPS = "/api/v1/namespaces/default/configmaps"
runs = itertools.count()

def operator(step):
    def run(kubeconfig, stop):
        with contextlib.closing(Connection(Server.from_kubeconfig(kubeconfig))) as api:
            while not stop.wait(0.02):
                if api.call("GET", "/api/v1/namespaces/default/secrets")["items"]:
                    step(api, len(api.call("GET", MAPS)["items"]) - 1)
    return run

def sound(api, made):
    if not made:  # what is made up anew in each run is no finding
        pod = {"metadata": {"name": "worker"}, "spec": {"containers": [{"name": "a", "image": "a"}]}}
        with contextlib.suppress(OSError):
            if api.send("POST", "/api/v1/namespaces/default/pods", pod).code in (201, 409):
                data = {"a": secrets.token_hex(), f"by-{secrets.token_hex()}": "b"}
                api.call("POST", MAPS, {"metadata": {"name": f"key-{secrets.token_hex()}"}, "data": data})

def doubles(api, made):
    while not made:
        with contextlib.suppress(OSError):
            made = api.send("POST", MAPS, {"metadata": {"generateName": "key-"}}).ok

def play(cluster):
    cluster.apply({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "go"}})

def explored(step):
    return pytest.mark.fakeapi_explore(operator=operator(step), rest=0.5, patience=1, runs=2)

@explored(sound)
@pytest.mark.fakeapi(profile="kind")
def test_sound(fake_cluster):
    play(fake_cluster)

@explored(doubles)
def test_doubles(fake_cluster):
    play(fake_cluster)

@explored(sound)
def test_varies(fake_cluster):
    play(fake_cluster)
    if next(runs):
        fake_cluster.apply({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "extra"}})

@explored(sound)
def test_fails(fake_cluster):
    assert fake_cluster.list("pods")
"""


def test_the_docs(fake_cluster, tmp_path):
    run_page("explore.md", fake_cluster, tmp_path)


def test_the_marker_blames_only_what_is_wrong(pytester):
    pytester.makepyfile(test_operators=OPERATORS)

    result = pytester.runpytest("-p", "no:asyncio")

    result.assert_outcomes(passed=1, failed=3)
    result.stdout.fnmatch_lines(
        [
            "*The operator's create of configmaps key-* was carried out, but the reply was lost.",
            "*configmaps default/key-[*]: 2 at the end, but 1 in a good run",
            "*Replay: pytest test_operators.py::test_doubles --fakeapi-replay=lose-reply:operator:create:configmaps:1",
            "The test varies without any disturbance*",
            "*namespaces extra: 1 at the end*",
            "The test fails without any disturbance.",
        ]
    )


def explore(*arguments, **keywords):
    return subprocess.Popen([*FAKEAPI, "explore", *arguments], stdout=subprocess.PIPE, text=True, **keywords)


def test_an_operator_that_cannot_start_is_reported_in_junit_too(tmp_path):
    process = explore(
        "--operator", "echo no such flag; exit 2", "--jobs=1", "--junit", tmp_path / "j.xml", "--", "true"
    )

    assert "keeps exiting" in process.communicate()[0] and process.returncode == 1
    suite = ElementTree.parse(tmp_path / "j.xml").getroot()
    assert (suite.get("errors"), "no such flag" in suite.findtext("testcase/error")) == ("1", True)


def test_ctrl_c_leaves_no_process(tmp_path):
    def pids():
        return (tmp_path / "pids").read_text().split() if (tmp_path / "pids").exists() else []

    def is_gone(pid):
        state = subprocess.run(["ps", "-o", "stat=", "-p", pid], capture_output=True, text=True, check=False).stdout
        return not state.strip() or state.startswith("Z")

    lasting = "sleep 600 & echo $! >> pids; wait"
    process = explore(
        "--operator", f"kubectl get pods; {lasting}", "--jobs=2", "--rest=0.1", "sh", "-c", lasting, cwd=tmp_path
    )
    poll(lambda: len(pids()) == 4, "two operators and two tests", 120)

    process.send_signal(signal.SIGINT)

    process.communicate()
    assert process.returncode == 130
    poll(lambda: all(map(is_gone, pids())), "the processes to end", 30)
