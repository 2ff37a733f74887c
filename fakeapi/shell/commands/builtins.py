"""The commands that act on the shell itself."""

import re

from ..errors import Exit, LeaveLoop, Return, ShellError, Unknown
from ..expansion import calculate, delimiter
from ..machine import SIGKILL, Steps, Wait
from ..state import State
from ..words import NAME
from .call import BUILTINS, PROGRAMS, Call, Failure, builtin, program

_SIGNALS = {"EXIT": 0, "HUP": 1, "INT": 2, "QUIT": 3, "ABRT": 6, "KILL": 9, "USR1": 10, "USR2": 12, "PIPE": 13}
_SIGNALS |= {"ALRM": 14, "TERM": 15}
_LONG_OPTIONS = {"errexit": "e", "nounset": "u", "xtrace": "x", "noglob": "f", "allexport": "a"}
_LONG_OPTIONS |= {"pipefail": "pipefail"}
_OF_BASH = {"errtrace": "E", "functrace": "T"}
"""These act only on traps that are not simulated."""


def signal_number(name: str) -> int:
    if re.fullmatch("[0-9]{1,2}", name):
        return int(name)
    if (number := _SIGNALS.get(name.upper().removeprefix("SIG"))) is None:
        raise Unknown(f"the signal {name} is not simulated")
    return number


def set_options(shell: State, arguments: list[str], more: str = "") -> list[str] | None:
    """Applies options such as `-eo pipefail`. Returns the operands, or None if there are none and no `--` either."""
    rest, known = list(arguments), _LONG_OPTIONS | _OF_BASH if shell.is_bash else _LONG_OPTIONS
    while rest and rest[0].startswith(("-", "+")):
        if (word := rest.pop(0)) in ("-", "--"):
            return rest
        for letter in word[1:]:
            option = known.get(rest.pop(0), "") if letter == "o" and rest else letter
            if option not in (*known.values(), *more):
                raise Unknown(f"the shell option {word} is not simulated")
            shell.options[option] = word[0] == "-"
    return rest or None


@builtin("set")
def _set(call: Call) -> int:
    if not call.arguments:
        return call.print([f"{name}='{value}'" for name, value in sorted(call.shell.variables.items()) if value])
    if (operands := set_options(call.shell, call.arguments)) is not None:
        call.shell.arguments = operands
        call.machine.effects += 1
    return 0


def _count(call: Call, default: int) -> int:
    if call.arguments and not re.fullmatch("[0-9]{1,9}", call.arguments[0]):
        raise ShellError(f"{call.name}: line 0: Illegal number: {call.arguments[0]}")
    return int(call.arguments[0]) if call.arguments else default


@builtin(":")
def _nothing(call: Call) -> int:
    return 0


@builtin("exit", "return")
def _exit(call: Call) -> int:
    if call.name == "return":
        raise Return(_count(call, call.shell.status) % 256)
    before = call.shell.status_before_trap
    raise Exit(_count(call, call.shell.status if before is None else before) % 256)


@builtin("break", "continue")
def _break(call: Call) -> int:
    if call.shell.loops:
        raise LeaveLoop(_count(call, 1), continues=call.name == "continue")
    return 0


@builtin("shift")
def _shift(call: Call) -> int:
    if (count := _count(call, 1)) > len(call.shell.arguments):
        return 1
    call.shell.arguments = call.shell.arguments[count:]
    call.machine.effects += 1
    return 0


@builtin("export", "readonly", "local")
def _declare(call: Call) -> int:
    shell = call.shell
    _, operands = call.options("", least=1, mixed=False)
    if call.name == "local" and not shell.scopes:
        raise ShellError("local: line 0: not in a function")
    for operand in operands:
        name, equals, value = operand.partition("=")
        if not re.fullmatch(NAME, name):
            raise ShellError(f"{call.name}: line 0: {name}: bad variable name")
        if call.name == "local":
            shell.scopes[-1].setdefault(name, shell.variables.get(name))
        if equals or call.name == "local":
            shell.set(name, value if equals else None)
        if call.name != "local":
            (shell.exported if call.name == "export" else shell.readonly)[name] = True
    return 0


@builtin("unset")
def _unset(call: Call) -> int:
    options, names = call.options("fv")
    for name in names:
        if "f" in options:
            call.shell.functions.pop(name, None)
        else:
            call.shell.set(name, None)
            call.shell.exported.pop(name, None)
    return 0


@builtin("let", "((")
def _let(call: Call) -> int:
    if call.name == "((" and not call.shell.is_bash:
        raise Unknown("the image decides whether its sh knows `((`")
    values = [calculate(call.shell, expression) for expression in call.arguments]
    return int(not values or not values[-1])


@builtin("eval")
def _eval(call: Call) -> Steps[int]:
    return call.shell.run_text(" ".join(call.arguments))


@builtin(".", "source")
def _source(call: Call) -> Steps[int]:
    if len(call.arguments) != 1:
        raise call.unknown()
    try:
        script = call.frame.get("script") or call.files.read(call.path(call.arguments[0]))
    except OSError as error:
        raise ShellError(f"{call.name}: line 0: can't open '{call.arguments[0]}': {error.strerror}") from None
    call.frame["script"] = script
    try:
        return (yield from call.shell.run_text(script))
    except Return as returned:
        return returned.status


@builtin("exec")
def _exec(call: Call) -> Steps[int]:
    _, command = call.options("", mixed=False)
    if not command:
        call.frame["keeps streams"] = True
        call.shell.kept = [*call.shell.kept, *call.frame.get("opened", ())][-64:]
        return 0
    call.shell.traps = {signal: action for signal, action in call.shell.traps.items() if not action}
    call.frame["replaces"] = True
    raise Exit((yield from call.shell.execute(command, call.frame, functions=False)))


@builtin("command")
def _command(call: Call) -> Steps[int]:
    options, command = call.options("v", least=1, mixed=False)
    if "v" not in options:
        return (yield from call.shell.execute(command, call.frame, functions=False))
    if command[0] in BUILTINS or command[0] in call.shell.functions:
        return call.print(command[:1])
    return _which(Call(call.shell, "which", command, call.frame))


@program("which")
def _which(call: Call) -> int:
    _, names = call.options("", least=1)
    if any(name not in PROGRAMS and name != "sh" for name in names):
        raise call.unknown()
    return call.print([f"/bin/{name}" for name in names])


@builtin("cd")
def _cd(call: Call) -> int:
    shell = call.shell
    name = call.arguments[0] if call.arguments else shell.get("HOME") or "/"
    if goes_back := name == "-":
        name = shell.get("OLDPWD") or "."
    if name.startswith("-"):
        raise call.unknown()
    try:
        if not call.files.get(path := call.path(name or ".")).is_folder:
            raise NotADirectoryError(0, "Not a directory")
    except OSError as error:
        shell.complain(f"cd: line 0: can't cd to {name}: {error.strerror}")
        return 2
    call.machine.effects += shell.folder != path
    if shell.folder:
        shell.variables["OLDPWD"] = shell.folder
    shell.folder = path
    return call.print([path] * goes_back)


@builtin("umask")
def _umask(call: Call) -> int:
    if not call.arguments:
        return call.print([f"{call.shell.umask:04o}"])
    if not re.fullmatch("0?[0-7]{1,3}", call.arguments[0]):
        raise call.unknown()
    call.shell.umask = int(call.arguments[0], 8)
    return 0


@builtin("read")
def _read(call: Call) -> Steps[int]:
    options, names = call.options("rp:")
    if call.host.terminal:
        call.write(options.get("p", ""), 2)
    line = yield from call.chunk(call.open(), line=True)
    while "r" not in options and re.search(r"(?<!\\)(\\\\)*\\\n", line):
        line = line[:-2] + (yield from call.chunk(call.open(), line=True))
    call.machine.effects += bool(line)
    rest = line.removesuffix("\n")
    separators = " \t\n" if (ifs := call.shell.variables.get("IFS")) is None else ifs
    if not names:
        names, separators = ["REPLY"], ""
    rest = rest.strip("".join(char for char in separators if char in " \t\n"))
    values = re.split(delimiter(separators), rest, maxsplit=len(names) - 1) if separators and names[1:] else [rest]
    for name, value in zip(names, [*values, *[""] * len(names)], strict=False):
        call.shell.set(name, value if "r" in options else re.sub(r"\\(.)", r"\1", value))
    return int(not line.endswith("\n"))


@builtin("getopts")
def _getopts(call: Call) -> int:
    """Takes options that are known, and written one to a word."""
    shell, (letters, name, *given) = call.shell, call.options("", least=2, mixed=False)[1]
    at = max(1, call.number(shell.variables.get("OPTIND") or "1"))
    word, *rest = (given or shell.arguments)[at - 1 :] or [""]
    if is_over := not word.startswith("-") or word in ("-", "--"):
        letter, value, taken = "?", None, int(word == "--")
    elif f"{(letter := word[1])}:" in letters and (word[2:] or rest):
        value, taken = word[2:] or rest[0], 1 if word[2:] else 2
    elif letter.isalnum() and letter in letters and f"{letter}:" not in letters and not word[2:]:
        value, taken = "", 1
    else:
        raise call.unknown()
    for variable, content in ((name, letter), ("OPTARG", value), ("OPTIND", str(at + taken))):
        shell.set(variable, content)
    return int(is_over)


@builtin("trap")
def _trap(call: Call) -> int:
    arguments = call.arguments[call.arguments[:1] == ["--"] :]
    if not arguments:
        raise call.unknown()
    action, *signals = arguments if arguments[1:] else ["-", *arguments]
    for number in map(signal_number, signals):
        if action == "-":
            call.shell.traps.pop(str(number), None)
        elif number != SIGKILL:
            call.shell.traps[str(number)] = action
    return 0


@builtin("wait")
def _wait(call: Call) -> Steps[int]:
    shell = call.shell
    pids = [call.number(each) for each in call.options("")[1]]
    tasks = [task for pid, (_, task) in shell.jobs.items() if not pids or pid in pids]
    yield Wait(lambda: shell.signals or all(task.status is not None for task in tasks))
    if shell.signals:
        return 128 + int(shell.signals[0])
    if not pids:
        shell.jobs.clear()
        return 0
    return shell.jobs[pids[-1]][1].status or 0 if pids[-1] in shell.jobs else 127


@program("kill")
def _kill(call: Call) -> Steps[int]:
    arguments, signal = list(call.arguments), "TERM"
    if arguments[:1] == ["-s"] and arguments[1:]:
        _, signal, *arguments = arguments
    elif arguments and arguments[0].startswith("-"):
        signal = arguments.pop(0)[1:]
    number = signal_number(signal)
    for pid in map(call.number, arguments):
        task = call.machine.tasks.get(pid)
        if pid == 1 and call.host.signal_main is not None:
            if number:
                call.host.signal_main(number)
        elif task is not None and task.status is None:
            if number:
                call.machine.signal(task, number)
        elif pid in call.shell.jobs:
            raise Failure(f"can't kill pid {pid}: No such process")
        else:
            raise call.unknown()
    if not arguments:
        raise call.unknown()
    yield Wait(lambda: True)  # it may have ended its own shell
    return 0
