"""The commands that filter text."""

import base64
import binascii
import hashlib
import itertools
import re
import string
from collections import Counter
from collections.abc import Mapping

from .. import patterns
from ..machine import Steps, Wait
from ..words import unescape
from .call import Call, Failure, lines_of, program

_CANT_OPEN = "can't open '{}'"
_CLASSES = {
    "lower": string.ascii_lowercase,
    "upper": string.ascii_uppercase,
    "digit": string.digits,
    "alpha": string.ascii_uppercase + string.ascii_lowercase,
    "space": "\t\n\v\f\r ",
    "blank": "\t ",
    "alnum": string.digits + string.ascii_uppercase + string.ascii_lowercase,
    "punct": string.punctuation,
}


@program("cat")
def _cat(call: Call) -> Steps[int]:
    options, names = call.options("un")
    if "n" in options:
        return call.print([f"{number:6}\t{line}" for number, line in enumerate((yield from call.lines(names)), 1)])
    for name in names or ["-"]:
        source = call.open(name, _CANT_OPEN)
        while text := (yield from call.chunk(source)):
            yield from call.emit(text)
    return call.status


@program("tee")
def _tee(call: Call) -> Steps[int]:
    options, names = call.options("a")
    sinks = []
    for name in names:
        try:
            sinks.append(call.shell.writer(name, append="a" in options or "teeing" in call.frame))
        except OSError as error:
            call.fail(f"{name}: {error.strerror}")
    call.frame["teeing"] = True
    while text := (yield from call.chunk(call.open())):
        for sink in sinks:
            sink.write(text)
        yield from call.emit(text)
    return call.status


def _counted(call: Call, letters: str) -> tuple[dict[str, str], list[str]]:
    """Takes `-5` for `-n 5`, and one file at most."""
    if call.arguments and re.fullmatch("-[0-9]+", call.arguments[0]):
        call.arguments = ["-n", call.arguments[0][1:], *call.arguments[1:]]
    options, names = call.options(letters)
    if names[1:]:
        raise call.unknown()
    return options, names


@program("head")
def _head(call: Call) -> Steps[int]:
    options, names = _counted(call, "n:c:")
    if (left := call.number(options.get("c") or options.get("n", "10"))) < 0:
        return call.print((yield from call.lines(names))[:left])
    source = call.open(*names)
    while left > 0 and (text := (yield from call.chunk(source, line="c" not in options))):
        call.write(text[:left] if "c" in options else text)
        left -= len(text) if "c" in options else 1
    return call.status


@program("tail")
def _tail(call: Call) -> Steps[int]:
    options, names = _counted(call, "n:c:fFq")
    count, machine = options.get("c") or options.get("n", "10"), call.machine
    if "seen" not in call.frame:
        text = yield from call.read(names, _CANT_OPEN)
        if call.status and "F" not in options:
            raise Failure("no files")
        units = text if "c" in options else re.findall("[^\n]*\n|[^\n]+", text)
        first = call.number(count) - 1 if count[0] == "+" else len(units) - abs(call.number(count))
        call.write("".join(units[max(0, first) :]))
        call.frame["seen"] = len(text)
    while names and ("f" in options or "F" in options):
        effects = machine.effects
        yield Wait(lambda: machine.effects != effects)  # noqa: B023
        if entry := call.files.known(call.path(names[0])):
            seen, call.frame["seen"] = call.frame["seen"], len(entry.data)
            call.write(entry.data[seen if seen <= len(entry.data) else 0 :])
    del call.frame["seen"]
    return call.status


@program("grep", "egrep", "fgrep")
def _grep(call: Call) -> Steps[int]:
    options, names = call.options("EFivqscnowxlhHe:m:")
    expressions = [value for name, value in call.given if name == "e"] or names[:1]
    names = names if "e" in options else names[1:]
    if not expressions:
        raise call.unknown()
    is_fixed = "F" in options or call.name == "fgrep"
    matchers = [
        patterns.regex(
            patterns.fixed(each) if is_fixed else each,
            extended=is_fixed or "E" in options or call.name == "egrep",
            ignore_case="i" in options,
            around="^(?:{})$" if "x" in options else r"\b(?:{})\b" if "w" in options else "{}",
        )
        for expression in expressions
        for each in expression.split("\n")
    ]
    total, most = 0, call.number(options.get("m", "-1"))
    for name in names or ["-"]:
        if "s" in options and name != "-" and call.files.find(call.path(name)) is None:
            call.status = 1
            continue
        source, count, number = call.open(name), 0, 0
        label = f"{name}:" if (names[1:] or "H" in options) and "h" not in options else ""
        while count != most and (line := (yield from call.chunk(source, line=True))):
            line, number = line.removesuffix("\n"), number + 1
            call.machine.spend(number % 4 == 0)
            if any(matcher.search(line) for matcher in matchers) == ("v" in options):
                continue
            count += 1
            if "q" in options:
                return 0
            if not options.keys() & {"c", "l"}:
                found = [m.group() for each in matchers for m in each.finditer(line)] if "o" in options else [line]
                prefix = label + f"{number}:" * ("n" in options)
                call.print([prefix + each for each in found if each or "o" not in options])
        call.print([name] * bool(count) if "l" in options else [f"{label}{count}"] * ("c" in options))
        total += count
    return 2 if call.status else int(not total)


@program("wc")
def _wc(call: Call) -> Steps[int]:
    options, names = call.options("lwc")
    width, totals, failed = 9 * (len(options) != 1 or len(names) > 1), Counter[str](), 0

    def show(counts: Mapping[str, int], label: list[str]) -> None:
        call.print([" ".join([*(str(counts[key]).rjust(width) for key in "lwc" if key in (options or "lwc")), *label])])

    for label in [[name] for name in names] or [[]]:
        call.status = 0
        text = yield from call.read(label)
        if not call.status:
            totals.update(counts := {"l": text.count("\n"), "w": len(re.findall("[^ \t-\r]+", text)), "c": len(text)})
            show(counts, label)
        failed |= call.status
    if names[1:]:
        show(totals, ["total"])
    return failed


@program("paste")
def _paste(call: Call) -> Steps[int]:
    """Takes only `-s`, which joins the lines of one input."""
    options, names = call.options("sd:")
    if "s" not in options or names[1:] or len(separator := options.get("d", "\t")) != 1:
        raise call.unknown()
    lines = yield from call.lines(names)
    return call.print([separator.join(lines)] if lines else [])


@program("sort")
def _sort(call: Call) -> Steps[int]:
    """A key is one `-k FIRST` or `-k FIRST,LAST`."""
    options, names = call.options("rnuk:t:")
    fields, separator = re.fullmatch("([1-9])(?:,([1-9]))?", options.get("k", "1")), options.get("t", "")
    if not fields or len(call.given) > len(options) or separator[1:] or options.keys() >= {"k", "u"}:
        raise call.unknown()

    def key(line: str) -> tuple[float, str]:
        parts = line.split(separator) if separator else re.findall("[ \t]*[^ \t]+|[ \t]+", line)
        text = separator.join(parts[int(fields[1]) - 1 : int(fields[2]) if fields[2] else None])
        number = re.match(r" *-?[0-9]+(\.[0-9]+)?", text)
        return (float(number[0]) if number else 0, "") if "n" in options else (0, text)

    lines = sorted(sorted((yield from call.lines(names))), key=key)
    if "u" in options:
        lines = [next(same) for _, same in itertools.groupby(lines, key)]
    return 2 if call.status else call.print(lines[::-1] if "r" in options else lines)


@program("uniq")
def _uniq(call: Call) -> Steps[int]:
    options, names = call.options("cdu")
    groups = [(line, len(list(same))) for line, same in itertools.groupby((yield from call.lines(names[:1])))]
    kept = [(line, count) for line, count in groups if ("d" if count == 1 else "u") not in options]
    return call.print([f"{count:7} {line}" if "c" in options else line for line, count in kept])


@program("tac", "rev")
def _reverse(call: Call) -> Steps[int]:
    lines = re.findall("[^\n]*\n|[^\n]+", (yield from call.read(call.options("")[1])))
    call.machine.spend(len(lines) // 16)
    mirrored = (line.removesuffix("\n")[::-1] + "\n" * line.endswith("\n") for line in lines)
    call.write("".join(lines[::-1] if call.name == "tac" else mirrored))
    return call.status


@program("cut")
def _cut(call: Call) -> Steps[int]:
    options, names = call.options("d:f:c:b:s")
    ranges = []
    for part in (options.get("f") or options.get("c") or options.get("b", "")).split(","):
        first, dash, last = part.partition("-")
        last = last or ("9" * 9 if dash else first)
        ranges.append(range(call.number(first or (dash and "1")), call.number(last) + 1))
    separator = options.get("d", "\t")[:1] or "\0"
    for line in (yield from call.lines(names)):
        if "f" in options and separator not in line:
            call.print([line] * ("s" not in options))
            continue
        units = line.split(separator) if "f" in options else line
        kept = [unit for number, unit in enumerate(units, 1) if any(number in each for each in ranges)]
        call.print([(separator if "f" in options else "").join(kept)])
    return call.status


def _characters(text: str) -> str:
    def listed(match: re.Match[str]) -> str:
        return _CLASSES[match[1]] if match[1] else "".join(map(chr, range(ord(match[2]), ord(match[3]) + 1)))

    return re.sub(rf"(?s)\[:({'|'.join(_CLASSES)}):\]|(.)-(.)", listed, unescape(text))


@program("tr")
def _tr(call: Call) -> Steps[int]:
    options, sets = call.options("dsc", least=1, mixed=False)
    old, new = _characters(sets[0]), _characters("".join(sets[1:2]))
    if "c" in options:
        old = "".join(char for char in map(chr, range(256)) if char not in old)
    if not old or not (new or options.keys() & {"d", "s"}):
        raise call.unknown()
    table = (
        str.maketrans("", "", old)
        if "d" in options
        else str.maketrans(old, (new + new[-1:] * len(old) or old)[: len(old)])
    )
    while text := (yield from call.chunk(call.open())):
        text = text.translate(table)
        yield from call.emit(re.sub(rf"([{re.escape(new or old)}])\1+", r"\1", text) if "s" in options else text)
    return 0


@program("base64")
def _base64(call: Call) -> Steps[int]:
    options, names = call.options("dw:", "decode")
    data = (yield from call.read(names)).encode("latin-1")
    if options.keys() & {"d", "decode"}:
        try:
            call.write(base64.b64decode(data).decode("latin-1"))
        except binascii.Error:
            raise Failure("truncated input") from None
        return call.status
    text, width = base64.b64encode(data).decode(), abs(call.number(options.get("w", "76")))
    call.write("".join(text[at : at + width] + "\n" for at in range(0, len(text), width)) if width else text)
    return call.status


@program("md5sum", "sha1sum", "sha256sum", "sha512sum")
def _checksum(call: Call) -> Steps[int]:
    failed = 0
    for name in call.options("")[1] or ["-"]:
        call.status = 0
        data = (yield from call.read([name], _CANT_OPEN)).encode("latin-1")
        if not call.status:
            call.print([f"{hashlib.new(call.name.removesuffix('sum'), data).hexdigest()}  {name}"])
        failed |= call.status
    return failed


@program("cmp", "diff")
def _compare(call: Call) -> Steps[int]:
    """Only a quiet comparison can find a difference: the listing of one is not simulated."""
    options, names = call.options("s" if call.name == "cmp" else "q", least=2)
    left, right = (yield from call.read(names[:1])), (yield from call.read(names[1:2]))
    if call.status or left == right:
        return 2 * call.status
    if not options:
        raise call.unknown()
    call.print(lines_of(f"Files {names[0]} and {names[1]} differ" * (call.name == "diff")))
    return 1
