"""What no server on these libraries can beat. Run as a program, this is the bare server."""

import asyncio
import contextlib
import ssl
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from time import perf_counter

from aiohttp import web

from conformance import tools
from conformance.bench import processes, report, sides, work
from conformance.bench.sizes import Sizes
from conformance.client import JSON, Connection, Server
from conformance.real.launcher import LOOPBACK, write_keys

IMPORTS = "import aiohttp.web, orjson, yaml, cryptography.x509; print(flush=True); input()"


def floors(sizes: Sizes) -> None:
    report.table("Floors", "Work", "Figure", "Target", "Verdict", "Aim")
    rounds = [(*_import(), _start()) for _ in range(5 * sizes.rounds)]
    seconds, memory, start = map(statistics.median, zip(*rounds, strict=True))
    report.row("A new process that imports aiohttp, orjson, PyYAML and cryptography", report.duration(seconds))
    report.row("Its memory", report.memory(memory))
    report.row("A new `fakeapi serve`, until it has answered a request", report.duration(start))
    report.row("That over the time to import", *report.at_most(start / seconds, 1.18, report.times), "1.05x")
    trip, spent = map(statistics.median, zip(*(_round_trip(sizes) for _ in range(sizes.rounds)), strict=True))
    report.row("A bare aiohttp round trip over HTTPS", report.duration(trip))
    report.row("The server's CPU time for that", report.duration(spent))


def _import() -> tuple[float, int]:
    began = perf_counter()
    with _python("-c", IMPORTS) as (pid, _):
        return perf_counter() - began, processes.resident(pid)


def _start() -> float:
    began = perf_counter()
    with sides.fake():
        return perf_counter() - began


def _round_trip(sizes: Sizes) -> tuple[float, float]:
    with tempfile.TemporaryDirectory(prefix="bench-") as home:
        authority = write_keys(Path(home))
        with (
            _python("-m", __name__, home) as (pid, port),
            contextlib.closing(Connection(Server(f"https://{LOOPBACK}:{port}", authority, "unread"))) as api,
        ):
            for _ in range(work.WARM_UP_REQUESTS):
                work.timed(api, 200, "GET", "/")
            before = processes.cpu_seconds(pid)
            trips = [work.timed(api, 200, "GET", "/")[0] for _ in range(sizes.requests)]
            return statistics.median(trips), (processes.cpu_seconds(pid) - before) / sizes.requests


@contextlib.contextmanager
def _python(*arguments: str) -> Iterator[tuple[int, str]]:
    """The id and the first line of a new interpreter."""
    command, pipe = [sys.executable, *arguments], subprocess.PIPE
    with subprocess.Popen(command, cwd=tools.HOME.parent, stdin=pipe, stdout=pipe, text=True) as process:
        assert process.stdout
        try:
            if not (line := process.stdout.readline()):
                raise RuntimeError(f"python {' '.join(arguments)} exited with status {process.wait()}")
            yield process.pid, line.strip()
        finally:
            process.kill()


async def _serve(home: Path) -> None:
    async def answer(request: web.BaseRequest) -> web.Response:
        return web.Response(body=b"{}", content_type=JSON)

    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(home / "serving.crt", home / "serving.key")
    server = await asyncio.get_running_loop().create_server(web.Server(answer, access_log=None), LOOPBACK, 0, ssl=tls)
    print(server.sockets[0].getsockname()[1], flush=True)
    await asyncio.to_thread(sys.stdin.read)  # ends with the parent


if __name__ == "__main__":
    asyncio.run(_serve(Path(sys.argv[1])))
