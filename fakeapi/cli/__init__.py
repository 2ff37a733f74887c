"""The `fakeapi` command. Each command imports only what it needs, so that those without a server start fast."""

import argparse
import os
import sys
from collections.abc import Sequence

from . import arguments
from .failure import Failure


def main(argv: Sequence[str] | None = None) -> int:
    chosen = arguments.parse(words := sys.argv[1:] if argv is None else argv)
    try:
        return _carry_out(chosen, words)
    except Failure as failure:
        print("fakeapi:", *str(failure).splitlines(), file=sys.stderr)
        return failure.status
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # else Python reports it once more, as it flushes on the way out
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1


def _carry_out(chosen: arguments.Chosen, words: Sequence[str]) -> int:
    name, keywords, command = chosen
    if name in ("serve", "run"):
        from . import commands

        return commands.serve(keywords) if name == "serve" else commands.run(keywords, command)
    if name == "explore":
        from .explore import explore

        return explore(keywords, command, words)
    if name in ("up", "down"):
        if not hasattr(os, "fork"):
            raise Failure(f"`{name}` needs Linux or macOS; use `fakeapi run` or `fakeapi serve`")
        from . import background

        return background.up(keywords) if name == "up" else background.down(**keywords)
    if name == "envtest":
        from .envtest import assets

        assets.print_folder(**keywords)
        return 0
    if view := keywords.get("handler"):
        return int(view(argparse.Namespace(**keywords)) or 0)
    from . import remote

    getattr(remote, name)(**keywords)
    return 0
