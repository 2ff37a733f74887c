"""The quick tests on the newest Python, and on the oldest with the oldest release of each dependency."""

import os
import subprocess
import tomllib

import pytest

from conformance import tools

ROOT = tools.HOME.parent
NEWEST = tools.Package("python", "3.14.0", ("python3.14",))
OLDEST = tools.Package("python", "3.11.14", ("python3.11",))
QUICK = (
    *("tests/auth/test_certificates.py", "tests/cli/test_envtest.py", "tests/cluster/test_async_cluster.py"),
    *("tests/cluster/test_assumptions.py", "tests/cluster/test_kind_profile.py", "tests/controllers/batch"),
    *("tests/promises/test_state_files.py", "tests/schema/test_yaml.py", "tests/server/test_aggregation.py"),
    *("tests/server/test_watch.py", "tests/cli/test_gc_tuning.py"),
)
TOOLS = ("pytest", "pytest-asyncio", "pytest-timeout", "hypothesis", "kubernetes")


@pytest.mark.timeout(900)
@pytest.mark.parametrize("python", [NEWEST, OLDEST], ids=lambda package: package.version)
def test_the_quick_tests(python):
    tools.install(python)
    needs = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    pins = [need.replace(">=", "==") for need in needs] if python is OLDEST else []
    folder = tools.HOME / "interop" / python.prefix.name
    subprocess.run([tools.BIN / python.programs[0], "-m", "venv", folder], check=True)
    run = [folder / "bin" / "python", "-m"]
    subprocess.run([*run, "pip", "install", "--quiet", "--no-compile", "-e", ROOT, *pins, *TOOLS], check=True)
    variables = {name: value for name, value in os.environ.items() if not name.startswith("PYTEST_")}
    subprocess.run(
        [*run, "pytest", "-q", "--tb=short", "-p", "no:cacheprovider", *QUICK], cwd=ROOT, env=variables, check=True
    )
