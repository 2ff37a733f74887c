import re
import subprocess
import sys

import pytest

from tests.support.pages import DOCS

SETTINGS = "{apiVersion: v1, kind: ConfigMap, metadata: {name: %s}}"

LEAKS = """
import os, time
import pytest
from kubernetes import client

POD = "{apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{name: web, image: web}]}}"
left = {}


def test_make_a_mess(fake_cluster):
    fake_cluster.apply(POD)
    fake_cluster.clock.advance(86400)
    fake_cluster.kubectl("config", "set-context", "--current", "--namespace=kube-system")
    fake_cluster.kubectl("get", "pods")
    watch = client.CoreV1Api(client.ApiClient()).list_node(watch=True, _preload_content=False)
    fake_cluster.pod_behavior(outcome="Failed")
    fake_cluster.fault(status=500)
    fake_cluster.on_exec(lambda request: "of the last test")
    fake_cluster.controller("pods", lambda pod, api: api.patch({"metadata": {"labels": {"a": "b"}}}))
    files = [fake_cluster.kubeconfig_for(user="ann"), os.environ["KUBECACHEDIR"]]
    left.update(cluster=fake_cluster, node=fake_cluster.list("nodes")[0], watch=watch, files=files)


def test_none_of_it_is_left(fake_cluster):
    assert fake_cluster.list("nodes")[0]["metadata"]["uid"] == left["node"]["metadata"]["uid"], "it is reused"
    assert fake_cluster.requests == fake_cluster.list("pods") == fake_cluster.list("faults") == []
    assert abs(fake_cluster.clock.now() - time.time()) < 3600
    assert not any(map(os.path.exists, left["files"])) and not os.path.exists(os.environ["KUBECACHEDIR"])
    with pytest.raises(Exception, match="Connection broken|prematurely|EOF"):
        left["watch"].read()
    with pytest.raises(RuntimeError, match="not running"):
        left["cluster"].list("pods")
    fake_cluster.apply(POD)
    assert "labels" not in fake_cluster.get("pod/web")["metadata"]
    fake_cluster.pod_behavior(exec=[{"command": "*", "stdout": "of this test"}])
    assert fake_cluster.kubectl("exec", "web", "--", "ls") == "of this test"
"""

OPTIONS = """
import pytest

pytestmark = pytest.mark.fakeapi(load="module.yaml", nodes=2)


def names(cluster):
    return {each["metadata"]["name"] for each in cluster.list("cm")} & {"ini", "module", "own", "edited"}


@pytest.mark.fakeapi(load=["{apiVersion: v1, kind: ConfigMap, metadata: {name: own}}"], nodes=1)
def test_nearest(fake_cluster):
    assert (names(fake_cluster), len(fake_cluster.list("nodes"))) == ({"ini", "module", "own"}, 1)


def test_module(fake_cluster, async_fake_cluster, pytestconfig):
    assert (names(fake_cluster), len(fake_cluster.list("nodes"))) == ({"ini", "module"}, 2)
    assert fake_cluster.clock.now() == fake_cluster.clock.now() and fake_cluster.url == async_fake_cluster.url
    (pytestconfig.rootpath / "module.yaml").write_text("{apiVersion: v1, kind: ConfigMap, metadata: {name: edited}}")


def test_an_edited_file_is_read_again(fake_cluster):
    assert names(fake_cluster) == {"ini", "edited"}


@pytest.mark.fakeapi(node=1)
def test_slip(fake_cluster): ...


@pytest.mark.fakeapi(load="missing.yaml")
def test_missing(fake_cluster): ...
"""

FAILURES = """
from kubernetes import client


def test_unnoticed(fake_cluster):
    fake_cluster.controller("secrets", lambda obj, api: obj["metadata"]["name"] != "bad" or 1 / 0)
    client.CoreV1Api().create_namespaced_secret("default", {"metadata": {"name": "bad"}})


def test_stuck(fake_cluster):
    fake_cluster.pod_behavior(outcome="ImagePullBackOff")
    fake_cluster.apply("{apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{name: a, image: a}]}}")
    assert False
"""

SHARED = """
import pytest


@pytest.fixture(scope="module")
def installed(fake_cluster):
    fake_cluster.apply("{apiVersion: v1, kind: ConfigMap, metadata: {name: shared}}")


def test_first(installed): ...


def test_second(fake_cluster):
    fake_cluster.get("cm/shared")


@pytest.mark.fakeapi(nodes=1)
def test_marked(fake_cluster): ...
"""

REAL = """
import pytest


@pytest.mark.fakeapi(load="{apiVersion: v1, kind: ConfigMap, metadata: {name: loaded}}")
@pytest.mark.asyncio
async def test_runs(async_fake_cluster):
    assert (await async_fake_cluster.get("cm/loaded"))["metadata"]["namespace"].startswith("fakeapi-")


@pytest.mark.fakeapi(frozen=True)
def test_marker(fake_cluster): ...


def test_call(fake_cluster):
    fake_cluster.clock.advance(1)


@pytest.fixture
def broken(fake_cluster):
    fake_cluster.fault(status=500)


def test_fixture(broken): ...
"""


@pytest.fixture
def run(pytester, monkeypatch):
    """In a process of its own, with no plugin but ours and those that are asked for."""
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    return lambda *arguments: pytester.runpytest_subprocess("-p", "fakeapi.pytest_plugin", *arguments)


def test_the_examples_of_the_page_pass_under_xdist(pytester, run):
    for name, text in re.findall(r'(?ms)^```\w+ title="(.+?)"\n(.*?)^```$', (DOCS / "pytest.md").read_text()):
        (pytester.path / name).parent.mkdir(exist_ok=True)
        (pytester.path / name).write_text(text)
    run("-p", "pytest_asyncio.plugin", "-p", "xdist.plugin", "-n2").assert_outcomes(passed=8)


def test_nothing_of_a_test_reaches_the_next(pytester, run):
    pytester.makepyfile(LEAKS)
    run().assert_outcomes(passed=2)


def test_markers_and_ini_options(pytester, run, monkeypatch):
    pytester.makeini("[pytest]\nfakeapi_load = ini.yaml\nfakeapi_nodes = 5\nfakeapi_frozen = true")
    pytester.makefile(".yaml", ini=SETTINGS % "ini", module=SETTINGS % "module")
    monkeypatch.chdir(folder := pytester.mkdir("elsewhere"))
    (folder / "test_options.py").write_text(OPTIONS)
    result = run("--strict-markers")
    result.assert_outcomes(passed=3, errors=2)
    result.stdout.fnmatch_lines(
        ["*has no option 'node'; there are: profile, nodes,*", f"*{pytester.path}/missing.yaml: No such*"]
    )


@pytest.mark.parametrize("option", ["fakeapi_nodes=many", "fakeapi_scope=all"])
def test_a_bad_ini_option_is_named(pytester, run, option):
    with pytest.raises(pytest.UsageError, match=option.partition("=")[0]):
        pytester.parseconfigure("-p", "fakeapi.pytest_plugin", "-o", option)


def test_numbers_are_read_where_pytest_has_no_ini_type_for_them(pytester, monkeypatch):
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    pytester.makepyfile(
        older="import pytest; pytest.version_tuple = (8, 3, 5)",
        test_nodes="""
        def test_nodes(fake_cluster, pytestconfig):
            assert (pytestconfig.getini("fakeapi_nodes"), len(fake_cluster.list("nodes"))) == ("2", 2)
        """,
    )
    result = pytester.runpytest_subprocess("-p", "older", "-p", "fakeapi.pytest_plugin", "-o", "fakeapi_nodes=2")
    result.assert_outcomes(passed=1)


def test_failures_are_reported(pytester, run):
    pytester.makepyfile(FAILURES)
    result = run()
    result.assert_outcomes(passed=1, errors=1, failed=1)
    result.stdout.fnmatch_lines(["*teardown of test_unnoticed*", "*ZeroDivisionError*", "*- fakeapi -*", "*web*"])


def test_a_wider_scope(pytester, run):
    pytester.makepyfile(SHARED)
    result = run("-o", "fakeapi_scope=module")
    result.assert_outcomes(passed=2, failed=1)
    result.stdout.fnmatch_lines(["*marker must apply to the whole module"])


def test_on_a_real_cluster_what_needs_the_simulator_is_skipped(pytester, run, fake_cluster):
    """The outer cluster plays the real one."""
    pytester.makepyfile(REAL)
    result = run("-p", "pytest_asyncio.plugin", f"--fakeapi-kubeconfig={fake_cluster.kubeconfig}")
    result.assert_outcomes(passed=1, skipped=3)


def test_pytest_imports_the_product_from_its_bytecode(pytester):
    pytester.makeconftest("import fakeapi.meta.clock")
    pytester.makepyfile(
        """
        import fakeapi.meta.clock

        def test_loader():
            assert type(fakeapi.meta.clock.__loader__).__name__ == "SourceFileLoader"
        """
    )
    pytester.runpytest_subprocess("-p", "no:hypothesispytest").assert_outcomes(passed=1)


def test_the_plugin_loads_nothing_else():
    script = "import sys, fakeapi.pytest_plugin; print(*sorted(name for name in sys.modules if 'fakeapi.' in name))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "fakeapi.pytest_plugin\n"
