"""The commands about time, the user, the host and the environment."""

import math
import re
import shlex
import time
from datetime import UTC, datetime

from ..errors import Unknown
from ..machine import SIGTERM, Steps, Wait
from .builtins import signal_number
from .call import Call, Failure, program

_UNITS = {"": 1, "s": 1, "m": 60, "h": 3600, "d": 86400}
_NEVER = 100 * 365 * 86400
_SHORTEST_SLEEP = 0.01


@program("true", "false", "sync")
def _constant(call: Call) -> int:
    return int(call.name == "false")


def _seconds(text: str) -> float:
    if text.lower() in ("inf", "infinity"):
        return math.inf
    if not (match := re.fullmatch(r"([0-9]+\.?[0-9]*|\.[0-9]+)([smhd]?)", text)):
        raise Failure(f"invalid number '{text}'")
    return float(match[1]) * _UNITS[match[2]]


@program("sleep", "usleep")
def _sleep(call: Call) -> Steps[int]:
    """In a loop that changes nothing, it sleeps through all the rounds until something else changes."""
    machine, idle_at = call.machine, call.shell.idle_at
    seconds = sum(map(_seconds, call.options("", least=1)[1])) / (1e6 if call.name == "usleep" else 1)
    if not seconds:
        return 0
    machine.sleeps += 1
    seconds = max(seconds, _SHORTEST_SLEEP)
    until = call.frame.setdefault("until", machine.now + seconds if seconds < _NEVER else None)
    if until is not None and idle_at == machine.effects:
        yield Wait(lambda: machine.effects != idle_at)
        until = call.frame["until"] = until + max(0, math.ceil((machine.now - until) / seconds)) * seconds
    yield Wait(until=until)
    del call.frame["until"]
    return 0


@program("timeout")
def _timeout(call: Call) -> Steps[int]:
    options, (length, *command) = call.options("s:", least=2, mixed=False)
    seconds, child = _seconds(length), call.shell.fork()
    until = call.frame.setdefault("deadline", call.machine.now + seconds if 0 < seconds < _NEVER else None)
    child.idle_at = -1
    task = child.spawn(child.start(command, {}, child.environment))
    try:
        yield Wait(lambda: task.status is not None, until)
        if task.status is None:
            call.machine.signal(task, signal_number(options["s"]) if "s" in options else SIGTERM)
            yield Wait(lambda: task.status is not None)
    finally:
        task.end(137)
    return task.status or 0


@program("date")
def _date(call: Call) -> int:
    call.arguments = ["-Idate" if each == "-I" else each for each in call.arguments]
    options, operands = call.options("uRI:d:", "utc")
    call.machine.clock_reads += 1
    if call.shell.variables.get("TZ") not in (None, "UTC") and "u" not in options:
        raise Unknown("the image has the time zones")
    if operands and not operands[0].startswith("+"):
        if re.search("[0-9]", operands[0]):
            raise call.unknown()
        raise Failure(f"invalid date '{operands[0]}'")
    if "d" in options and not re.fullmatch("@[0-9]{1,11}", options["d"]):
        raise call.unknown()
    now = int(options["d"][1:]) if "d" in options else int(call.machine.now)
    form = "%a, %d %b %Y %T %z" if "R" in options else "%a %b %e %T %Z %Y"
    if "I" in options:
        form = {"d": "%F", "h": "%FT%H+00:00", "m": "%FT%H:%M+00:00", "s": "%FT%T+00:00"}.get(options["I"][:1], "%N")
    form = operands[0][1:] if operands else form
    if re.search("%[^aAbBdDeFHIjmMnprRsStTuwyYzZ]|\0", form.replace("%%", "")):
        raise call.unknown()
    fields = datetime.fromtimestamp(now, UTC).timetuple()
    fixed = {"%s": str(now), "%Z": "UTC", "%z": "+0000"}
    return call.print([re.sub("%.", lambda match: fixed.get(match[0]) or time.strftime(match[0], fields), form)])


@program("hostname")
def _hostname(call: Call) -> int:
    options, operands = call.options("sif")
    if operands:
        raise call.unknown()
    name = call.host.hostname
    if "f" in options and call.host.domain:
        name = f"{name.partition('.')[0]}.{call.host.domain}"
    return call.print([call.host.address if "i" in options else name.partition(".")[0] if "s" in options else name])


@program("uname")
def _uname(call: Call) -> int:
    options, _ = call.options("sn")
    return call.print([" ".join(["Linux"] * ("s" in options or not options) + [call.host.hostname] * ("n" in options))])


@program("pwd")
def _pwd(call: Call) -> int:
    return call.print([call.shell.working_folder()])


@program("id", "whoami")
def _id(call: Call) -> int:
    """Only root's name is known, since the image has the others."""
    options, operands = call.options("ugGn")
    host, user, group = call.host, call.host.user, call.host.group
    if host.lenient:
        user, group = user or 0, group or 0
    if user is None or operands or (group is None and "u" not in options):
        raise Unknown("the image chooses the user")
    groups = list(dict.fromkeys([group or 0, *host.groups]))
    if call.name == "whoami" or "n" in options:
        if group if "g" in options else user:
            raise Unknown("the image has the names of users")
        return call.print(["root"])
    if options:
        return call.print([" ".join(map(str, [user] if "u" in options else groups[: 1 if "g" in options else None]))])
    shown = [f"{number}{'' if number else '(root)'}" for number in (user, *groups)]
    return call.print([f"uid={shown[0]} gid={shown[1]} groups={','.join(shown[1:])}"])


@program("env")
def _env(call: Call) -> Steps[int]:
    options, operands = call.options("iu:", mixed=False)
    environment = {} if "i" in options else call.shell.environment
    for _, name in call.given:
        environment.pop(name, None)
    while operands and "=" in operands[0]:
        name, _, environment[name] = operands.pop(0).partition("=")
    if operands:
        return (yield from call.shell.start(operands, call.frame, environment))
    return call.print([f"{name}={value}" for name, value in environment.items()])


@program("printenv")
def _printenv(call: Call) -> Steps[int]:
    if not (names := call.options("")[1]):
        return (yield from _env(call))
    values = [value if name in call.shell.exported else None for name in names for value in [call.shell.get(name)]]
    call.print([value for value in values if value is not None])
    return int(None in values)


@program("nohup", "busybox")
def _wrapper(call: Call) -> Steps[int]:
    return call.shell.execute(call.options("", least=1, mixed=False)[1], call.frame, functions=False)


@program("xargs")
def _xargs(call: Call) -> Steps[int]:
    options, command = call.options("rn:I:", mixed=False)
    command, lines = command or ["echo"], (yield from call.lines([]))
    if "I" in options:
        commands = [[each.replace(options["I"], line.lstrip(" \t")) for each in command] for line in lines if line]
    else:
        try:
            items = shlex.split("\n".join(lines))
        except ValueError:
            raise call.unknown() from None
        size = max(1, call.number(options["n"]) if "n" in options else len(items))
        commands = [command + items[at : at + size] for at in range(0, max(len(items), "r" not in options), size)]
    for each in commands:
        if (yield from call.shell.start(each, {}, call.shell.environment)):
            call.status = 123
    return call.status
