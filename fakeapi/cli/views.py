"""The commands that draw: `tree` and `timeline`. The cluster lays the lines out, and they are coloured here."""

import argparse
import json
import os
import sys
from collections.abc import Sequence
from contextlib import closing
from typing import Any
from urllib.parse import urlencode

_STYLES = {"title": "bold", "faint": "dim", "good": "green", "trouble": "bold red", "old": "blue", "new": "green"}
_ASCII = str.maketrans({"■": "#", "□": "=", "●": "@", "○": "o", "│": "|", "┊": ":", "├": "|", "└": "`", "─": "-"})
_ASCII |= str.maketrans({"→": "->", "…": "..."})


def add_commands(commands: "argparse._SubParsersAction[Any]") -> None:
    tree = _command(commands, "tree", "Draw what has been made, each object under its owner, with its state.")
    tree.add_argument("object", nargs="?", metavar="TYPE/NAME", help="only this object and what it owns")
    scope = tree.add_mutually_exclusive_group()
    scope.add_argument("-A", "--all-namespaces", action="store_true", help="everything, cluster-wide objects too")
    timeline = _command(commands, "timeline", "Draw a rollout step by step, also after it has ended.")
    timeline.add_argument("object", metavar="TYPE/NAME", help="such as deploy/web or dc/app")
    timeline.add_argument("--revision", metavar="N", help="which rollout (default: the latest)")
    for each in (scope, timeline):
        each.add_argument("-n", "--namespace", help="(default: that of the kubeconfig's context)")
    tree.set_defaults(handler=_tree)
    timeline.set_defaults(handler=_timeline)


def _command(commands: "argparse._SubParsersAction[Any]", name: str, summary: str) -> argparse.ArgumentParser:
    parser: argparse.ArgumentParser = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
    parser.add_argument("--kubeconfig", metavar="PATH", help="the cluster's (default: $KUBECONFIG)")
    return parser


def _tree(options: argparse.Namespace) -> int:
    if options.all_namespaces and options.object is not None:
        from .failure import Failure

        raise Failure("an object cannot be found by name across all namespaces; use -n in the place of -A", 2)
    return _show("tree", options, {"namespace": ""} if options.all_namespaces else {})


def _timeline(options: argparse.Namespace) -> int:
    return _show("timeline", options, {"revision": options.revision})


def _show(view: str, options: argparse.Namespace, own: dict[str, str | None]) -> int:
    import shutil

    from .connection import connect

    width, height = shutil.get_terminal_size((100, 40))
    with closing(connect(options.kubeconfig)) as connection:
        namespace = options.namespace or connection.namespace
        query = {"namespace": namespace, "object": options.object, "width": width, "height": height} | own
        encoded = urlencode({name: part for name, part in query.items() if part is not None}, errors="replace")
        _print(json.loads(connection.request("GET", f"/fakeapi/v1/{view}?{encoded}"))["lines"])
    return 0


def _print(lines: Sequence[Sequence[Sequence[str]]]) -> None:
    spans = [[(_encodable(text), _STYLES.get(role, "")) for text, role in line] for line in lines]
    if not sys.stdout.isatty() or os.environ.get("NO_COLOR"):
        print(*("".join(text for text, _ in line).rstrip() for line in spans), sep="\n", flush=True)
        return
    from rich.console import Console
    from rich.text import Text

    texts = [Text.assemble(*line) for line in spans]
    for text in texts:
        text.rstrip()
    Console().print(Text("\n").join(texts), soft_wrap=True)


def _encodable(text: str) -> str:
    encoding = sys.stdout.encoding.lower()
    return text if encoding.startswith("utf") else text.translate(_ASCII).encode(encoding, "replace").decode(encoding)
