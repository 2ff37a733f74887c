"""Whoever applies or loads an object that has no effect here is told so."""

import json
import subprocess

import pytest

from fakeapi import Cluster, NotSimulatedWarning
from tests.cli.running import FAKEAPI
from tests.openshift.configs import config

CIDR = {
    "apiVersion": "networking.k8s.io/v1",
    "kind": "ServiceCIDR",
    "metadata": {"name": "more"},
    "spec": {"cidrs": ["10.200.0.0/24"]},
}


def test_apply_warns_at_the_line_that_called_it(fake_cluster):
    with pytest.warns(NotSimulatedWarning, match="fakeapi stores ServiceCIDRs") as caught:
        fake_cluster.apply([CIDR, config()])  # the real server's warning about a DeploymentConfig is not among them

    assert [warning.filename for warning in caught] == [__file__]


def test_load_warns_and_names_the_file(tmp_path):
    (path := tmp_path / "cidr.json").write_text(json.dumps(CIDR))

    with pytest.warns(NotSimulatedWarning, match=r"cidr.json:1: fakeapi stores"), Cluster(load=path):
        pass
    done = subprocess.run([*FAKEAPI, "run", "--load", path, "true"], capture_output=True, text=True, check=True)

    assert done.stderr.startswith(f"Warning: {path}:1: fakeapi stores ServiceCIDRs")
