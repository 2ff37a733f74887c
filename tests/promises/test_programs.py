"""A program that was written against a release keeps working."""

import subprocess
import sys
from pathlib import Path

from tests.promises import surface

RELEASED = Path(__file__).with_name("released.txt")

# The controller that the first release's docs showed. Never adapt it.
CONTROLLER = """
from fakeapi.meta import times
from fakeapi.meta.objects import Key, Obj, labels_of
from fakeapi.resources.core.configmap import CONFIG_MAPS
from fakeapi.runtime.controller import Controller


def expiry_of(config_map: Obj) -> float | None:
    if "example.com/scratch" not in labels_of(config_map):
        return None
    return times.parse(config_map["metadata"]["creationTimestamp"]) + 3600


class ScratchController(Controller):
    name = "scratch"
    resource = CONFIG_MAPS

    async def reconcile(self, key: Key) -> None:
        if (config_map := self.api.find(CONFIG_MAPS, key)) is None or (expiry := expiry_of(config_map)) is None:
            return
        if expiry > self.clock.now():
            self.enqueue_at(key, expiry)
        else:
            await self.api.delete(CONFIG_MAPS, config_map)
"""
USE = """
from fakeapi import Cluster

metadata = {"name": "draft", "labels": {"example.com/scratch": "yes"}}
for disabled in [], ["scratch"]:
    with Cluster(disable_controller=disabled) as cluster:
        cluster.apply({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata})
        cluster.clock.advance(3600)
        print(len(cluster.list("configmaps", labels="example.com/scratch")))
"""


def test_all_that_was_released_is_still_there():
    assert set(RELEASED.read_text().splitlines()) - surface.facts() == set()


def test_a_controller_of_another_distribution_runs(tmp_path):
    (tmp_path / "scratch.py").write_text(CONTROLLER)
    (info := tmp_path / "scratch-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: scratch\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[fakeapi.controllers]\nscratch = scratch:ScratchController\n")

    assert subprocess.check_output([sys.executable, "-c", USE], cwd=tmp_path, text=True).split() == ["0", "1"]
