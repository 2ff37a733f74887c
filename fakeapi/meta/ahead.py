"""Has a child process work out what a start will need, on another core, while this one imports the rest.

A job is the place of a function, as in `package.module:name`, and its arguments. Its result must be JSON.
"""

import json
import os
from pkgutil import resolve_name
from typing import Any

Job = tuple[str, *tuple[str, ...]]

_children: dict[Job, tuple[int, int]] = {}
"""The process and the pipe from it, for each job that is under way."""


def begin(job: Job) -> None:
    """It forks, so it is only for a process of our own that has no threads yet."""
    reading, writing = os.pipe()
    if child := os.fork():
        os.close(writing)
        _children[job] = child, reading
        return
    try:
        os.close(reading)
        with open(writing, "w") as pipe:
            pipe.write(json.dumps(_do(job)))
    finally:
        os._exit(0)  # after a failure, `result` does the job again and so raises its error


def result(job: Job) -> Any:
    """Does the job now, unless a child has done it."""
    if job in _children:
        child, reading = _children.pop(job)
        with open(reading) as pipe:
            text = pipe.read()
        os.waitpid(child, 0)
        if text:
            return json.loads(text)
    return _do(job)


def _do(job: Job) -> Any:
    return resolve_name(job[0])(*job[1:])
