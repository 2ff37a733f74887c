"""`tar`, which `kubectl cp` and `oc rsync` run in the container."""

import io
import posixpath
import stat
import tarfile
from collections.abc import Iterator

from ..errors import MAX_SIZE
from ..filesystem import MAX_TOTAL, file, normal
from ..machine import Steps, Stream
from .call import Call, Failure, program
from .files import make_folders, walk


@program("tar")
def _tar(call: Call) -> Steps[int]:
    if call.arguments and not call.arguments[0].startswith("-"):
        call.arguments = ["-" + call.arguments[0], *call.arguments[1:]]
    options, names = call.options("cxtmovpf:C:", "no-same-permissions", "no-same-owner", "version")
    folder, archive = options.get("C", "."), options.get("f", "-")
    if "version" in options:
        return call.print(["tar (busybox)"])
    if "C" in options and not call.host.lenient and call.files.find(call.path(folder)) is None:
        raise Failure(f"can't change directory to '{folder}': No such file or directory")
    if "c" in options:
        data = _pack(call, folder, names).decode("latin-1")
        if archive == "-":
            yield from call.emit(data)
        else:
            call.files.write(call.path(archive), data)
        return call.status
    if names or not options.keys() & {"x", "t"}:
        raise call.unknown()
    packed = yield from _receive(call, call.open(archive, "can't open '{}'"))
    for member, data in () if call.status else _members(packed):
        call.print([member.name + "/" * member.isdir()] * bool(options.keys() & {"t", "v"}))
        if "x" in options:
            path = call.path(f"{folder}/{normal(member.name)}")
            try:
                make_folders(call, path if member.isdir() else posixpath.dirname(path))
                if member.isfile():
                    call.files.put(path, file(data, stat.S_IMODE(member.mode)))
            except OSError as error:
                raise Failure(f"can't open '{member.name}': {error.strerror}") from None
    return call.status


def _receive(call: Call, source: Stream) -> Steps[bytes]:
    """Reads up to the empty block that ends an archive, since older clients cannot signal the end of their input."""
    data, header = bytearray(), 0
    while chunk := (yield from call.chunk(source)):
        data += chunk.encode("latin-1")
        if len(data) > MAX_TOTAL:
            raise Failure(f"fakeapi: an archive is limited to {MAX_TOTAL // 2**20} MiB")
        while len(data) >= header + tarfile.BLOCKSIZE:
            try:
                member = tarfile.TarInfo.frombuf(bytes(data[header : header + tarfile.BLOCKSIZE]), "latin-1", "strict")
            except tarfile.HeaderError:
                return bytes(data)
            header += tarfile.BLOCKSIZE + -(-max(0, member.size) // tarfile.BLOCKSIZE) * tarfile.BLOCKSIZE
    return bytes(data)


def _members(data: bytes) -> Iterator[tuple[tarfile.TarInfo, str]]:
    try:
        with tarfile.open(fileobj=io.BytesIO(data), mode="r:", encoding="latin-1") as archive:
            for member in archive:
                member.name = member.name.encode().decode("latin-1") if "path" in member.pax_headers else member.name
                if member.size > MAX_SIZE or not (member.isfile() or member.isdir()):
                    raise Failure(f"fakeapi: {member.name}: only folders and files of up to 64 MiB are simulated")
                content = archive.extractfile(member)
                yield member, content.read().decode("latin-1") if content else ""
    except tarfile.TarError:
        raise Failure("short read") from None


def _pack(call: Call, folder: str, names: list[str]) -> bytes:
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w", format=tarfile.GNU_FORMAT, encoding="latin-1") as archive:
        if any(name.startswith("/") for name in names):
            call.write("tar: removing leading '/' from member names\n", 2)
        for name in names:
            top = posixpath.join(folder, name)
            try:
                for path, entry in walk(call, top):
                    member = tarfile.TarInfo((name + path[len(top) :]).lstrip("/"))
                    member.type = tarfile.DIRTYPE if entry.is_folder else tarfile.REGTYPE
                    member.mode, member.size, member.mtime = entry.mode, len(entry.data), int(call.machine.now)
                    archive.addfile(member, io.BytesIO(entry.data.encode("latin-1")))
            except OSError as error:
                call.fail(f"{name}: {error.strerror}")
    if call.status:
        call.fail("error exit delayed from previous errors")
    return packed.getvalue()
