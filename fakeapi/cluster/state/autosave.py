"""Keeps a cluster in a state file, so that a later process can carry on where this one ends."""

import asyncio
import glob
import logging
import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from cryptography import x509

from fakeapi.auth import pki
from fakeapi.auth.keyring import Keyring
from fakeapi.meta import realtime

from .. import files
from ..control_plane import ControlPlane
from . import statefile
from .snapshot import Snapshot
from .statefile import Saved

log = logging.getLogger("fakeapi")

DELAY = 1.0
"""Real seconds from a change to the save."""
HEADROOM = 10_000_000
"""A running cluster saves its version this much too high: after a kill, the lost versions are not given out again."""


async def resume(path: Path) -> Saved | None:
    """What the file holds, or None if there is no file yet. Raises ValueError or OSError, which name it."""
    if not path.exists():
        return None
    if not path.is_file():
        raise ValueError(f"{path} is not a state file of fakeapi: it is no regular file")
    try:
        return await asyncio.to_thread(lambda: statefile.loads(path.read_bytes(), str(path)))
    except OSError as error:
        raise type(error)(f"cannot read {path}: {error.strerror}") from None


class Autosaver:
    """Call `boot` in the place of the plane's `start`, `follow` once the cluster is up, and `close` in any case."""

    def __init__(self, path: Path, plane: ControlPlane) -> None:
        self._path, self._plane = path, plane
        self._lock = _Lock(path)
        self._changed, self._closing = asyncio.Event(), asyncio.Event()
        self._task: asyncio.Task[None] | None = None
        self.port = 0

    async def boot(self, names: Sequence[str]) -> None:
        """Starts the plane with the file's objects and keys. Its certificate must be good for `names`."""
        self._lock.take()
        if (saved := await resume(self._path)) is None:
            await self._plane.start()
            return
        self.port = saved.port or 0
        try:
            if saved.keyring is not None:
                self._plane.use_keyring(self._usable(saved.keyring, names))
            self._plane.check(saved.snapshot)
        except ValueError as error:
            raise ValueError(f"cannot resume from {self._path}: {error}") from None
        await self._plane.start(saved.snapshot)
        await self._save()  # the headroom must be on disk before any client learns of a version

    def _usable(self, keyring: Keyring, names: Sequence[str]) -> Keyring:
        """Tokens always stay valid. Certificates are made anew if clients would refuse the saved ones."""
        if not keyring.signer_key:
            own = self._plane.keyring
            keyring = replace(keyring, signer_certificate=own.signer_certificate, signer_key=own.signer_key)
        try:
            keyring.ssl_context()
            _ = keyring.for_tokens
            serving = x509.load_pem_x509_certificate(keyring.serving_key_and_certificate.encode())
        except (ValueError, OSError):
            raise ValueError("its keys are damaged") from None
        subjects = serving.extensions.get_extension_for_class(x509.SubjectAlternativeName).value
        covered = [str(subject.value) for subject in subjects]
        if missing := [name for name in names if name not in covered]:
            why = f"does not cover {', '.join(missing)}"
        elif serving.not_valid_after_utc.timestamp() < realtime.wall() + 24 * 3600:
            why = "has run out"
        else:
            return keyring
        log.warning("the certificate in %s %s; there is a new CA, so copy the kubeconfig again", self._path, why)
        return replace(pki.generate([*covered, *names]), token=keyring.token, signing_key=keyring.signing_key)

    async def follow(self, port: int) -> None:
        """Saves now, which raises OSError if it fails, and after each change."""
        self.port, store = port, self._plane.registry.store
        store.observers.append(lambda table, change: self._changed.set())
        store.logs.on_write = self._changed.set
        self._plane.on_jump.append(self._changed.set)
        await self._save()
        self._task = asyncio.create_task(self._keep_saving(), name="fakeapi autosave")

    async def close(self) -> None:
        """Saves a last time, when nothing writes any more. Raises OSError if that fails."""
        try:
            if self._task is not None:
                self._closing.set()
                self._changed.set()
                task, self._task = self._task, None
                await task
                self._write(self._plane.snapshot())  # no thread can be started while Python exits
        finally:
            self._lock.release()

    async def _keep_saving(self) -> None:
        reported = ""
        while True:
            await self._changed.wait()
            with suppress(TimeoutError):
                async with asyncio.timeout(DELAY):
                    await self._closing.wait()
                    return
            try:
                await self._save()
            except Exception as error:
                self._changed.set()
                if reported != str(error):
                    log.error("%s; the last save stands, and fakeapi keeps trying", reported := str(error))
            else:
                if reported:
                    log.warning("saving to %s works again", self._path)
                reported = ""

    async def _save(self) -> None:
        self._changed.clear()
        _ = self._plane.keyring.for_tokens  # or tokens could outlive the key that signed them
        snapshot = self._plane.snapshot()
        contents = snapshot.contents._replace(version=snapshot.contents.version + HEADROOM)
        await asyncio.to_thread(self._write, replace(snapshot, contents=contents))

    def _write(self, snapshot: Snapshot) -> None:
        statefile.write(self._path, statefile.dumps(snapshot, self._plane.keyring, self.port or None))


class _Lock:
    """On a file beside the state file, since each save replaces that. The system drops it if the process dies."""

    def __init__(self, path: Path) -> None:
        self._shown, self._target = path, Path(os.path.realpath(path))
        self._file = self._target.parent / f".{self._target.name}.lock"
        self._descriptor: int | None = None

    def take(self) -> None:
        import fcntl

        while self._descriptor is None:
            try:
                descriptor = os.open(self._file, os.O_RDWR | os.O_CREAT, 0o600)
            except OSError as error:
                raise type(error)(f"cannot save to {self._shown}: {error.strerror}") from None
            try:
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
                with suppress(FileNotFoundError):  # its last holder may just have removed it
                    if os.path.samestat(os.fstat(descriptor), self._file.stat()):
                        self._descriptor = descriptor
            except BlockingIOError:
                raise OSError(f"{self._shown} is in use by another cluster") from None
            finally:
                if self._descriptor is None:
                    os.close(descriptor)
        left_by_a_kill = f".{glob.escape(self._target.name)}.{'?' * 8}{files.DRAFT_SUFFIX}"
        for draft in self._target.parent.glob(left_by_a_kill):
            draft.unlink(missing_ok=True)

    def release(self) -> None:
        if self._descriptor is not None:
            with suppress(OSError):
                self._file.unlink()
            os.close(self._descriptor)
            self._descriptor = None
