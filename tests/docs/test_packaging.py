"""The package as a user gets it: built from git, installed from the wheel, and used in a project of their own."""

import os
import shutil
import site
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
PACKAGES = {"fakeapi": "fakeapi", "controllers": "fakeapi_controllers"}
USER_TEST = """
import sys

import controllers


def test_rollout(fake_cluster):
    fake_cluster.kubectl("create", "deployment", "web", "--image=web", "--replicas=2")
    assert fake_cluster.get("deploy/web")["status"]["availableReplicas"] == 2
    assert controllers.OWNER == "the user"
    for name in ("fakeapi", "fakeapi_controllers"):
        assert "installed" in sys.modules[name].__file__
"""


def run(*command, **keywords):
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, **keywords)
    assert done.returncode == 0, done.stdout
    return done.stdout


def files_in(folder):
    return {path.relative_to(folder) for path in folder.rglob("*.*") if "__pycache__" not in path.parts}


def committed_copy(repository):
    for package in PACKAGES:
        shutil.copytree(ROOT / package, repository / package, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(ROOT / name, repository)
    git = ["git", "-C", repository, "-c", "user.name=test", "-c", "user.email=test@fakeapi.test"]
    for words in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "A copy"]):
        run(*git, *words)


def test_it_works_outside_the_checkout(tmp_path, monkeypatch):
    repository, installed, project = tmp_path / "repository", tmp_path / "installed", tmp_path / "project"
    for name in [name for name in os.environ if name.startswith("GIT_")]:  # set when a git hook runs the tests
        monkeypatch.delenv(name)
    committed_copy(repository)
    pip, offline = [sys.executable, "-m", "pip"], ["--no-deps", "--no-index", "--disable-pip-version-check"]
    run(*pip, "wheel", *offline, "--no-build-isolation", "--no-cache-dir", "-w", tmp_path, f"git+{repository.as_uri()}")
    run(*pip, "install", *offline, "--no-compile", "--target", installed, *tmp_path.glob("*.whl"))

    assert {path.name for path in installed.iterdir() if path.suffix != ".dist-info"} == {"bin", *PACKAGES.values()}
    for package, name in PACKAGES.items():
        assert files_in(installed / name) == files_in(repository / package)

    (project / "controllers").mkdir(parents=True)
    (project / "controllers" / "__init__.py").write_text("OWNER = 'the user'")
    (project / "test_project.py").write_text(USER_TEST)
    # With -S the editable install of the checkout stays out of sight, and only the dependencies are found.
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join([str(installed), *site.getsitepackages()]))
    assert "1 passed" in run(sys.executable, "-S", "-m", "pytest", "-p", "no:hypothesispytest", cwd=project)
    command = [sys.executable, "-S", installed / "bin" / "fakeapi", "run", "kubectl", "get", "ns/default", "-o", "name"]
    assert run(*command, cwd=project) == "namespace/default\n"
