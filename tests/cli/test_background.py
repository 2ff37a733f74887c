import json
import os
import shlex
import shutil
import signal
import socket
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from fakeapi.cli.connection import connect
from fakeapi.cli.rundir import Record
from tests.cli.running import finished, kubectl, started


def up(*flags):
    done = finished("up", "--no-openshift", *flags)
    assert done.returncode == 0, done.stderr
    word, assignment = shlex.split(done.stdout)
    assert word == "export"
    return Path(assignment.removeprefix("KUBECONFIG=")), done.stderr


def outcome(*words):
    done = finished(*words)
    assert done.stdout == ""
    return done.returncode, done.stderr


def kill(scratch):
    (record,) = map(Record, scratch.iterdir())
    os.kill(record.notes()["pid"], signal.SIGKILL)
    record.open()
    assert record.lock(30)
    record.close()
    return record


def test_down_saves_the_state_and_the_next_up_resumes(tmp_path, monkeypatch):
    monkeypatch.setenv("GITHUB_ENV", "variables")
    kubeconfig, said = up("--state", "state.json")
    assert (said, (tmp_path / "variables").read_text()) == ("", f"KUBECONFIG={kubeconfig}\n")
    kubectl(kubeconfig, "create", "configmap", "kept")
    status, said = outcome("up")
    assert (status, said.count("\n")) == (1, 1)
    assert f"already up for {kubeconfig}" in said

    address = urlsplit(connect(kubeconfig).url)
    assert outcome("down") == (0, "")
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection((address.hostname, address.port))
    assert outcome("down") == (0, "fakeapi: no cluster is up\n")

    kubeconfig, _ = up("--state", "state.json")
    assert kubectl(kubeconfig, "get", "cm/kept", "-o", "name") == "configmap/kept\n"
    assert outcome("down") == (0, "")


def test_down_reports_a_state_that_could_not_be_saved(tmp_path):
    (tmp_path / "gone").mkdir()
    kubeconfig, _ = up("--state", "gone/state.json")
    kubectl(kubeconfig, "create", "configmap", "lost")
    shutil.rmtree(tmp_path / "gone")
    status, said = outcome("down")
    assert (status, said.count("\n")) == (1, 1)
    assert "gone/state.json" in said


def test_a_killed_cluster_is_cleared_and_the_new_owner_of_its_pid_is_left_alone(scratch):
    up()
    kill(scratch)
    assert up()[1] == "fakeapi: an earlier cluster was killed; removed its files\n"
    assert outcome("down") == (0, "")

    kubeconfig, _ = up("--kubeconfig", "config")
    record = kill(scratch)
    assert "does not answer" in outcome("settle", "--kubeconfig", kubeconfig)[1]
    with started("sleep", "60") as stranger:
        record.note(pid=stranger.pid)
        assert outcome("down") == (0, "fakeapi: the cluster had already been killed; removed its files\n")
        assert stranger.poll() is None
    assert not kubeconfig.exists()


def test_two_clusters_are_told_apart_by_their_kubeconfigs(monkeypatch):
    (first, _), (second, _) = up("--kubeconfig", "first"), up("--kubeconfig", "second")
    status, said = outcome("down")
    assert (status, str(first) in said, str(second) in said) == (1, True, True)
    monkeypatch.setenv("KUBECONFIG", str(first))
    assert outcome("down") == (0, "")
    assert outcome("down", "--kubeconfig", "first") == (0, "fakeapi: no cluster is up for first\n")
    assert (first.exists(), second.exists()) == (False, True)
    assert outcome("down", "--kubeconfig", "second") == (0, "")


def test_an_up_that_fails_at_the_last_step_leaves_no_cluster(monkeypatch):
    monkeypatch.setenv("GITHUB_ENV", "absent/variables")
    assert outcome("up") == (1, "fakeapi: cannot append to GITHUB_ENV, absent/variables: No such file or directory\n")


def test_a_folder_that_others_can_write_is_not_trusted(scratch):
    folder = scratch / f"fakeapi-up-{os.getuid()}-default"
    folder.mkdir()
    folder.chmod(0o777)
    (folder / "notes.json").write_text(json.dumps({"pid": 0}))
    assert "is not a private folder" in outcome("up")[1]
    assert outcome("down") == (0, "fakeapi: no cluster is up\n")
    shutil.rmtree(folder)
