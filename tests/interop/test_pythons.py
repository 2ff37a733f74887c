"""The quick tests on the newest Python, and on the oldest with the oldest release of each dependency."""

import os
import re
import shutil
import subprocess
import tomllib
from pathlib import Path

import pytest

from conformance import tools
from tests.support.pages import DOCS

ROOT = DOCS.parent
NEWEST = tools.Package("python", "3.14.0", ("python3.14",))
OLDEST = tools.Package("python", "3.11.14", ("python3.11",))
QUICK = (
    *("tests/auth/test_certificates.py", "tests/cli/test_envtest.py", "tests/cluster/test_async_cluster.py"),
    *("tests/cluster/test_assumptions.py", "tests/cluster/test_kind_profile.py", "tests/controllers/batch"),
    *("tests/promises/test_state_files.py", "tests/schema/test_yaml.py", "tests/server/test_aggregation.py"),
    *("tests/server/test_watch.py", "tests/cli/test_gc_tuning.py"),
)
TOOLS = ("pytest", "pytest-asyncio", "pytest-timeout", "hypothesis", "kubernetes", "pytest-kind==22.11.1")
pytestmark = pytest.mark.timeout(900)


@pytest.fixture(scope="module", params=[NEWEST, OLDEST], ids=lambda package: package.version)
def run_pytest(request):
    """Installs fakeapi for that Python, and returns a function that runs pytest there."""
    tools.install(python := request.param)
    needs = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    oldest = [*(need.replace(">=", "==") for need in needs), "kubernetes==31.0.0"]  # a newer one needs a newer PyYAML
    pins = oldest if python is OLDEST else ["-c", ROOT / "constraints.txt"]
    folder = tools.HOME / "interop" / python.prefix.name
    subprocess.run([tools.BIN / python.programs[0], "-m", "venv", folder], check=True)
    module = [folder / "bin" / "python", "-m"]
    subprocess.run([*module, "pip", "install", "-q", "--no-compile", "-e", f"{ROOT}[cel]", *pins, *TOOLS], check=True)

    def run(cwd, *arguments):
        variables = {name: value for name, value in os.environ.items() if not name.startswith("PYTEST_")}
        variables.pop("PYTHONDONTWRITEBYTECODE", None)  # or each child process would compile all that it imports
        command = [*module, "pytest", "-q", "--tb=short", "-p", "no:cacheprovider", *arguments]
        subprocess.run(command, cwd=cwd, env=variables, check=True)

    return run


def test_the_quick_tests(run_pytest):
    run_pytest(ROOT, *QUICK)


def test_the_lines_for_pytest_kind(run_pytest, tmp_path):
    page = (DOCS / "coming-from-kind.md").read_text()
    (tmp_path / "fake_kind.py").write_text(re.search(r'title="fake_kind.py"\n(.*?)```', page, re.DOTALL)[1])
    shutil.copy(Path(__file__).with_name("python") / "kind_suite.py", tmp_path)
    run_pytest(tmp_path, "-p", "fake_kind", "kind_suite.py")
