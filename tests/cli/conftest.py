import tempfile

import pytest

from fakeapi.cli.rundir import Record


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    """The temporary folder and the home of the command, in which it must leave nothing."""
    folder = tmp_path / "scratch"
    folder.mkdir()
    tempfile.gettempdir()  # so that this process keeps the one that it has
    monkeypatch.setenv("TMPDIR", str(folder))
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.delenv("KUBECONFIG", raising=False)
    monkeypatch.delenv("GITHUB_ENV", raising=False)
    monkeypatch.chdir(tmp_path)
    yield folder
    left = list(folder.iterdir())
    for path in left:
        Record(path).ask_to_stop()
    assert not left
