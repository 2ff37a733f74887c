"""A snapshot as a file. docs/state.md describes the format; every later release must read what this one writes."""

import hashlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import orjson

from fakeapi.auth.keyring import Keyring
from fakeapi.meta import times
from fakeapi.meta.entropy import Entropy
from fakeapi.meta.objects import Key, Obj, key_of
from fakeapi.store.indexer import StoredObject
from fakeapi.store.logs import Line
from fakeapi.store.store import Contents

from ..files import write
from .snapshot import Snapshot

__all__ = ["FORMAT", "Saved", "dumps", "loads", "profile_of", "write"]

FORMAT = 1
_OPENING = b'{"fakeapi":"state"'
_KEYS = {
    "caCertificate": "ca_certificate",
    "servingKeyAndCertificate": "serving_key_and_certificate",
    "token": "token",
    "signingKey": "signing_key",
    "signerCertificate": "signer_certificate",
    "signerKey": "signer_key",
}
_OPTIONAL_KEYS = {"signerCertificate": "", "signerKey": ""}
T = TypeVar("T")


class Saved(NamedTuple):
    snapshot: Snapshot
    keyring: Keyring | None
    port: int | None


def dumps(snapshot: Snapshot, keyring: Keyring | None = None, port: int | None = None) -> bytes:
    """Any thread may call this. It encodes in small pieces, so that other threads get their turns."""
    body = b"".join(_pieces(snapshot, keyring, port))
    return b'%s,"format":%d,"sha256":"%s",\n%s' % (_OPENING, FORMAT, hashlib.sha256(body).hexdigest().encode(), body)


def _pieces(snapshot: Snapshot, keyring: Keyring | None, port: int | None) -> Iterator[bytes]:
    contents = snapshot.contents
    facts = {
        "openshift": snapshot.openshift,
        "profile": snapshot.profile,
        "time": snapshot.time,
        "secondsAhead": snapshot.ahead,
        "resourceVersion": contents.version,
        "port": port,
        "keys": keyring and {name: getattr(keyring, field) for name, field in _KEYS.items()},
        "entropy": snapshot.entropy[1],
        "notes": contents.notes,
    }
    for name, value in facts.items():
        yield b'"%s":%s,\n' % (name.encode(), orjson.dumps(value))
    yield b'"objects":[\n'
    yield b",\n".join(
        b'{"resource":%s,"born":%d,"object":%s}' % (orjson.dumps(name), row.born, row.json)
        for name, rows in contents.tables.items()
        for row in rows.values()
    )
    yield b'\n],\n"logs":[\n'
    yield b",\n".join(
        orjson.dumps({"uid": uid, "stream": stream, "lines": [line[: 2 if line.end else 3] for line in lines]})
        for uid, streams in contents.logs.items()
        for stream, lines in streams.items()
    )
    yield b"\n]}\n"


def loads(data: bytes, name: str) -> Saved:
    """Raises ValueError, which calls the file `name`."""
    try:
        document = orjson.loads(data)
    except ValueError as error:
        if data.startswith(_OPENING) or _OPENING.startswith(data):
            raise ValueError(f"{name} is damaged or cut short: {error if data else 'it is empty'}") from None
        document = None
    if not isinstance(document, dict) or document.get("fakeapi") != "state":
        raise ValueError(f"{name} is not a state file of fakeapi")
    if isinstance(written := document.get("format"), int) and written > FORMAT:
        raise ValueError(f"{name} has format {written}, from a newer fakeapi; this one reads up to format {FORMAT}")
    try:
        if written != FORMAT:
            raise ValueError(f"its format is {written!r}")
        if "sha256" in document and document["sha256"] != hashlib.sha256(data.partition(b"\n")[2]).hexdigest():
            raise ValueError('it does not match its checksum; if you edited it, remove the field "sha256"')
        return _decoded(document)
    except (ValueError, TypeError, OverflowError) as error:
        raise ValueError(f"{name} is damaged: {error}") from None


def profile_of(path: Path) -> str | None:
    """Returns the profile that a file remembers. Whatever is wrong with the file is for `loads` to report."""
    with suppress(OSError, ValueError):
        return _field(orjson.loads(path.read_bytes()), "profile", str) if path.is_file() else None
    return None


def _field(holder: Any, name: str, kind: type[T]) -> T:
    value = holder.get(name) if isinstance(holder, dict) else None
    if kind is float and type(value) is int:
        value = float(value)
    if type(value) is not kind:
        raise ValueError(f'"{name}" is missing or of the wrong type')
    return value


def _decoded(document: Obj) -> Saved:
    version, time = _field(document, "resourceVersion", int), _field(document, "time", float)
    times.stamp(time)
    entropy = Entropy.VERSION, tuple(_field(document, "entropy", list)), None
    Entropy().setstate(entropy)
    logs: dict[str, dict[str, tuple[Line, ...]]] = {}
    for entry in _field(document, "logs", list):
        lines = tuple(
            Line(float(at), str(text), "" if end else "\n") for at, text, *end in _field(entry, "lines", list)
        )
        logs.setdefault(_field(entry, "uid", str), {})[_field(entry, "stream", str)] = lines
    notes = {uid: _field(document["notes"], uid, dict) for uid in _field(document, "notes", dict)}
    contents = Contents(version, _tables(_field(document, "objects", list), version), logs, notes)
    ahead, openshift = _field(document, "secondsAhead", float), _field(document, "openshift", bool)
    keys = None if document.get("keys") is None else _OPTIONAL_KEYS | _field(document, "keys", dict)
    keyring = None if keys is None else Keyring(**{field: _field(keys, name, str) for name, field in _KEYS.items()})
    port = None if document.get("port") is None else _field(document, "port", int)
    if port is not None and not 0 <= port <= 65535:
        raise ValueError(f"{port} is no port")
    profile = None if document.get("profile") is None else _field(document, "profile", str)
    return Saved(Snapshot(contents, time, ahead, entropy, openshift, profile), keyring, port)


def _tables(entries: list[Any], version: int) -> dict[str, dict[Key, StoredObject]]:
    tables: dict[str, dict[Key, StoredObject]] = {}
    uids: set[str] = set()
    for entry in entries:
        obj, rows = _field(entry, "object", dict), tables.setdefault(_field(entry, "resource", str), {})
        meta = _field(obj, "metadata", dict)
        name, uid, own_version = (_field(meta, part, str) for part in ("name", "uid", "resourceVersion"))
        if uid in uids or key_of(obj) in rows:
            raise ValueError(f"it holds {entry['resource']}/{name} twice")
        if int(own_version) > version:
            raise ValueError(f"{entry['resource']}/{name} is newer than the file's resourceVersion")
        uids.add(uid)
        rows[key_of(obj)] = StoredObject(obj, _field(entry, "born", int))
    return tables
