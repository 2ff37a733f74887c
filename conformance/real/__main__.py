"""Run a real control plane until interrupted, for reuse through CONFORMANCE_KUBECONFIG."""

import argparse
import contextlib
import signal
import sys
from pathlib import Path

from conformance import tools
from conformance.real import NODES
from conformance.real.launcher import launch


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m conformance.real", description=__doc__)
    parser.add_argument("--kubeconfig", type=Path, default=tools.HOME / "kubeconfig", help="the file to write")
    parser.add_argument("--nodes", type=int, default=NODES)
    parser.add_argument("--until-eof", action="store_true", help="also stop when standard input closes")
    args = parser.parse_args()
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)
    with contextlib.suppress(KeyboardInterrupt), launch(args.nodes) as server:
        server.write_kubeconfig(args.kubeconfig)
        print(f"export CONFORMANCE_KUBECONFIG={args.kubeconfig.resolve()}", flush=True)
        if args.until_eof:
            sys.stdin.read()
        else:
            signal.pause()


main()
