"""The routes under /fakeapi/, and the commands that use them."""

import json
import socket
import subprocess
import sys
from contextlib import closing

import pytest

from fakeapi import Cluster
from fakeapi.cli import connection, main
from fakeapi.cli.connection import Refused, connect
from tests.support import manifests


@pytest.fixture(scope="module")
def shared():
    with Cluster(frozen=True, seed=1) as cluster:
        yield cluster


@pytest.fixture
def cluster(shared, scratch, monkeypatch):
    shared.reset()
    monkeypatch.setenv("KUBECONFIG", str(shared.kubeconfig))
    return shared


@pytest.fixture
def fails(capsys):
    def check(*words):
        assert main(words) == 1
        out, err = capsys.readouterr()
        assert (out, err.count("\n")) == ("", 1)
        return err

    return check


def config_map(name, text=""):
    return manifests.config_map(name, text=text)


def names(cluster):
    return {each["metadata"]["name"] for each in cluster.list("cm")} - {"kube-root-ca.crt", "openshift-service-ca.crt"}


@pytest.mark.parametrize(
    ("span", "seconds"), [("0", 0), ("90", 90), ("1.5", 1.5), ("1h30m", 5400), ("500ms", 0.5), ("1.5d1h", 133200)]
)
def test_advance(cluster, span, seconds):
    before = cluster.clock.now()
    assert main(["advance", span]) == 0
    assert cluster.clock.now() - before == seconds


@pytest.mark.parametrize("span", ["", "soon", "-5m", "1d5", "nan", "1e9", "9" * 400, "999999d", "10 m"])
def test_a_bad_duration_leaves_the_clock(cluster, fails, span):
    before = cluster.clock.now()
    assert f"cannot advance by {span!r}" in fails("advance", "--", span)
    assert cluster.clock.now() == before


def test_a_large_state_goes_there_and_back(cluster, tmp_path):
    cluster.apply([config_map(name, "x" * 200_000) for name in "abcdefghij"])
    assert main(["save", "state.json"]) == 0
    about = (tmp_path / "state.json").stat()
    assert (about.st_mode & 0o777, about.st_size > 3 * 2**20) == (0o600, True)
    assert main(["reset"]) == 0
    assert names(cluster) == set()
    assert main(["restore", "state.json"]) == 0
    assert names(cluster) == set("abcdefghij")


def test_a_bad_file_is_refused_by_name_and_changes_nothing(cluster, tmp_path, fails):
    assert main(["save", "good.json"]) == 0
    good = (tmp_path / "good.json").read_bytes()
    cluster.apply(config_map("later"))
    for content, why in [
        (good[:-100], "damaged"),
        (good.replace(b"kube-public", b"kube-publik"), "damaged"),
        (good.replace(b'"format":1', b'"format":99'), "newer"),
        (b"kind: Pod", "not a state file"),
    ]:
        (tmp_path / "bad.json").write_bytes(content)
        said = fails("restore", "bad.json")
        assert "bad.json" in said and why in said
    assert names(cluster) == {"later"}
    assert "absent/state.json: No such file" in fails("save", "absent/state.json")
    assert "not a regular file" in fails("save", ".")


@pytest.mark.parametrize(
    ("method", "path", "code", "message"),
    [
        ("POST", "/fakeapi/v2/settle", 404, "there are: /fakeapi/v1/clock"),
        ("GET", "/fakeapi/v1/reset", 405, "takes POST, not GET"),
        ("POST", "/fakeapi/v1/advance", 400, "advance?by=10m"),
        ("POST", "/fakeapi/v1/reset?dryRun=All", 400, "no parameter 'dryRun'"),
        ("PUT", "/fakeapi/v1/state?file=state.json", 400, "no parameter 'file'"),
    ],
)
def test_a_bad_request_gets_a_status(cluster, method, path, code, message):
    with closing(connect()) as client, pytest.raises(Refused) as refused:
        client.request(method, path)
    assert (refused.value.code, message in str(refused.value)) == (code, True), refused.value


def test_only_the_admin_may(cluster, fails):
    assert "admin" in fails("reset", "--kubeconfig", str(cluster.kubeconfig_for(user="ann")))


def test_another_cluster_is_not_even_connected_to(tmp_path, scratch, fails):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setblocking(False)
        config = {
            "current-context": "prod",
            "contexts": [{"name": "prod", "context": {"cluster": "prod", "user": "me"}}],
            "clusters": [{"name": "prod", "cluster": {"server": f"https://127.0.0.1:{listener.getsockname()[1]}"}}],
        }
        (tmp_path / "prod").write_text(json.dumps(config))
        assert "not a fakeapi cluster" in fails("reset", "--kubeconfig", "prod")
        with pytest.raises(BlockingIOError):
            listener.accept()


def test_a_marked_server_that_answers_as_another_gets_no_write(cluster, fails, monkeypatch):
    cluster.apply(config_map("kept"))
    monkeypatch.setattr(connection, "_PROBE", "/what/a/real/server/lacks")
    assert "not a fakeapi cluster" in fails("reset")
    assert names(cluster) == {"kept"}


def test_a_kubeconfig_that_oc_has_rewritten_still_works(cluster, tmp_path, monkeypatch):
    (tmp_path / "copy").write_bytes(cluster.kubeconfig.read_bytes())
    monkeypatch.setenv("KUBECONFIG", "absent:copy")
    monkeypatch.setenv("KUBECACHEDIR", "cache")
    subprocess.run(["oc", "new-project", "shop"], check=True, capture_output=True)
    assert connect().namespace == "shop"
    assert main(["settle"]) == 0


def test_these_commands_load_no_server(cluster):
    script = "import sys; from fakeapi.cli import main; assert not main(['save', 's']) and not main(['settle'])"
    loaded = subprocess.check_output([sys.executable, "-c", f"{script}; print(*sys.modules)"], text=True).split()
    assert not {"aiohttp", "cryptography", "rich", "yaml", "fakeapi.registry"} & set(loaded)
