"""The `fakeapi` command."""

import os
import sys
from collections.abc import Sequence

from . import arguments, commands


def main(argv: Sequence[str] | None = None) -> int:
    chosen = arguments.parse(sys.argv[1:] if argv is None else argv)
    try:
        if chosen.name == "run":
            return commands.run(chosen.keywords, chosen.command)
        return commands.serve(chosen.keywords)
    except commands.Failure as failure:
        print("fakeapi:", *str(failure).splitlines(), file=sys.stderr)
        return failure.status
    except BrokenPipeError:  # else Python reports it once more, as it flushes on the way out
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
