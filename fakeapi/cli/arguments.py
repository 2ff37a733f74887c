"""The commands and their flags. Most flags become the keyword of `Cluster` that has their name."""

import argparse
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple, NoReturn
from urllib.parse import urlsplit

from . import explore_arguments, views


class Chosen(NamedTuple):
    name: str
    keywords: dict[str, Any]
    command: list[str]


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"fakeapi: {message} (see `{self.prog} --help`)\n")


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *unused: Any, **more: Any) -> NoReturn:
        from importlib.metadata import version

        print("fakeapi", version("kube-fakeapi"))
        parser.exit()


class _User(argparse.Action):
    def __call__(
        self, parser: argparse.ArgumentParser, parsed: argparse.Namespace, text: Any, flag: str | None = None
    ) -> None:
        name, has_password, password = text.partition("=")
        if not has_password:
            import secrets

            password = secrets.token_hex(12)
            if name.isprintable():  # any other name is refused later
                print(f"fakeapi: the password of {name} is {password}", file=sys.stderr, flush=True)
        parsed.users = getattr(parsed, "users", {}) | {name: password}


def parse(argv: Sequence[str]) -> Chosen:
    parser = _Parser(
        prog="fakeapi", description="A Kubernetes and OpenShift cluster in one process, for tests.", allow_abbrev=False
    )
    parser.add_argument("--version", action=_Version, nargs=0, default=argparse.SUPPRESS, help="show the version")
    commands = parser.add_subparsers(dest="subcommand", title="commands", metavar="COMMAND")
    _cluster_command(commands, "serve", "Serve until stopped, and print the line `export KUBECONFIG=...` once ready.")
    run = _cluster_command(commands, "run", "Run a command with KUBECONFIG set, and exit with its status.")
    run.usage = "fakeapi run [options] -- COMMAND [ARGUMENT ...]"
    run.add_argument("--diagnose", action="store_true", help="if the command fails, say on stderr what went wrong")
    run.add_argument("--report", metavar="FILE", type=_path, help="write an HTML page about the run")
    run.add_argument("command", nargs=argparse.REMAINDER, help=argparse.SUPPRESS)
    _cluster_command(commands, "up", "Serve in the background; print the line `export KUBECONFIG=...` and return.")
    _client_command(commands, "down", "Stop the cluster that `up` started.", default="$KUBECONFIG, or the only one")
    _client_command(commands, "settle", "Wait until the controllers have nothing left to do.")
    advance = _client_command(commands, "advance", "Move the cluster's clock forward, and settle at each timer.")
    advance.add_argument("duration", metavar="DURATION", help="such as 90 (seconds), 10m, 1h30m or 7d")
    _client_command(commands, "reset", "Put the cluster back as it was when it started.")
    save = _client_command(commands, "save", "Write the cluster's state to a file.")
    restore = _client_command(commands, "restore", "Replace the cluster's state with that of a file.")
    report = _client_command(commands, "report", "Write an HTML page about what has happened in the cluster.")
    rbac = _client_command(commands, "rbac", "Print the smallest roles that a user's requests have needed.")
    rbac.add_argument("--user", metavar="NAME", required=True, help="such as system:serviceaccount:shop:operator")
    summary = "Run a test again and again, disturb an operator once in each run, and report what goes wrong."
    explore_arguments.add_flags(_cluster_command(commands, "explore", summary, only_one=False), _path)
    for each in (save, restore, report):
        each.add_argument("file", metavar="FILE", type=_path)
    _client_command(commands, "diagnose", "Say what is wrong in the cluster, and what would mend it.")
    views.add_commands(commands)
    summary = "Print a folder of programs that stand in for envtest's, for KUBEBUILDER_ASSETS."
    envtest = commands.add_parser("envtest", help=summary, description=summary, allow_abbrev=False)
    envtest.add_argument("--controllers", action="store_true", help="also run the controllers, with three nodes")

    parsed, unknown = parser.parse_known_args(argv)
    keywords = vars(parsed)
    name, command = keywords.pop("subcommand"), keywords.pop("command", [])
    if unknown:
        commands.choices.get(name, parser).error(f"unrecognized arguments: {' '.join(unknown)}")
    if name is None:
        parser.error(f"choose a command: {', '.join(commands.choices)}")
    if command[:1] == ["--"]:
        del command[0]
    if name == "run" and not command:
        run.error("no command to run, as in `fakeapi run -- kubectl get nodes`")
    if name == "explore" and not command:
        commands.choices[name].error("no test to run, as in `fakeapi explore --operator ./manager -- ./e2e.sh`")
    return Chosen(name, keywords, command)


def _cluster_command(
    commands: "argparse._SubParsersAction[_Parser]", name: str, summary: str, *, only_one: bool = True
) -> _Parser:
    # A flag that is not given is left out, so the defaults are `Cluster`'s own.
    parser = commands.add_parser(
        name, help=summary, description=summary, argument_default=argparse.SUPPRESS, allow_abbrev=False
    )
    add = parser.add_argument
    if only_one:  # several clusters could not share these
        add(
            "--kubeconfig", metavar="PATH", type=_path, help="where to write the kubeconfig (default: a temporary file)"
        )
        add("--port", type=int, help="the port to listen on (default: a free one)")
        add("--advertise", metavar="URL", type=_url, help="the address to put in the kubeconfig and the certificate")
        add("--state", metavar="FILE", type=_path, help="start from this file if it exists, and keep saving to it")
        add("-v", "--verbose", action="store_true", help="log each request")
    add(
        "--profile", metavar="NAME", help="the sort of cluster to resemble: kind, openshift or envtest; other flags win"
    )
    add("--host", help="the address to listen on (default: 127.0.0.1)")
    add("--tls-san", metavar="NAME", action="append", help="another name for the server's certificate; repeatable")
    add("--nodes", metavar="N", type=int, help="the number of nodes (default: 3)")
    add(
        "--load",
        metavar="PATH",
        type=_manifests,
        action="append",
        help="a manifest, a folder, - for stdin, or openshift-samples; repeatable",
    )
    add("--seed", metavar="N", type=int, help="make names and UIDs repeatable")
    add("--pace", choices=("instant", "real"), help="whether pods take lifelike time to start (default: instant)")
    add("--frozen", action="store_true", help="stop the cluster's clock")
    add("--no-openshift", dest="openshift", action="store_false", help="serve only Kubernetes")
    add("--no-controllers", dest="controllers", action="store_false", help="run no controllers")
    add("--disable-controller", metavar="NAME", action="append", help="leave one controller out; repeatable")
    add(
        "--assume",
        choices=("secrets", "webhooks"),
        action="append",
        help="start pods whose Secrets are missing, or pass what an unmapped webhook would judge; repeatable",
    )
    add(
        "--user",
        metavar="NAME[=PASSWORD]",
        dest="users",
        action=_User,
        help="a user for `oc login -u`; without a password, a random one is printed; repeatable",
    )
    add("--max-objects", metavar="N", type=int, help="the most objects of one kind (default: 150000)")
    return parser


def _client_command(
    commands: "argparse._SubParsersAction[_Parser]", name: str, summary: str, default: str = "$KUBECONFIG"
) -> _Parser:
    parser = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
    parser.add_argument("--kubeconfig", metavar="PATH", type=_path, help=f"the cluster's (default: {default})")
    return parser


def _url(text: str) -> str:
    with suppress(ValueError):
        url = urlsplit(text)
        if url.hostname and url.port != 0 and "@" not in text and text.rstrip("/") == f"https://{url.netloc}":
            return text.rstrip("/")
    raise argparse.ArgumentTypeError(f"expected https://HOST:PORT, not {text!r}")


def _manifests(text: str) -> Path | bytes:
    if text != "-":
        return _path(text)
    if not (data := sys.stdin.buffer.read()).strip():  # most likely the program before the pipe has failed
        raise argparse.ArgumentTypeError("stdin is empty")
    return data


def _path(text: str) -> Path:
    if not text:  # most likely an unset variable, and Path would read it as the current folder
        raise argparse.ArgumentTypeError("the path is empty")
    return Path(text)
