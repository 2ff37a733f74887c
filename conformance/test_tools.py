"""A missing program is never passed over in silence."""

import subprocess

import pytest

from conformance import tools


@pytest.fixture
def no_build(monkeypatch):
    monkeypatch.setattr(tools, "_provide", lambda name: f"no {name} for this platform")


def test_a_missing_program_skips_the_test(no_build, monkeypatch):
    monkeypatch.delenv("CI", raising=False)
    with pytest.raises(pytest.skip.Exception, match="NOT TESTED: no oc"):
        tools.require("oc")


def test_a_missing_program_fails_in_ci(no_build, monkeypatch):
    monkeypatch.setenv("CI", "true")
    with pytest.raises(BaseException, match="no oc") as raised:  # a skip is no Exception, and must not get past
        tools.require("oc")
    assert raised.type is tools.Unavailable


@pytest.mark.parametrize(
    ("name", "version"),
    [("kubectl", "v1.34.3"), ("kubectl-1.17", "v1.17.5"), ("helm", "v4.2"), ("helm-4", "v4.2"), ("helm-3", "v3.19")],
)
def test_two_versions_of_one_program_coexist(name, version, tmp_path):
    command = [tools.require(name), "version", "--short" if name.startswith("helm") else "--client"]
    assert version in subprocess.check_output(command, text=True, env={"HOME": str(tmp_path)})
