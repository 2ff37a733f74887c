"""A container's files: layers mounted at paths, each of which knows some of its files and admits to the rest."""

import errno
import os
import posixpath
import stat
from collections.abc import Callable, Iterator, Mapping, MutableMapping, Sequence
from typing import Any, NamedTuple

from .errors import MAX_SIZE, Unknown, UnknownFile

MAX_FILES = 10_000
"""The files of one pod or one PersistentVolume."""
MAX_TOTAL = 128 * 2**20
"""The bytes in those files."""
_EVERY_IMAGE_HAS = ("/", "/bin", "/dev", "/etc", "/tmp", "/usr", "/var")


class Entry(NamedTuple):
    mode: int
    data: str = ""

    @property
    def is_folder(self) -> bool:
        return stat.S_ISDIR(self.mode)


FOLDER, _REMOVED = Entry(stat.S_IFDIR | 0o755), Entry(0)


def file(data: str, permissions: int = 0o644) -> Entry:
    return Entry(stat.S_IFREG | permissions, data)


def failure(number: int) -> OSError:
    return OSError(number, os.strerror(number))


class Layer:
    """Files by their absolute path within a volume or a root. Subclasses say where they are kept."""

    def get(self, path: str) -> Entry | None:
        raise NotImplementedError

    def paths(self) -> Iterator[str]:
        raise NotImplementedError

    def put(self, path: str, entry: Entry | None) -> None:
        raise failure(errno.EROFS)

    def is_complete(self, path: str) -> bool:
        """Says whether a file at or below this path is certain to be absent if the layer does not have it."""
        return True


class Projection(Layer):
    """Read-only files that are worked out whenever they are asked for, as those of a ConfigMap volume are."""

    def __init__(self, files: Callable[[], Mapping[str, Callable[[], Entry]]]) -> None:
        self._files = files

    def get(self, path: str) -> Entry | None:
        if path.startswith("/.."):
            raise UnknownFile(path)  # the kubelet's links to the current version
        if path in (files := self._files()):
            return files[path]()
        return FOLDER if any(name.startswith(path + "/") for name in files) else None

    def paths(self) -> Iterator[str]:
        return iter(self._files())


Doubt = Callable[[str], object]


class Stored(Layer):
    """Files that are kept as JSON values in a mapping, beside whatever else it holds."""

    def __init__(
        self,
        notes: Callable[[], MutableMapping[str, Any]],
        name: str,
        changed: Callable[[], object],
        known: str | None,
        doubt: Doubt | None = None,
    ) -> None:
        """`known` is the folder that starts out empty, if there is one.

        `doubt` hears of each file that is asked for after an unknown program may have changed it. It may raise.
        """
        self._doubt = doubt
        self._notes, self._prefix, self._changed, self._known = notes, f"file/{name}:", changed, known

    def get(self, path: str) -> Entry | None:
        if self._doubt is not None and path in self._notes().get(self._prefix, ()):
            self._doubt(path)
        found = self._notes().get(self._prefix + path)
        return None if found is None else Entry(*found)

    def paths(self) -> Iterator[str]:
        return iter([key[len(self._prefix) :] for key in self._notes() if key.startswith(self._prefix + "/")])

    def put(self, path: str, entry: Entry | None) -> None:
        notes = self._notes()
        if path in notes.get(self._prefix, ()):
            notes[self._prefix] = [other for other in notes[self._prefix] if other != path]
        if (old := self.get(path)) == entry:
            return
        total = notes.get("file bytes", 0) + len((entry or FOLDER).data) - len((old or FOLDER).data)
        if entry is None:
            del notes[self._prefix + path]
        elif len(entry.data) > MAX_SIZE or total > MAX_TOTAL or (old is None and len(notes) > MAX_FILES):
            raise Unknown("files are limited to 64 MiB each, and to 128 MiB and 10,000 files in a pod or a volume")
        else:
            notes[self._prefix + path] = tuple(entry)
        notes["file bytes"] = total
        self._changed()

    def is_complete(self, path: str) -> bool:
        return self._known is not None and is_within(path, self._known) and self._prefix not in self._notes()

    def lose_track(self) -> None:
        """Notes that a program which is not simulated may write here."""
        for path in self.paths():
            if self.get(path) == _REMOVED:
                self.put(path, None)
        self._notes()[self._prefix] = list(self.paths())
        self._changed()

    def clear(self) -> None:
        for path in self.paths():
            self.put(path, None)
        self._notes().pop(self._prefix, None)


class Mount(NamedTuple):
    path: str
    layer: Layer
    sub_path: str = ""
    """Empty, or absolute."""
    read_only: bool = False


def is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip("/") + "/")


def normal(path: str) -> str:
    return "/" + posixpath.normpath("/" + path).lstrip("/")


class Filesystem:
    """Paths are absolute and normal. Methods raise OSError for what is certain to fail, and Unknown for what may."""

    def __init__(self, mounts: Sequence[Mount], image: Layer, *, unprivileged: bool = False) -> None:
        """One of the mounts is the root. `image` holds what is known to lie beneath them all."""
        self._mounts = sorted(mounts, key=lambda mount: -len(mount.path))
        self._image, self._unprivileged = image, unprivileged

    def _locate(self, path: str) -> tuple[Mount, str]:
        mount = next(mount for mount in self._mounts if is_within(path, mount.path))
        return mount, mount.sub_path + path[len(mount.path.rstrip("/")) :] or "/"

    def known(self, path: str) -> Entry | None:
        """Returns None both for a file that is absent and for one that is unknown."""
        try:
            return self.find(path)
        except UnknownFile:
            return None

    def find(self, path: str) -> Entry | None:
        mount, inner = self._locate(path)
        is_root = mount.path == "/"
        if (entry := mount.layer.get(inner) or self._image.get(path)) is not None:
            return None if entry == _REMOVED else entry
        if (is_root and path in _EVERY_IMAGE_HAS) or any(is_within(other.path, path) for other in self._mounts):
            return FOLDER
        if not mount.layer.is_complete(inner):
            raise UnknownFile(path)
        return None

    def get(self, path: str) -> Entry:
        if (entry := self.find(path)) is None:
            above = self.known(posixpath.dirname(path))
            raise failure(errno.ENOTDIR if above and not above.is_folder else errno.ENOENT)
        return entry

    def read(self, path: str) -> str:
        if (entry := self.get(path)).is_folder:
            raise failure(errno.EISDIR)
        return entry.data

    def names(self, path: str, *, partly: bool = False) -> list[str]:
        """Lists a folder. With `partly` it returns the names that are known, even if there may be others."""
        mount, inner = self._locate(path)
        if not partly and not mount.layer.is_complete(inner):
            raise Unknown(f"the contents of {path} are not known")
        below = [name[len(inner) :] for name in mount.layer.paths() if is_within(name, inner)]
        outer = [*(other.path for other in self._mounts), *self._image.paths(), *_EVERY_IMAGE_HAS]
        below += [name[len(path) :] for name in outer if is_within(name, path)]
        found = {name.lstrip("/").partition("/")[0] for name in below} - {""}
        return sorted(name for name in found if self.known(posixpath.join(path, name)))

    def is_writable(self, path: str) -> bool:
        mount, _ = self._locate(path)
        if mount.read_only or isinstance(mount.layer, Projection):
            return False
        if self._unprivileged and mount.path == "/" and not is_within(path, "/tmp"):
            raise Unknown(f"it is not known who may write to {path}")
        return True

    def put(self, path: str, entry: Entry) -> None:
        """Makes or replaces a file or a folder. A parent that is not known is assumed to exist."""
        parent = posixpath.dirname(path)
        try:
            if not self.get(parent).is_folder:
                raise failure(errno.ENOTDIR)
        except UnknownFile:
            self.put(parent, FOLDER)
        if (old := self.known(path)) and old.is_folder and not entry.is_folder:
            raise failure(errno.EISDIR)
        if not self.is_writable(path):
            raise failure(errno.EROFS)
        mount, inner = self._locate(path)
        mount.layer.put(inner, entry)

    def write(self, path: str, data: str, *, append: bool = False, umask: int = 0o022) -> None:
        old = self.known(path) or file("", 0o666 & ~umask)
        self.put(path, file(old.data + data if append else data, stat.S_IMODE(old.mode)))

    def remove(self, path: str) -> None:
        """Removes a file, or a folder that the caller has emptied."""
        if not self.is_writable(path):
            raise failure(errno.EROFS)
        mount, inner = self._locate(path)
        if mount.path == path:
            raise failure(errno.EBUSY)
        is_certain = mount.layer.is_complete(inner) and not self._image.get(path)
        mount.layer.put(inner, None if is_certain else _REMOVED)
