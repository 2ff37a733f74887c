"""Runs a script in the simulated shell alone, with a writable root and a clock that skips ahead."""

import orjson

from fakeapi.shell.filesystem import Filesystem, Mount, Projection, Stored
from fakeapi.shell.job import Job
from fakeapi.shell.machine import Host, Sink, Stream


def run(script, *, restoring=False, seconds=10_000):
    """Returns the job and its stdout. With `restoring`, the job is saved and made anew at each wait."""
    notes, printed, now = {}, [], 0.0
    root = Stored(lambda: notes, "root", lambda: job.notice_change(), "/tmp")
    output = Sink(lambda text: (printed.append(text), job.notice_change()))
    host = Host(Filesystem([Mount("/", root)], Projection(dict)), "pod", "10.0.0.1", 0, 0, (), "seed", output)

    def start(saved=None):
        return Job(host, ["sh", "-c", script], {"A": "a b"}, "/tmp", {0: Stream(), 1: output, 2: Stream()}, now, saved)

    job = start()
    job.step(now)
    while job.wake_at is not None and job.wake_at <= seconds:
        if restoring:
            job = start(orjson.loads(orjson.dumps(job.save())))
            job.step(now)
        now = job.wake_at
        job.step(now)
    return job, "".join(printed)
