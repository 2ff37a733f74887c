"""Clients in Go, Java and Node.js, and Chainsaw. docs/other-languages.md shows the examples."""

import os
import shutil
import subprocess
import sys
from importlib import resources
from pathlib import Path

import pytest

from conformance import tools
from tests.support.pages import DOCS

HERE = Path(__file__).parent
CHAINSAW = "github.com/kyverno/chainsaw@v0.2.15"
# Chainsaw is large, and not on conda-forge. These leave out optimisation, debug data and Google Cloud's gRPC.
QUICK_BUILD = ("-gcflags=all=-N -l -dwarf=false", "-ldflags=-s -w", "-tags=disable_grpc_modules")
GO_TEST = ("go", "test", "-v", "-count=1", "-timeout=3m", "-vet=off")  # another test vets the whole module
NODE = tools.Package("nodejs", "26.10.0", ())  # the client needs 22 or newer
EXAMPLES = ("go/clientgo/example_test.go", "java/Example.java", "node/example.test.js", "chainsaw/chainsaw-test.yaml")
kind = pytest.mark.fakeapi(profile="kind")
pytestmark = pytest.mark.timeout(1200)


def run(folder, *command, **variables):
    variables["GOGC"] = "400"  # with which Go's compiler spends less of its time on garbage
    done = subprocess.run(command, cwd=folder, env=os.environ | variables, stdout=subprocess.PIPE, text=True)
    assert done.returncode == 0, done.stdout
    return done.stdout


def copied(name):
    """Returns a copy of a folder of examples, in which its tools may leave what they download and build."""
    return Path(shutil.copytree(HERE / name, tools.HOME / "interop" / name, dirs_exist_ok=True))


@pytest.fixture
def cluster(fake_cluster):
    fake_cluster.on_exec(lambda request: "hello\n")
    return fake_cluster


@pytest.mark.parametrize("name", EXAMPLES)
def test_the_page_shows_the_example(name):
    assert (HERE / name).read_text() in (DOCS / "other-languages.md").read_text()


def test_go_is_formatted_and_vetted():
    assert run(HERE / "go", "gofmt", "-l", ".") == ""
    run(HERE / "go", "go", "vet", "./...")


@kind
def test_client_go(cluster):
    cluster.clock.advance(30)  # the system pods have started, so two lists of them are equal
    run(HERE / "go", *GO_TEST, "./clientgo")


@pytest.mark.parametrize("flags", [(), ("--controllers",)])
def test_envtest(flags, tmp_path):
    assets = run(tmp_path, sys.executable, "-m", "fakeapi", "envtest", *flags, XDG_CACHE_HOME=str(tmp_path)).strip()
    variables = {"KUBEBUILDER_ASSETS": assets, "HAS_GARBAGE_COLLECTOR": "yes" * len(flags)}
    output = run(HERE / "go", *GO_TEST, "./envtest", **variables)
    assert output.count("--- PASS") == 3 + len(flags)


@kind
def test_chainsaw(cluster):
    if not (program := tools.HOME / CHAINSAW.rpartition("/")[2] / "chainsaw").exists():
        run(HERE, "go", "install", *QUICK_BUILD, CHAINSAW, GOBIN=str(program.parent), CGO_ENABLED="0")
    run(HERE / "chainsaw", program, "lint", "test", "-f", "chainsaw-test.yaml")
    assert "Passed  tests 1" in run(HERE / "chainsaw", program, "test", "--no-color", "--assert-timeout=1m")


@pytest.fixture(scope="module")
def java():
    folder = copied("java")
    run(folder, "mvn", "-q", "-B", "dependency:build-classpath", "-Dmdep.outputFile=classpath")
    classpath = os.pathsep.join([".", (folder / "classpath").read_text()])
    run(
        folder,
        "javac",
        "-Xlint:all,-path,-classfile",
        "-Werror",
        "-proc:none",
        "-cp",
        classpath,
        *folder.glob("*.java"),
    )
    return lambda name: run(folder, "java", "-XX:TieredStopAtLevel=1", "-cp", classpath, name)


@kind
def test_fabric8(cluster, java):
    assert java("Example") == "Running\n"


def test_fabric8_for_openshift(cluster, java):
    assert java("OpenShift").startswith("0 hello\nweb-shop.")


@kind
def test_node(cluster):
    folder = copied("node")
    run(folder, "npm", "install", "--no-audit", "--no-fund", "--no-package-lock")
    scripts = [path.name for path in folder.glob("*.js")]
    report_script = resources.files("fakeapi.cluster.report") / "page.js"
    run(folder, "node_modules/.bin/biome", "lint", "--error-on-warnings", *scripts, str(report_script))
    tools.install(NODE)
    run(folder, NODE.prefix / "bin" / "node", "--test", *scripts)
