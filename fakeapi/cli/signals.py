"""Stopping on a signal, and passing signals on to a child."""

import signal
import subprocess
from collections.abc import Callable, Iterable, Mapping, Sequence

_STOPPING = ("SIGINT", "SIGTERM", "SIGHUP")
_PASSED_ON = (*_STOPPING, "SIGQUIT", "SIGUSR1", "SIGUSR2")
_SENT_BY_KERNEL = 0x80  # Linux's SI_KERNEL


class Stopped(BaseException):
    def __init__(self, number: int) -> None:
        super().__init__(number)
        self.number = number


class StopRequests:
    """The first signal raises `Stopped` in the main thread. Later ones must not cut the clean-up short."""

    def __init__(self) -> None:
        self._number = 0
        _handle(_STOPPING, self._receive)

    def _receive(self, number: int) -> None:
        if not self._number:
            self._number = number
            self.check()

    def check(self) -> None:
        """Python drops an exception that is raised inside a finalizer, and imports run many of those."""
        if self._number:
            raise Stopped(self._number)

    def ignore(self) -> None:
        """The clean-up has begun for another reason."""
        self._number = self._number or signal.SIGTERM


def run_child(command: Sequence[str], environment: Mapping[str, str]) -> int:
    """Waits for the command, which alone decides what a signal means from now on."""
    early: list[int] = []
    _handle(_PASSED_ON, early.append)
    child = subprocess.Popen(command, env=environment, close_fds=False)
    numbers = _handle(_PASSED_ON, child.send_signal)
    for number in early:
        child.send_signal(number)
    if hasattr(signal, "sigtimedwait"):
        _relay(child, numbers)
    return child.wait()


def _relay(child: "subprocess.Popen[bytes]", numbers: list[int]) -> None:
    """A terminal sends Ctrl-C to the child too, and a second one would cut its clean-up short. So ask who sent it."""
    awaited = [*numbers, signal.SIGCHLD]
    signal.pthread_sigmask(signal.SIG_BLOCK, awaited)
    while child.poll() is None:
        if (sent := signal.sigtimedwait(awaited, 1)) is None or sent.si_signo == signal.SIGCHLD:
            continue
        if sent.si_code != _SENT_BY_KERNEL or sent.si_signo not in (signal.SIGINT, signal.SIGQUIT):
            child.send_signal(sent.si_signo)


def _handle(names: Iterable[str], handler: Callable[[int], object]) -> list[int]:
    """Leaves out what the platform lacks, and a SIGHUP that `nohup` has set to be ignored."""
    numbers = [
        getattr(signal, name)
        for name in names
        if hasattr(signal, name) and (name != "SIGHUP" or signal.getsignal(signal.SIGHUP) != signal.SIG_IGN)
    ]
    for number in numbers:
        signal.signal(number, lambda number, frame: handler(number))
    return numbers
