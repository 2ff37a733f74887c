"""Writes a file in one step. It imports nothing heavy, for the sake of the command line."""

import os
import tempfile
from contextlib import suppress
from pathlib import Path

DRAFT_SUFFIX = ".fakeapi-tmp"


def write(path: Path, data: bytes, *, durable: bool = True) -> None:
    """The file is either the old one or the new one, if `durable` even after a power cut. Only its owner may read."""
    target = Path(os.path.realpath(path))
    try:
        if target.exists() and not target.is_file():
            raise OSError("it is not a regular file")
        descriptor, draft = tempfile.mkstemp(DRAFT_SUFFIX, f".{target.name}.", target.parent)
        try:
            with open(descriptor, "wb") as file:
                file.write(data)
                if durable:
                    file.flush()
                    os.fsync(descriptor)
            os.replace(draft, target)
        except BaseException:
            Path(draft).unlink(missing_ok=True)
            raise
    except OSError as error:
        raise type(error)(f"cannot save to {path}: {error.strerror or error}") from None
    if durable:
        _sync(target.parent)


def _sync(folder: Path) -> None:
    with suppress(OSError):  # some file systems cannot sync a folder
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
