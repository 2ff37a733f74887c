"""The folder by which `down` finds a cluster that `up` left running. All of that cluster's files are in it.

The process locks the folder for as long as it lives, and is asked to stop through a named pipe there. So nothing rests
on a process id, which may be another's after a kill or a reboot, and no signal is ever sent.
"""

import fcntl
import hashlib
import json
import os
import shutil
import stat
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

from .failure import Failure


def _prefix() -> str:
    return f"fakeapi-up-{os.getuid()}-"


class Record:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.kubeconfig, self.log, self.stop_pipe = folder / "kubeconfig", folder / "log", folder / "stop"
        self.descriptor = -1

    @classmethod
    def of(cls, kubeconfig: Path | None) -> Self:
        """There is one for each `--kubeconfig`, and one for a cluster that was started without that flag."""
        default = cls(Path(tempfile.gettempdir(), f"{_prefix()}default"))
        if kubeconfig is None or (path := os.path.realpath(kubeconfig.expanduser())) == str(
            default.kubeconfig.resolve()
        ):
            return default
        return cls(default.folder.with_name(_prefix() + hashlib.sha256(os.fsencode(path)).hexdigest()[:12]))

    @classmethod
    def all(cls) -> list[Self]:
        found = [cls(folder) for folder in sorted(Path(tempfile.gettempdir()).glob(f"{_prefix()}*"))]
        return [record for record in found if record.exists()]

    def exists(self) -> bool:
        """Anybody can make a name in the temporary folder, so only a private folder of this user's counts."""
        try:
            about = self.folder.lstat()
        except FileNotFoundError:
            return False
        return stat.S_ISDIR(about.st_mode) and about.st_uid == os.getuid() and not about.st_mode & 0o077

    def claim(self) -> bool:
        """Makes the folder if need be, and locks it. False if a living process has it."""
        while True:
            with suppress(FileExistsError):
                self.folder.mkdir(0o700)
            if not self.exists() and os.path.lexists(self.folder):
                raise Failure(f"{self.folder} is not a private folder of yours; remove it, or set TMPDIR")
            with suppress(FileNotFoundError):  # its last owner has just removed it
                self.open()
                if not self.lock():
                    return False
                if self.is_current():
                    return True

    def open(self) -> None:
        self.close()
        self.descriptor = os.open(self.folder, os.O_RDONLY | os.O_DIRECTORY)

    def close(self) -> None:
        if self.descriptor >= 0:
            os.close(self.descriptor)
            self.descriptor = -1

    def lock(self, patience: float = 0) -> bool:
        deadline = time.monotonic() + patience
        while True:
            with suppress(BlockingIOError):
                fcntl.flock(self.descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
                return True
            if time.monotonic() >= deadline:
                return False
            time.sleep(0.01)

    def is_current(self) -> bool:
        """Whether the folder that was opened is still the one of that name."""
        try:
            return os.path.samestat(os.fstat(self.descriptor), self.folder.lstat())
        except FileNotFoundError:
            return False

    def ask_to_stop(self) -> bool:
        """False if nobody listens, or not yet."""
        try:
            with open(os.open(self.stop_pipe, os.O_WRONLY | os.O_NONBLOCK), "wb", buffering=0) as pipe:
                pipe.write(b"\n")
        except OSError:
            return False
        return True

    def notes(self) -> dict[str, Any]:
        """`pid` and `kubeconfig`; `token` once the cluster is ready; `failure` if it ended badly."""
        try:
            return dict(json.loads((self.folder / "notes.json").read_bytes()))
        except (OSError, ValueError, TypeError):
            return {}

    def note(self, **more: Any) -> None:
        draft = self.folder / "notes.new"
        draft.write_text(json.dumps(self.notes() | more))
        draft.replace(self.folder / "notes.json")

    def remove(self) -> None:
        """Removes the record, and the kubeconfig that a killed cluster has left elsewhere."""
        if "token" in (notes := self.notes()) and os.path.exists(notes["kubeconfig"]):
            from fakeapi.cluster import kubeconfig

            kubeconfig.remove(Path(notes["kubeconfig"]), notes["token"])
        shutil.rmtree(self.folder, ignore_errors=True)
