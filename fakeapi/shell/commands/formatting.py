"""The commands that print their arguments."""

import posixpath
import re

from ..machine import Steps
from ..words import unescape
from .call import Call, program

_CONVERSION = re.compile(r"(%[-+ #0]*[0-9]{0,4}(?:\.[0-9]{0,4})?.?)", re.S)


@program("echo")
def _echo(call: Call) -> int:
    arguments, flags = list(call.arguments), ""
    while arguments and re.fullmatch("-[neE]+", arguments[0]):
        flags += arguments.pop(0)
    text = " ".join(arguments) + "\n" * ("n" not in flags)
    call.write(unescape(text.partition("\\c")[0]) if "e" in flags else text)
    return 0


@program("printf")
def _printf(call: Call) -> int:
    arguments = call.arguments[call.arguments[:1] == ["--"] :]
    if not arguments or arguments[0] == "-v":
        raise call.unknown()
    parts, values = _CONVERSION.split(arguments[0]), arguments[:0:-1]
    while True:
        left = len(values)
        pieces = (_converted(call, part, values) if at % 2 else unescape(part, '"') for at, part in enumerate(parts))
        call.write("".join(pieces))
        if len(values) in (0, left):
            return call.status


def _converted(call: Call, conversion: str, values: list[str]) -> str:
    if conversion == "%%":
        return "%"
    value, letter = values.pop() if values else None, conversion[-1]
    if letter in "sbc":
        return f"{conversion[:-1]}s" % {"b": unescape(value or ""), "c": (value or "")[:1]}.get(letter, value or "")
    if letter in "diuxXo" and re.fullmatch("-?(0|[1-9][0-9]{0,17})", value or ""):
        return conversion % (int(value or "0") if letter in "di" else int(value or "0") % 2**64)
    if letter in "feg" and re.fullmatch(r"-?[0-9]{1,18}(\.[0-9]*)?", value or ""):
        return conversion % float(value or "0")
    raise call.unknown()


@program("seq")
def _seq(call: Call) -> int:
    arguments, separator = call.arguments, "\n"
    if arguments[:1] == ["-s"] and arguments[1:]:
        _, separator, *arguments = arguments
    elif arguments and arguments[0].startswith("-s"):
        separator, arguments = arguments[0][2:], arguments[1:]
    numbers = [call.number(each) for each in arguments]
    if not 1 <= len(numbers) <= 3 or numbers[1:-1] == [0]:
        raise call.unknown()
    step = numbers[1] if len(numbers) == 3 else 1
    values = range(numbers[0] if numbers[1:] else 1, numbers[-1] + (1 if step > 0 else -1), step)
    call.machine.spend(len(values) // 16)
    return call.print([separator.join(map(str, values))] if values else [])


@program("yes")
def _yes(call: Call) -> Steps[int]:
    line = " ".join(call.arguments or ["y"]) + "\n"
    while True:
        yield from call.emit(line * (1 + 4096 // len(line)))


@program("basename")
def _basename(call: Call) -> int:
    path, *suffix = call.options("", least=1)[1]
    name = posixpath.basename(path.rstrip("/")) or path[:1]
    return call.print([name.removesuffix("".join(suffix[:1])) or name])


@program("dirname")
def _dirname(call: Call) -> int:
    path = call.options("", least=1)[1][0]
    return call.print([posixpath.dirname(path.rstrip("/") or path[:1]) or "."])
