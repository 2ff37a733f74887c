"""The ways in which a script stops early, and the limits that it runs under."""

MAX_STEPS = 50_000
"""The commands that may run with no wait in between. Each 64 bytes that are read or written count as one more."""
MAX_TRAFFIC = 2**30
"""The bytes of files and values that may be handled with no wait in between."""
MAX_SIZE = 64 * 2**20
"""The bytes in one file, variable or captured output."""
MAX_DEPTH = 100
"""How deeply commands, functions and subshells may nest."""
MAX_TASKS = 200
"""The background jobs and pipeline members that may run at one time."""


class Unknown(Exception):
    """What happens next depends on the image or the network. The text says what the script asked for."""

    def __init__(self, why: str, command: list[str] | None = None) -> None:
        super().__init__(why)
        self.command = command


class UnknownFile(Unknown):
    def __init__(self, path: str) -> None:
        super().__init__(f"the file {path} is not known")


class Busy(Exception):
    """The script has used up its steps without waiting for anything."""


class ShellError(Exception):
    """An error that ends a shell which is not interactive, such as an unset variable under `set -u`."""


class Interrupt(Exception):
    """Ctrl-C on the terminal. It ends all commands up to the prompt."""


class Exit(Exception):
    def __init__(self, status: int) -> None:
        self.status = status


class Return(Exception):
    def __init__(self, status: int) -> None:
        self.status = status


class LeaveLoop(Exception):
    """`break` or `continue`, on its way through `levels` loops."""

    def __init__(self, levels: int, *, continues: bool) -> None:
        self.levels, self.continues = levels, continues


def limited(text: str) -> str:
    if len(text) > MAX_SIZE:
        raise Unknown(f"a value is longer than {MAX_SIZE // 2**20} MiB")
    return text
