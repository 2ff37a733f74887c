"""Lets a container's script call a program of fakeapi's own, such as OpenShift's deployer, as a command."""

from collections import deque
from collections.abc import Callable
from contextlib import ExitStack

from fakeapi.runtime.program import Process, Program
from fakeapi.shell import from_shell, to_shell
from fakeapi.shell.commands.call import Call
from fakeapi.shell.machine import Steps, Wait

from .sandbox import Sandbox

_CALLS = "program calls"


def run_program(
    sandbox: Sandbox, program: Program, wake: Callable[[], object], at_close: ExitStack, call: Call
) -> Steps[int]:
    """Each call has notes of its own. Its number is in the shell's frame, so it finds its place after a restore."""
    if "call" not in call.frame:
        call.frame["call"] = sandbox.api.notes(sandbox.uid).get(_CALLS, 0) + 1
        sandbox.api.note(sandbox.uid, _CALLS, call.frame["call"])
    news: deque[str | int] = deque()

    def tell(line_or_code: str | int) -> None:
        news.append(line_or_code)
        wake()

    arguments = [from_shell(each) for each in call.arguments]
    process = Process(sandbox.kubelet.context, program, sandbox.pod, tell, tell, arguments, call.frame["call"])
    at_close.callback(process.kill)
    try:
        while True:
            yield Wait(lambda: news)
            call.machine.effects += 1
            if isinstance(item := news.popleft(), int):
                return item
            call.write(to_shell(f"{item}\n"), 2 if item.startswith("error: ") else 1)
    finally:
        process.kill()
