"""Logging in with a client certificate."""

import pytest

from fakeapi import Cluster, CommandFailed
from fakeapi.meta import realtime

WHO = ("auth", "whoami", "-o=jsonpath={.status.userInfo.username} {.status.userInfo.groups}")


def test_kubeconfig_for_hands_out_a_certificate_that_expires_in_real_time(fake_cluster, monkeypatch):
    ada = fake_cluster.kubeconfig_for(user="ada", groups=["cellar"], certificate=True)
    assert "token" not in ada.read_text()
    assert fake_cluster.kubectl("--kubeconfig", ada, *WHO) == 'ada ["cellar","system:authenticated"]'

    with monkeypatch.context() as patch:
        patch.setattr(realtime, "wall", lambda: 1e9)
        stale = fake_cluster.kubeconfig_for(user="ada", certificate=True)
    with pytest.raises(CommandFailed, match="Unauthorized"):
        fake_cluster.kubectl("--kubeconfig", stale, "get", "--raw", "/version")


def test_a_certificate_outlives_a_restart(tmp_path):
    with Cluster(state=tmp_path / "state") as cluster:
        (tmp_path / "ada").write_text(cluster.kubeconfig_for(user="ada", certificate=True).read_text())
    with Cluster(state=tmp_path / "state") as cluster:
        assert cluster.kubectl("--kubeconfig", tmp_path / "ada", *WHO).startswith("ada ")
