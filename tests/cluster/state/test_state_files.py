"""`state=`: a cluster carries on from its file, and nothing damages that file."""

import json
import shutil
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from fakeapi import Cluster
from fakeapi.cluster import files
from fakeapi.cluster.state import autosave, statefile

SAMPLE = Path(__file__).with_name("format-1.json")
"""Never write this anew: every release must open it as it is."""


def settings(name="settings"):
    return {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name}, "data": {"mode": "a"}}


@pytest.fixture
def path(tmp_path):
    (tmp_path / "kept").mkdir()
    return tmp_path / "kept" / "state.json"


@pytest.fixture
def attempts(monkeypatch):
    """Released after each attempt to save, which follows a change at once."""
    done, write = threading.Semaphore(0), statefile.write

    def counted(*arguments):
        try:
            write(*arguments)
        finally:
            done.release()

    monkeypatch.setattr(statefile, "write", counted)
    monkeypatch.setattr(autosave, "DELAY", 0.01)
    return done


def test_a_restart_keeps_objects_and_credentials(path, tmp_path):
    with Cluster(state=path) as cluster:
        cluster.apply(settings())
        before = cluster.get("cm/settings")
        admin = shutil.copy(cluster.kubeconfig, tmp_path / "admin")
        account = shutil.copy(cluster.kubeconfig_for(service_account="default"), tmp_path / "account")
    assert (path.stat().st_mode & 0o777, list(path.parent.iterdir())) == (0o600, [path])
    with Cluster(state=path) as cluster:
        assert json.loads(cluster.kubectl("--kubeconfig", admin, "get", "cm/settings", "-ojson"))["data"]
        assert cluster.get("cm/settings") == before
        assert "serviceaccount:default:default" in cluster.kubectl("--kubeconfig", account, "auth", "whoami")
    with Cluster(state=path, tls_san="shop.test") as cluster:
        assert cluster.kubectl("--tls-server-name", "shop.test", "get", "cm/settings")


def test_the_first_format_opens_whole(path):
    shutil.copy(SAMPLE, path)
    saved = json.loads(SAMPLE.read_text())
    with Cluster(state=path, frozen=True, openshift=False, controllers=False) as cluster:
        for entry in saved["objects"]:
            meta = entry["object"]["metadata"]
            found = cluster.get(f"{entry['resource']}/{meta['name']}", namespace=meta.get("namespace", ""))
            assert found == entry["object"]
        assert cluster.clock.now() == saved["time"]
        assert cluster.kubectl("logs", "greeter") == "hello\n"


@pytest.mark.parametrize(
    ("damage", "complaint"),
    [
        (lambda data: b"", "is damaged or cut short"),
        (lambda data: data[: len(data) // 2], "is damaged or cut short"),
        (lambda data: data.replace(b"hello", b"jello"), "is damaged: it does not match its checksum"),
        (lambda data: data.replace(b'"sha256"', b'"x"').replace(b'"born"', b'"y"'), 'is damaged: "born" is missing'),
        (lambda data: data.replace(b'"format":1', b'"format":2'), "has format 2, from a newer fakeapi"),
        (lambda data: b"kind: Pod\n", "is not a state file"),
        (lambda data: b'{"format": 1}', "is not a state file"),
    ],
)
def test_a_bad_file_is_refused_and_left_alone(path, damage, complaint):
    path.write_bytes(data := damage(SAMPLE.read_bytes()))
    with pytest.raises(ValueError, match=f"state.json {complaint}"), Cluster(state=path, openshift=False):
        pass
    assert (path.read_bytes(), list(path.parent.iterdir())) == (data, [path])


def test_two_clusters_cannot_share_a_file(path, tmp_path):
    (link := tmp_path / "link").symlink_to(path)
    with Cluster(state=path):
        for name in path, link:
            with pytest.raises(OSError, match="in use by another cluster"), Cluster(state=name):
                pass


def test_a_failed_save_is_reported_and_keeps_the_old_file(path, attempts, monkeypatch, caplog):
    def full(descriptor):
        raise OSError(28, "No space left on device")

    def fill_the_disk():
        with Cluster(state=path) as cluster:
            assert attempts.acquire(timeout=20)
            kept.append(path.read_bytes())
            monkeypatch.setattr(files.os, "fsync", full)
            cluster.apply(settings())
            assert attempts.acquire(timeout=20)

    kept = []
    with pytest.raises(OSError, match=r"cannot save to .*state.json: No space left"):
        fill_the_disk()
    assert caplog.text.count("the last save stands") == 1
    assert ([path.read_bytes()], list(path.parent.iterdir())) == (kept, [path])


def test_a_change_is_saved_while_the_cluster_runs(path, attempts):
    with Cluster(state=path) as cluster:
        assert attempts.acquire(timeout=20)
        cluster.apply(settings())
        assert attempts.acquire(timeout=20)
        assert b'"name":"settings"' in path.read_bytes()


DYING = """
import os, signal, sys, threading
from fakeapi import Cluster
from fakeapi.cluster.state import autosave
autosave.DELAY, written = 0, threading.Event()
def die(*arguments):
    written.wait()
    os.kill(os.getpid(), signal.SIGKILL)
with Cluster(state=sys.argv[1]) as cluster:
    setattr(os, sys.argv[2], die)
    cluster.apply({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "lost"}})
    print(cluster.get("cm/lost")["metadata"]["resourceVersion"], flush=True)
    written.set()
    threading.Event().wait()
"""


@pytest.mark.parametrize("step", ["fsync", "replace"])
def test_a_kill_during_a_save_loses_neither_the_file_nor_the_order_of_versions(path, step):
    with Cluster(state=path) as cluster:
        cluster.apply(settings())
    child = subprocess.run([sys.executable, "-c", DYING, path, step], capture_output=True, timeout=60, check=False)
    assert child.returncode == -9, child.stderr
    with Cluster(state=path) as cluster:
        assert cluster.get("cm/settings")["data"] == {"mode": "a"}
        cluster.apply(settings("next"))
        assert int(cluster.get("cm/next")["metadata"]["resourceVersion"]) > int(child.stdout) + 1000
    assert list(path.parent.iterdir()) == [path]
