"""Runs the commands of a script. Each notes in its frame how far it has come, so that a saved shell can carry on."""

import contextlib
import errno
import posixpath
import re
from collections.abc import Callable
from functools import partial
from typing import Any

from . import patterns, syntax, words
from .commands import BUILTINS, PROGRAMS, SPECIAL
from .commands.call import Call, Failure
from .commands.conditions import conditional
from .errors import MAX_DEPTH, Exit, LeaveLoop, Return, ShellError, Unknown, UnknownFile
from .expansion import fields_of, pattern_of, text_of
from .invocation import SHELLS, advice, run_shell
from .machine import Pipe, Steps, Stream, Task, Wait
from .state import Frame, State

PROGRAM_FOLDERS = ("", "/bin", "/sbin", "/usr/bin", "/usr/sbin", "/usr/local/bin")
_DECLARATIONS = ("export", "local", "readonly")
_STOP_ON_ERROR = (syntax.Simple, syntax.Subshell, syntax.Pipeline, syntax.Conditional)


class Shell(State):
    def spawn(self, steps: Steps[int], pid: int = 0) -> Task:
        """Makes this shell a task of its own."""
        task = self.machine.spawn(steps, pid)
        task.catch, task.save = self.catch, lambda: self.save() if task.status is None else task.status
        return task

    def load(self, saved: dict[str, Any]) -> None:
        super().load(saved)
        for descriptor, operator, target in self.kept:
            with contextlib.suppress(Unknown):
                self._open(descriptor, operator, target, again=True)
        for pid, source, status, job in saved["jobs"]:
            if status is None:
                self._start_job(source, pid, job)
            else:
                self._start_job(":", pid).end(status)

    def main(self, steps: Steps[int]) -> Steps[int]:
        """Runs the whole life of a shell: `steps`, and then its trap on EXIT."""
        frame = self._enter()
        while True:
            try:
                if "status" not in frame:
                    frame["status"] = self.status = yield from steps
                frame.setdefault("trap", self.traps.pop("0", ""))
                if frame["trap"]:
                    yield from self._run_trap(frame)
                return int(frame["status"])
            except (Exit, Return) as leaving:
                frame["status"] = self.status = leaving.status
            except LeaveLoop:
                frame["status"] = 0
            except ShellError as error:
                frame["status"] = self.status = 1 if self.is_bash else 2
                self.complain(str(error))
            if "trap" in frame:
                return int(frame["status"])

    def _run_trap(self, frame: Frame) -> Steps[None]:
        outer, self.status_before_trap = self.status_before_trap, frame["status"]
        try:
            yield from self.run_text(frame["trap"])
        finally:
            self.status_before_trap = outer

    def _enter(self) -> Frame:
        self.frames.append(frame := self.resumed.pop(0) if self.resumed else {})
        return frame

    def run_text(self, script: str) -> Steps[int]:
        return self.run(syntax.parse(script))

    def capture(self, script: str) -> Steps[str]:
        child = self.fork()
        child.streams[1] = output = Pipe(bounded=False)
        child.options["e"] = child.is_tested = False
        self.substituted = yield from child.main(child.run_text(re.sub(r"^\s*<(?![<(])", "cat ", script)))
        return output.take().rstrip("\n").replace("\0", "")

    def run(self, command: syntax.Command, *, tested: bool = False) -> Steps[int]:
        if self.depth >= MAX_DEPTH:
            raise Unknown("the script is nested too deeply")
        frame, was_tested, streams = self._enter(), self.is_tested, self.streams
        self.depth += 1
        self.is_tested = was_tested or tested
        try:
            if isinstance(command, syntax.Simple):
                self.status = yield from self._simple(command, frame)
            elif not command.redirects or (yield from self._redirect(command, frame)):
                self.status = yield from _COMPOUNDS[type(command)](self, command, frame)
            else:
                self.status = 1
            fails = self.status and self.options.get("e") and not self.is_tested
            if fails and isinstance(command, _STOP_ON_ERROR) and not getattr(command, "negated", False):
                raise Exit(self.status)
            return self.status
        finally:
            self.frames.pop()
            self.depth -= 1
            self.is_tested = was_tested
            if command.redirects and not frame.get("keeps streams"):
                self.streams = streams

    def _redirect(self, command: syntax.Command, frame: Frame) -> Steps[bool]:
        """Says whether all succeeded. Files that were opened before the shell was saved are not emptied again."""
        self.streams, done = dict(self.streams), []
        for descriptor, operator, word in command.redirects:
            target = yield from text_of(self, word)
            if not self._open(descriptor, operator, target, again="opened" in frame):
                return False
            done.append([descriptor, operator, target])
        inputs = [self.streams[each[0]] for each in command.redirects if each[1] in ("<", "<<", "<<<")]
        _keep_unread([each for each in inputs if isinstance(each, Pipe) and each.closed], frame, "inputs")
        frame["opened"] = done
        return True

    def _open(self, descriptor: int, operator: str, target: str, *, again: bool) -> bool:
        streams = self.streams
        try:
            if operator in ("<<", "<<<"):
                streams[descriptor] = Pipe(target + "\n" * (operator == "<<<"), closed=True)
            elif operator in (">&", "<&") and re.fullmatch("-|[0-9]{1,4}", target):
                if target != "-" and int(target) not in streams:
                    self.complain(f"{target}: Bad file descriptor")
                    return False
                streams[descriptor] = Stream() if target == "-" else streams[int(target)]
            elif operator == "<":
                streams[descriptor] = self.reader(target)
            else:
                streams[descriptor] = self.writer(target, append=">>" in operator or again)
                if "&" in operator:
                    streams[2] = streams[descriptor]
        except OSError as error:
            absent = "no such file" if operator == "<" else "nonexistent directory"
            why = absent if error.errno in (errno.ENOENT, errno.ENOTDIR) else error.strerror
            self.complain(f"can't {'open' if operator == '<' else 'create'} {target}: {why}")
            return False
        return True

    def _simple(self, command: syntax.Simple, frame: Frame) -> Steps[int]:
        self.machine.spend()
        if "status" not in frame:
            outer = self.streams
            try:
                frame["status"] = yield from self._expand_and_execute(command, frame)
            except Unknown as unknown:
                if not self.machine.host.lenient:
                    raise
                self.write(advice(unknown), 2)
                frame["status"] = 1 if isinstance(unknown, UnknownFile) else 127
            if not frame.get("keeps streams"):
                self.streams = outer
            if (output := outer.get(1)) is not None and output.is_full:
                yield Wait(lambda: not output.is_full)
        while self.signals or "trap" in frame:
            if "trap" not in frame:
                frame["trap"], self.status = self.traps.get(self.signals.pop(0), ""), frame["status"]
            yield from self._run_trap(frame)
            del frame["trap"]
        return int(frame["status"])

    def _expand_and_execute(self, command: syntax.Simple, frame: Frame) -> Steps[int]:
        self.substituted = None
        if "command" not in frame:
            fields: list[str] = []
            for word in command.words:
                if fields and fields[0] in _DECLARATIONS and words.assignment(word):
                    fields.append((yield from text_of(self, word)))
                else:
                    fields += yield from fields_of(self, word)
            hidden, traced = {}, []
            for name, word in command.assignments:
                value = yield from text_of(self, word)
                traced.append(f"{name}={_quoted(value)}")
                if fields and (fields[0] not in SPECIAL or fields[0] == "exec"):
                    hidden[name] = [self.variables.get(name), name in self.exported]
                    self.exported[name], self.variables[name] = True, value
                else:
                    self.set(name, value)
            if self.options.get("x"):
                self.write(f"+ {' '.join([*traced, *map(_quoted, fields)])}\n", 2)
            frame["command"], frame["hidden"] = fields, hidden
        try:
            if command.redirects and not (yield from self._redirect(command, frame)):
                if frame["command"][:1] and frame["command"][0] in SPECIAL and not self.is_bash:
                    raise Exit(1)
                return 1
            return (yield from self.execute(frame["command"], frame)) if frame["command"] else self.substituted or 0
        finally:
            for name, (value, was_exported) in frame["hidden"].items():
                self.variables[name] = value
                if not was_exported:
                    self.exported.pop(name, None)

    def execute(self, command: list[str], frame: Frame, *, functions: bool = True) -> Steps[int]:
        """Runs a function, a built-in command or a program."""
        name = command[0]
        if functions and name in self.functions:
            return (yield from self._call_function(command, frame))
        if name in BUILTINS:
            return (yield from self._call(BUILTINS[name], command, frame))
        if (reply := self.machine.host.scripted(command)) is not None:
            self.write(reply[0])
            self.write(reply[1], 2)
            return reply[2]
        folder, program = posixpath.split(name)
        if folder not in PROGRAM_FOLDERS or (folder and self.machine.files.known(name)):
            return (yield from self._run_file(command, frame))
        if program in SHELLS:
            return (yield from self._in_new_shell(command, frame))
        if function := self.machine.host.programs.get(program) or PROGRAMS.get(program):
            return (yield from self._call(function, [program, *command[1:]], frame))
        for place in (self.variables.get("PATH") or "").split(":"):
            if not folder and name and self.machine.files.known(path := self.path(f"{place or '.'}/{name}")):
                return (yield from self._run_file([path, *command[1:]], frame))
        raise Unknown(f"it runs {name}", command)

    def start(self, command: list[str], frame: Frame, environment: dict[str, str]) -> Steps[int]:
        """Runs a program with another environment."""
        child = self._child(frame, environment)
        return (yield from child.main(child.run(syntax.Simple([(words.Text(each, True),) for each in command]))))

    def _call(self, function: Callable[[Call], Steps[int] | int], command: list[str], frame: Frame) -> Steps[int]:
        call = Call(self, command[0], command[1:], frame)
        try:
            result = function(call)
            return result if isinstance(result, int) else (yield from result)
        except Failure as failure:
            return call.fail(str(failure), failure.status)
        except OSError as error:
            return call.fail(str(error.strerror))

    def _call_function(self, command: list[str], frame: Frame) -> Steps[int]:
        if "arguments" not in frame:
            frame["arguments"], frame["body"], self.arguments = self.arguments, self.functions[command[0]], command[1:]
            self.scopes.append({})
        try:
            return (yield from self.run_text(frame["body"]))
        except Return as returned:
            return returned.status
        finally:
            self.arguments = frame["arguments"]
            self.variables.update(self.scopes.pop())

    def _run_file(self, command: list[str], frame: Frame) -> Steps[int]:
        try:
            entry = self.machine.files.get(self.path(command[0]))
        except UnknownFile:
            raise Unknown(f"it runs {command[0]}", command) from None
        except OSError:
            self.complain(f"{command[0]}: not found")
            return 127
        if entry.is_folder or not entry.mode & 0o111:
            self.complain(f"{command[0]}: Permission denied")
            return 126
        first = entry.data.partition("\n")[0]
        interpreter = first[2:].replace("/usr/bin/env ", "").split() if first.startswith("#!") else ["sh"]
        if "\0" in first or not interpreter or posixpath.basename(interpreter[0]) not in SHELLS:
            raise Unknown(f"it runs {command[0]}", command)
        return (yield from self._in_new_shell([*interpreter, *command], frame))

    def _child(self, frame: Frame, environment: dict[str, str]) -> "Shell":
        """Returns the shell of a new program. That keeps the process ID, unless this shell has more to do after it."""
        child = Shell(self.machine, environment, self.folder, dict(self.streams))
        is_last = not self.traps and all(each.get("is last", True) for each in self.frames)
        child.pid, child.depth = self.pid + (not (is_last or frame.get("replaces"))), self.depth + 3
        child.idle_at, child.umask, self.child = self.idle_at, self.umask, child
        return self._adopted(child, frame)

    def _adopted(self, child: "Shell", frame: Frame) -> "Shell":
        if (saved := frame.get("children")) and isinstance(saved[0], dict):
            child.load(saved[0])
        frame["children"] = [child.save]
        return child

    def _in_new_shell(self, command: list[str], frame: Frame) -> Steps[int]:
        child = self._child(frame, self.environment)
        try:
            return (yield from child.main(run_shell(child, command)))
        finally:
            self.child = None

    def _block(self, command: syntax.Block, frame: Frame) -> Steps[int]:
        status = 0
        for index in range(frame.get("at", 0), len(command.commands)):
            frame["at"], frame["is last"] = index, index == len(command.commands) - 1
            status = yield from self.run(command.commands[index])
        return status

    def _and_or(self, command: syntax.AndOr, frame: Frame) -> Steps[int]:
        first, last = frame.get("at", 0), len(command.operators)
        for index in range(first, last + 1):
            if index == first or (self.status == 0) == (command.operators[index - 1] == "&&"):
                frame["at"], frame["is last"] = index, index == last
                yield from self.run(command.commands[index], tested=index < last)
        return self.status

    def _pipeline(self, command: syntax.Pipeline, frame: Frame) -> Steps[int]:
        if len(command.commands) == 1:
            return int(not (yield from self.run(command.commands[0], tested=True)))
        pipes = [None, *(Pipe() for _ in command.commands[1:]), None]
        _keep_unread([pipe for pipe in pipes if pipe is not None], frame, "pipes")
        saved, tasks = frame.get("children"), []
        for index, member in enumerate(command.commands):
            child, state = self.fork(), saved[index] if saved else None
            child.is_tested = self.is_tested or command.negated
            if isinstance(state, dict):
                child.load(state)
            tasks.append(child.spawn(child._piped(member, pipes[index], pipes[index + 1], state)))
        frame["children"] = [task.save for task in tasks]
        try:
            yield Wait(lambda: all(task.status is not None for task in tasks))
        finally:
            for task in tasks:
                task.end(137)
        statuses = [task.status or 0 for task in reversed(tasks)]
        status = next(filter(None, statuses), 0) if self.options.get("pipefail") else statuses[0]
        return int(not status) if command.negated else status

    def _piped(self, command: syntax.Command, source: Pipe | None, sink: Pipe | None, saved: object) -> Steps[int]:
        self.streams |= {number: pipe for number, pipe in enumerate((source, sink)) if pipe is not None}
        try:
            return saved if isinstance(saved, int) else (yield from self.main(self.run(command)))
        finally:
            if source is not None:
                source.broken = True
            if sink is not None:
                sink.closed = True

    def _subshell(self, command: syntax.Subshell, frame: Frame) -> Steps[int]:
        child = self._adopted(self.fork(), frame)
        return (yield from child.main(child.run(command.body)))

    def _background(self, command: syntax.Background, frame: Frame) -> Steps[int]:
        yield from ()
        self.machine.spend()
        self.last_job = self._start_job(command.source).pid
        return 0

    def _start_job(self, source: str, pid: int = 0, saved: dict[str, Any] | None = None) -> Task:
        child = self.fork()
        child.streams[0] = Stream()
        if saved is not None:
            child.load(saved)
        task = child.spawn(child.main(child.run_text(source)), pid)
        for ended in [pid for pid, (_, job) in self.jobs.items() if job.status is not None][:-32]:
            del self.jobs[ended]
        self.jobs[task.pid] = source, task
        return task

    def _if(self, command: syntax.If, frame: Frame) -> Steps[int]:
        if "holds" not in frame:
            frame["holds"] = (yield from self.run(command.condition, tested=True)) == 0
        return (yield from self.run(command.then if frame["holds"] else command.otherwise))

    def _round(self, body: syntax.Command, frame: Frame) -> Steps[bool]:
        """Runs the body of a loop, and says whether the loop goes on."""
        frame["is last"] = False
        self.loops += 1
        try:
            frame["status"] = yield from self.run(body)
        except LeaveLoop as leaving:
            if leaving.levels > 1 and self.loops > 1:
                leaving.levels -= 1
                raise
            frame["status"] = 0
            return leaving.continues
        finally:
            self.loops -= 1
        return True

    def _while(self, command: syntax.While, frame: Frame) -> Steps[int]:
        """A round that changes nothing would repeat for ever, so the next one waits until something else does."""
        machine, outer = self.machine, self.idle_at
        self.idle_at = -1
        try:
            while True:
                effects, reads, sleeps, began = machine.effects, machine.clock_reads, machine.sleeps, machine.now
                is_whole = not self.resumed
                if not frame.get("in body"):
                    if ((yield from self.run(command.condition, tested=True)) == 0) == command.until:
                        break
                    frame["in body"] = True
                if not (yield from self._round(command.body, frame)):
                    break
                frame["in body"], self.idle_at = False, -1
                if command.step is not None:
                    yield from self.run(command.step, tested=True)
                if machine.effects != effects or not is_whole:
                    continue
                if machine.now == began:
                    until = machine.now // 1 + 1 if machine.clock_reads != reads else None
                    yield Wait(partial(self._has_changed, effects), until)
                elif machine.clock_reads == reads and machine.sleeps == sleeps + 1:
                    self.idle_at = effects
        finally:
            self.idle_at = outer
        return int(frame.get("status", 0))

    def _has_changed(self, effects: int) -> bool:
        return self.machine.effects != effects

    def _for(self, command: syntax.For, frame: Frame) -> Steps[int]:
        if "values" not in frame:
            values = []
            for word in command.values:
                values += yield from fields_of(self, word)
            frame["values"] = values
        for index in range(frame.get("at", 0), len(frame["values"])):
            if frame.get("at") != index:
                frame["at"] = index
                self.set(command.name, frame["values"][index])
            if not (yield from self._round(command.body, frame)):
                break
        return int(frame.get("status", 0))

    def _case(self, command: syntax.Case, frame: Frame) -> Steps[int]:
        if "at" not in frame:
            subject = yield from text_of(self, command.subject)
            for index, word in ((index, word) for index, item in enumerate(command.items) for word in item[0]):
                if patterns.glob((yield from pattern_of(self, word))).fullmatch(subject):
                    frame["at"] = index
                    break
            else:
                return 0
        return (yield from self.run(command.items[frame["at"]][1]))

    def _define(self, command: syntax.Function, frame: Frame) -> Steps[int]:
        yield from ()
        self.functions[command.name] = command.source
        return 0

    def _conditional(self, command: syntax.Conditional, frame: Frame) -> Steps[int]:
        self.machine.spend()
        return conditional(self, command.words)

    def _unsupported(self, command: syntax.Unsupported, frame: Frame) -> Steps[int]:
        raise Unknown(command.why)

    def _malformed(self, command: syntax.Malformed, frame: Frame) -> Steps[int]:
        raise ShellError(f"syntax error: {command.why}")


def _keep_unread(pipes: list[Pipe], frame: Frame, key: str) -> None:
    """Makes what is in some pipes part of a frame, and gives them back what they held when that was saved."""
    for pipe, saved in zip(pipes, frame.get(key, ()), strict=False):
        pipe.load(saved)
    frame[key] = [pipe.save for pipe in pipes]


def _quoted(text: str) -> str:
    return text if re.fullmatch(r"[\w%+,./:@-]+", text) else "'" + text.replace("'", "'\"'\"'") + "'"


_COMPOUNDS: dict[type, Callable[[Shell, Any, Frame], Steps[int]]] = {
    syntax.Block: Shell._block,
    syntax.AndOr: Shell._and_or,
    syntax.Pipeline: Shell._pipeline,
    syntax.Subshell: Shell._subshell,
    syntax.Background: Shell._background,
    syntax.If: Shell._if,
    syntax.While: Shell._while,
    syntax.For: Shell._for,
    syntax.Case: Shell._case,
    syntax.Function: Shell._define,
    syntax.Conditional: Shell._conditional,
    syntax.Unsupported: Shell._unsupported,
    syntax.Malformed: Shell._malformed,
}
