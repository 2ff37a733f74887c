"""Stands in for kube-apiserver: serves a cluster with the profile `envtest` until it gets SIGTERM."""

import asyncio
import os
import signal
import sys
from collections.abc import Sequence

from fakeapi.server import preload

from .. import gc_tuning


async def _serve(arguments: Sequence[str]) -> None:
    preload.import_aiohttp()
    from fakeapi.cluster.running_cluster import RunningCluster

    from .flags import Flags

    stop = asyncio.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, stop.set)
    flags = Flags(arguments)
    cluster = RunningCluster(flags.options())
    cluster.plane.use_keyring(flags.keyring(cluster.plane.keyring))
    try:
        await cluster.start()
        if ignored := flags.ignored():
            # envtest discards this program's output by default, so the suite's first client is told too.
            cluster.server.notices.append(
                notice := f"fakeapi ignores these flags of kube-apiserver: {' '.join(ignored)}"
            )
            print("Warning:", notice, file=sys.stderr, flush=True)
        gc_tuning.resume()
        await stop.wait()
    finally:
        await cluster.stop()


def main() -> None:
    gc_tuning.pause()
    try:
        asyncio.run(_serve(sys.argv[1:]))
    except (OSError, ValueError) as error:
        sys.exit(f"fakeapi: {error}")
    os._exit(0)  # freeing the objects one by one would keep the suite waiting


if __name__ == "__main__":
    main()
