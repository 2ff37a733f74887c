"""The everyday parts of `sed` and `awk`."""

import re
from collections.abc import Callable
from typing import Any, NamedTuple

from .. import patterns
from ..machine import Steps
from ..words import unescape
from .call import Call, lines_of, program

_ADDRESS = r"[0-9]{1,9}|\$|/(?:[^/\\]|\\.)+/"
_SED_COMMAND = re.compile(
    rf"[\s;]*(?:({_ADDRESS})(?:,({_ADDRESS}))?)? *(!?) *"
    r"(?:([dpq]|[ai] +[^\\\n]+)|"
    r"s([^\\\n])((?:(?!\5)[^\\]|\\.)+)\5((?:(?!\5)[^\\]|\\.)*)\5([gpiI]*)) *(?:[;\n][\s;]*|$)",
    re.S,
)
_AWK_ITEM = r'\$[0-9]{1,4}|\$NF|NF|NR|"[^"]*"'
_AWK_PATTERN = r'/([^/]+)/|NR *== *([0-9]{1,9})|(END)|\$([0-9]) *== *"([^"\\]*)"'
_AWK_PROGRAM = re.compile(rf"\s*(?:{_AWK_PATTERN})?\s*\{{\s*print((?:[ ,]*(?:{_AWK_ITEM}))*)[\s;]*\}}\s*")


class _Edit(NamedTuple):
    first: str | None
    last: str | None
    negated: bool
    action: str
    pattern: Any
    replacement: str
    flags: str


def _edits(call: Call, script: str, *, extended: bool) -> list[_Edit]:
    edits, at = [], 0
    while at < len(script):
        if not (match := _SED_COMMAND.match(script, at)):
            raise call.unknown()
        first, last, negated, action, mark, old, new, flags = match.groups()
        pattern = None
        if mark:
            old = old.replace("\\" + mark, patterns.fixed(mark) if extended else mark)
            pattern = patterns.regex(old, extended=extended, ignore_case="i" in flags.lower())
        edits.append(_Edit(first, last, bool(negated), action or "s", pattern, new, flags))
        at = match.end()
    return edits


def _replacer(template: str) -> Callable[[Any], str]:
    def part(match: Any, token: str) -> str:
        if token == "&" or token[1].isdigit():
            group = 0 if token == "&" else int(token[1])
            return match.group(group) or "" if group <= len(match.groups()) else ""
        return {"n": "\n", "t": "\t"}.get(token[1], token[1])

    return lambda match: re.sub(r"(?s)&|\\.", lambda token: part(match, token[0]), template)


def _edited(edits: list[_Edit], text: str, *, quiet: bool, extended: bool) -> str:
    lines, printed, open_ranges = lines_of(text), list[str](), set[int]()

    def is_at(address: str) -> bool:
        if address[0] == "/":
            return bool(patterns.regex(address[1:-1], extended=extended).search(line))
        return number == (len(lines) if address == "$" else int(address))

    for number, line in enumerate(lines, 1):
        action, appended = "", list[str]()
        for index, edit in enumerate(edits):
            applies = index in open_ranges or edit.first is None or is_at(edit.first)
            if applies and edit.last:
                is_over = number >= int(edit.last) if edit.last.isdigit() else index in open_ranges and is_at(edit.last)
                (open_ranges.discard if is_over else open_ranges.add)(index)
            if applies == edit.negated:
                continue
            if (action := edit.action) == "s":
                line, count = edit.pattern.subn(_replacer(edit.replacement), line, int("g" not in edit.flags))
                action = "p" if count and "p" in edit.flags else ""
            if action[1:]:
                (printed if action[0] == "i" else appended).append(action[1:].lstrip())
                action = ""
            elif action == "p":
                printed.append(line)
            elif action:
                break
        if not quiet and action != "d":
            printed.append(line)
        printed += appended
        if action == "q":
            break
    return "\n".join(printed) + "\n" * (bool(printed) and (text.endswith("\n") or bool(appended)))


@program("sed")
def _sed(call: Call) -> Steps[int]:
    options, names = call.options("nEire:", least=0)
    scripts = [value for name, value in call.given if name == "e"] or names[:1]
    names, extended = names if "e" in options else names[1:], bool(options.keys() & {"E", "r"})
    edits = _edits(call, "\n".join(scripts), extended=extended)
    for group in [[name] for name in names] if "i" in options else [names]:
        text = yield from call.read(group)
        call.machine.spend(text.count("\n") * len(edits) // 4)
        text = _edited(edits, text, quiet="n" in options, extended=extended)
        if "i" not in options:
            call.write(text)
        elif not call.status:
            call.files.write(call.path(group[0]), text)
    return call.status


@program("awk")
def _awk(call: Call) -> Steps[int]:
    """Takes one rule that prints fields and text, such as `/port/ {print $1, $NF}`."""
    options, (script, *names) = call.options("F:", least=1, mixed=False)
    separator = unescape(options.get("F", " "))
    if not (rule := _AWK_PROGRAM.fullmatch(script)) or len(separator) != 1:
        raise call.unknown()
    items = re.findall(f"{_AWK_ITEM}|,", rule[6]) or ["$0"]
    records = list(enumerate((yield from call.lines(names)), 1))
    for number, line in (records[-1:] or [(0, "")]) if rule[3] else records:
        if (rule[1] and not patterns.regex(rule[1], extended=True).search(line)) or int(rule[2] or number) != number:
            continue
        fields = re.findall("[^ \t]+", line) if separator == " " else line.split(separator) if line else []
        values = {f"${index}": field for index, field in enumerate([line, *fields])}
        values |= {"$NF": [line, *fields][-1], "NF": str(len(fields)), "NR": str(number), ",": " "}
        if rule[4] and values.get(f"${rule[4]}", "") != rule[5]:
            continue
        call.print(["".join(unescape(item[1:-1]) if item[0] == '"' else values.get(item, "") for item in items)])
    return call.status
