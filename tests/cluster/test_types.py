"""A type checker and `help()` understand the public API."""

import inspect
import re
import subprocess
import sys

import fakeapi
from fakeapi.cluster.options import Keywords
from tests.support.pages import DOCS

CALLERS = """
from fakeapi import AsyncCluster, Cluster, Fault

def guarded(cluster: Cluster) -> str:
    found = cluster.condition("deploy/web", "Available")
    if found is None:
        return "missing"
    return str(found["reason"])

async def indexed(cluster: AsyncCluster) -> None:
    assert (await cluster.condition("deploy/web", "Available"))["status"] == "True"

def broken(cluster: Cluster) -> Fault:
    return cluster.fault(status=500)
"""
MISTAKES = """
from fakeapi import Cluster, Clustre
Cluster(nodez=1)
"""


def test_mypy_takes_the_readme_and_refuses_mistakes(tmp_path):
    first_test = re.search(r'(?s)```python title="test_shop.py"\n(.*?)```', (DOCS.parent / "README.md").read_text())[1]
    files = {"test_shop.py": first_test, "callers.py": CALLERS, "mistakes.py": MISTAKES}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    flags = ["--strict", "--warn-unreachable", "--follow-imports=silent", f"--cache-dir={tmp_path / 'cache'}"]
    command = [sys.executable, "-m", "mypy", *flags, *(tmp_path / name for name in files)]

    printed = subprocess.run(command, cwd=DOCS.parent, capture_output=True, text=True, check=False).stdout

    assert re.findall(r"(\w+\.py:\d+): error", printed) == ["mistakes.py:2", "mistakes.py:3"], printed


def test_the_keywords_show_in_the_signature():
    for kind in fakeapi.Cluster, fakeapi.AsyncCluster:
        parameters = inspect.signature(kind).parameters
        assert list(parameters) == list(Keywords.__annotations__)
        assert parameters["nodes"].default == 3


def test_what_is_returned_is_exported(fake_cluster):
    returned = [fake_cluster.clock, fake_cluster.requests, fake_cluster.snapshot(), fake_cluster.on_exec(print)]
    returned += [fake_cluster.pod_behavior(), fake_cluster.fault(status=500), fake_cluster.controller("limits", print)]
    for kind in map(type, returned):
        assert getattr(fakeapi, kind.__name__) is kind
