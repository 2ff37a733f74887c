"""What a process uses, from Linux's /proc."""

import contextlib
import os
import time
from pathlib import Path


def resident(pid: int) -> int:
    """Resident set size in bytes. Unlike the proportional size, it does not depend on what else the machine runs."""
    return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")


def cpu_seconds(pid: int) -> float:
    """User and system time of all threads, from the clock that `clock_getcpuclockid` names."""
    return time.clock_gettime((~pid << 3) | 2)


def name(pid: int) -> str:
    return Path(f"/proc/{pid}/comm").read_text().strip()


def threads(pid: int) -> int:
    return len(os.listdir(f"/proc/{pid}/task"))


def descriptors(pid: int) -> int:
    return len(os.listdir(f"/proc/{pid}/fd"))


def children(parent: int) -> list[int]:
    found = []
    for pid in map(int, filter(str.isdigit, os.listdir("/proc"))):
        with contextlib.suppress(OSError):  # it has ended since
            if int(_stat(pid)[1]) == parent:
                found.append(pid)
    return found


def _stat(pid: int) -> list[str]:
    """The fields after the name, which may hold spaces."""
    return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
