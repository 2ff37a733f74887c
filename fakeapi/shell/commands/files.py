"""The commands that make, copy, list and remove files."""

import errno
import posixpath
import re
import stat
import string
from collections.abc import Callable, Iterator

from .. import patterns
from ..errors import MAX_SIZE, Unknown, UnknownFile, limited
from ..filesystem import FOLDER, Entry, failure, file, is_within
from ..machine import Endless, Steps
from .call import Call, Failure, program


def _each(call: Call, names: list[str], complaint: str, act: Callable[[str], object]) -> int:
    """Acts on the path of each name, and reports those for which that fails."""
    for name in names:
        try:
            act(call.path(name))
        except OSError as error:
            call.fail(f"{complaint.format(name)}: {error.strerror}")
    return call.status


def walk(call: Call, name: str, depth: int = -1) -> Iterator[tuple[str, Entry]]:
    """Yields a file, or a folder and then all within it, under names that begin with `name`."""
    call.machine.spend()
    yield name, (entry := call.files.get(call.path(name)))
    if entry.is_folder and depth:
        for child in call.files.names(call.path(name), partly=call.host.lenient):
            yield from walk(call, posixpath.join(name, child), depth - 1)


def make_folders(call: Call, path: str) -> None:
    if (entry := call.files.known(path)) is None:
        make_folders(call, posixpath.dirname(path))
        if not call.files.is_writable(path):
            call.files.find(path)  # the image may have it already
        call.files.put(path, FOLDER)
    elif not entry.is_folder:
        raise failure(errno.ENOTDIR)


@program("touch")
def _touch(call: Call) -> int:
    def touch(path: str) -> None:
        call.files.put(path, call.files.known(path) or file("", 0o666 & ~call.shell.umask))

    return _each(call, call.options("", least=1)[1], "{}", touch)


@program("mkdir")
def _mkdir(call: Call) -> int:
    options, names = call.options("pm:", least=1)
    mode = stat.S_IFDIR | 0o777
    mode = _changed_mode(call, options["m"], mode) if "m" in options else mode & ~call.shell.umask

    def make(path: str) -> None:
        is_new = not call.files.known(path)
        if "p" in options:
            make_folders(call, path)
        elif not is_new:
            raise failure(errno.EEXIST)
        if is_new:
            call.files.put(path, Entry(mode))

    return _each(call, names, "can't create directory '{}'", make)


def _remove_all(call: Call, path: str) -> None:
    for name, _ in reversed(list(walk(call, path))):
        call.files.remove(name)


@program("rm")
def _rm(call: Call) -> int:
    options, names = call.options("frR", least=1)

    def remove(path: str) -> None:
        if "f" in options and call.files.known(path) is None:
            try:
                call.files.find(path)
            except UnknownFile:
                if call.files.is_writable(path):
                    call.files.remove(path)
        elif call.files.get(path).is_folder and not options.keys() & {"r", "R"}:
            call.fail(f"'{path}' is a directory")
        else:
            _remove_all(call, path)

    return _each(call, names, "can't remove '{}'", remove)


@program("rmdir")
def _rmdir(call: Call) -> int:
    def remove(path: str) -> None:
        if not call.files.get(path).is_folder:
            raise failure(errno.ENOTDIR)
        if call.files.names(path):
            raise failure(errno.ENOTEMPTY)
        call.files.remove(path)

    return _each(call, call.options("", least=1)[1], "'{}'", remove)


@program("cp", "mv")
def _copy(call: Call) -> int:
    options, (*sources, target) = call.options("frRapLv" if call.name == "cp" else "f", least=2)
    into = (
        call.files.find(call.path(target))
        if target.endswith("/") or sources[1:]
        else call.files.known(call.path(target))
    )
    for source in sources:
        try:
            entries = list(walk(call, source))
        except OSError as error:
            call.fail(f"can't {'stat' if call.name == 'cp' else 'rename'} '{source}': {error.strerror}")
            continue
        if entries[0][1].is_folder and call.name == "cp" and not options.keys() & {"r", "R", "a"}:
            call.fail(f"omitting directory '{source}'")
            continue
        top = posixpath.join(target, posixpath.basename(source.rstrip("/"))) if into and into.is_folder else target
        if is_within(call.path(top), call.path(source)) or (top.endswith("/") and not entries[0][1].is_folder):
            raise call.unknown()
        try:
            for name, entry in entries:
                path = call.path(f"{top}/{name[len(source) :]}")
                if not (entry.is_folder and call.files.known(path)):
                    call.files.put(path, entry)
                    call.print([f"'{name}' -> '{top}{name[len(source) :]}'"] * ("v" in options))
        except OSError as error:
            call.fail(f"can't create '{top}': {error.strerror}")
            continue
        if call.name == "mv":
            _each(call, [source], "can't remove '{}'", lambda path: _remove_all(call, path))
    return call.status


def _changed_mode(call: Call, change: str, mode: int) -> int:
    if re.fullmatch("[0-7]{1,4}", change):
        return stat.S_IFMT(mode) | int(change, 8)
    for clause in change.split(","):
        if not (match := re.fullmatch("([ugoa]*)([-+=])([rwx]*)", clause)):
            raise call.unknown()
        who = sum({"u": 0o700, "g": 0o070, "o": 0o007}[each] for each in set(match[1].replace("a", "ugo"))) or 0o755
        bits = who & sum({"r": 0o444, "w": 0o222, "x": 0o111}[each] for each in set(match[3]))
        mode = {"+": mode | bits, "-": mode & ~bits, "=": mode & ~who | bits}[match[2]]
    return mode


@program("chmod")
def _chmod(call: Call) -> int:
    options, (change, *names) = call.options("R", least=2, mixed=False)

    def change_all(path: str) -> None:
        for name, entry in list(walk(call, path, -1 if options else 0)):
            call.files.put(name, entry._replace(mode=_changed_mode(call, change, entry.mode)))

    return _each(call, names, "{}", change_all)


@program("ls")
def _ls(call: Call) -> int:
    """Files have no owners or times here, so a long listing is given only to a user, with stand-ins for those."""
    options, names = call.options("1dA" + "alh" * call.host.lenient)
    found = {}
    for name in sorted(names) or ["."]:
        try:
            found[name] = call.files.get(call.path(name))
        except OSError as error:
            call.fail(f"{name}: {error.strerror}")

    def shown(name: str, entry: Entry) -> str:
        size = 4096 if entry.is_folder else len(entry.data)
        return (
            f"{stat.filemode(entry.mode)}    1 root     root     {size:9} Jan  1  1970 {name}"
            if "l" in options
            else name
        )

    folders = [name for name, entry in found.items() if entry.is_folder and "d" not in options]
    lines = [shown(name, entry) for name, entry in found.items() if name not in folders]
    for folder in folders:
        lines += [*[""] * bool(lines), f"{folder}:"] * (len(names) > 1)
        lines += [shown(name, FOLDER) for name in (".", "..") if "a" in options]
        for path, entry in list(walk(call, folder, 1))[1:]:
            if (name := posixpath.basename(path))[0] != "." or options.keys() & {"a", "A"}:
                lines.append(shown(name, entry))
    return call.print(lines)


@program("find")
def _find(call: Call) -> int:
    count = next((at for at, each in enumerate(call.arguments) if each.startswith("-")), len(call.arguments))
    tests = dict(zip(call.arguments[count::2], call.arguments[count + 1 :: 2], strict=False))
    if 2 * len(tests) != len(call.arguments) - count or tests.keys() - {"-name", "-type", "-maxdepth"}:
        raise call.unknown()
    for top in call.arguments[:count] or ["."]:
        try:
            entries = list(walk(call, top, call.number(tests.get("-maxdepth", "-1"))))
        except OSError as error:
            call.fail(f"{top}: {error.strerror}")
            continue
        for name, entry in entries:
            kind = "d" if entry.is_folder else "f"
            if patterns.glob(tests.get("-name", "*")).fullmatch(posixpath.basename(name)):
                call.print([name] * (tests.get("-type", kind) == kind))
    return call.status


@program("stat")
def _stat(call: Call) -> int:
    options, names = call.options("Lc:", least=1)
    if re.search("%[^asn]", form := options.get("c", "%?")):
        raise call.unknown()

    def show(path: str) -> None:
        entry = call.files.get(path)
        values = {"%a": f"{stat.S_IMODE(entry.mode):o}", "%s": str(len(entry.data)), "%n": path}
        call.print([re.sub("%.", lambda match: values[match[0]], form)])

    return _each(call, names, "can't stat '{}'", show)


def _size(call: Call, text: str) -> int:
    unit = {"k": 2**10, "K": 2**10, "M": 2**20, "G": 2**30}.get(text[-1:], 1)
    return abs(call.number(text[: -1 if unit > 1 else None])) * unit


@program("dd")
def _dd(call: Call) -> Steps[int]:
    given = {name: value for name, _, value in (each.partition("=") for each in call.arguments)}
    if given.keys() - {"if", "of", "bs", "count", "status"} or not (block := _size(call, given.get("bs", "512"))):
        raise call.unknown()
    wanted = block * _size(call, given["count"]) if "count" in given else None
    if isinstance(source := call.open(given.get("if", "-"), "can't open '{}'"), Endless):
        if wanted is None or wanted > MAX_SIZE:
            raise Unknown(f"it copies more than {MAX_SIZE // 2**20} MiB")
        call.machine.spend(wanted // 4096)
        data = source.make(wanted).decode("latin-1")
    else:
        data = ""
        while (wanted is None or len(data) < wanted) and (chunk := (yield from call.chunk(source))):
            data = limited(data + chunk)[:wanted]
    if call.status:
        return call.status
    try:
        (call.shell.writer(given["of"], append=False).write if "of" in given else call.write)(data)
    except OSError as error:
        raise Failure(f"can't open '{given.get('of')}': {error.strerror}") from None
    records = f"{len(data) // block}+{int(len(data) % block > 0)} records"
    call.write(f"{records} in\n{records} out\n" * (given.get("status") != "none"), 2)
    return 0


@program("truncate")
def _truncate(call: Call) -> int:
    options, names = call.options("s:", least=1)
    if not options.get("s", "")[:1].isdigit() or (size := _size(call, options["s"])) > MAX_SIZE:
        raise call.unknown()

    def resize(path: str) -> None:
        kept = (call.files.find(path) or file("")).data[:size] if size else ""
        call.files.write(path, call.machine.handle(kept.ljust(size, "\0")), umask=call.shell.umask)

    return _each(call, names, "{}: open", resize)


@program("mktemp")
def _mktemp(call: Call) -> int:
    options, names = call.options("d")
    if not (template := names[0] if names else "/tmp/tmp.XXXXXX").endswith("XXXXXX"):
        raise call.unknown()
    name = template[:-6] + "".join(call.machine.random.choices(string.ascii_letters + string.digits, k=6))
    try:
        call.files.put(call.path(name), FOLDER if options else file("", 0o600))
    except OSError as error:
        raise Failure(f": {error.strerror}") from None
    return call.print([name])
