"""What many objects and many watches do to a write, and whether each watcher gets what it is due."""

import contextlib
import http.client
import itertools
import statistics
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from time import perf_counter

from conformance.bench import report, sides, work
from conformance.bench.sides import Side
from conformance.bench.sizes import Sizes
from conformance.client import Obj
from conformance.harness.kinds import CONFIG_MAPS, SECRETS
from conformance.harness.manifests import config_map, with_metadata

NO_MORE = 1.1  # leaves room for noise
PATH = CONFIG_MAPS.path("default")
PADDING = "x" * 1024  # so that socket buffers hold few events
UNCONCERNED = {
    "another kind": SECRETS.path("default"),
    "other namespaces": CONFIG_MAPS.path("other-{number}"),
    "other names": PATH + "?fieldSelector=metadata.name%3Dother-{number}",
    "other labels": PATH + "?labelSelector=app%3Dother-{number}",
}


def bystanders(sizes: Sizes) -> None:
    """Two servers are asked in turn, so that a change in the machine's load meets both."""
    title = "A create, a patch and a delete of a ConfigMap, beside what they do not concern"
    report.table(title, "Beside", "Without", "With", "Ratio", "Target", "Verdict")
    with sides.fake() as bare, sides.fake() as crowded:

        def compare(crowd: str) -> None:
            turns = [(_three_writes(bare), _three_writes(crowded)) for _ in range(sizes.requests)]
            without, beside = map(statistics.median, zip(*turns, strict=True))
            verdict = report.at_most(beside / without, NO_MORE, report.times)
            report.row(crowd, report.duration(without), report.duration(beside), *verdict)

        for what, path in UNCONCERNED.items():
            with contextlib.ExitStack() as watches:
                for number in range(sizes.watchers):
                    watches.enter_context(work.watching(crowded, path.format(number=number)))
                compare(f"{sizes.watchers:,} watches of {what}")
        for number in range(sizes.bystanders):
            crowded.api.call("POST", PATH, with_metadata(config_map(f"crowd-{number}"), labels={"app": "crowd"}))
        compare(f"{sizes.bystanders:,} ConfigMaps in its namespace")


def _three_writes(side: Side) -> float:
    manifest = with_metadata(config_map("settings", mode="a"), labels={"app": "web"})
    return (
        work.timed(side.api, 201, "POST", PATH, manifest)[0]
        + work.timed(side.api, 200, "PATCH", f"{PATH}/settings", {"data": {"mode": "b"}})[0]
        + work.timed(side.api, 200, "DELETE", f"{PATH}/settings")[0]
    )


def watchers(sizes: Sizes) -> None:
    report.table(f"{sizes.watchers} watchers, beside one that has stopped reading", "Measure", "Figure", "Verdict")
    with sides.fake() as side:
        side.api.call("POST", PATH, config_map("counter", padding=PADDING))
        numbers = itertools.count()
        alone = statistics.median(_count(side, itertools.islice(numbers, sizes.events)))
        with work.watching(side, PATH, sides.LONG_PATIENCE) as stalled:  # a time-out must not pass for a drop
            filling = sizes.backlog // 10  # fills the socket's buffers, so that the server meets the stall
            _count(side, itertools.islice(numbers, filling))
            took = _broadcast(side, list(itertools.islice(numbers, sizes.events)), sizes.watchers)
            report.row(f"Each got all {sizes.events:,} events, in order, within", report.duration(took), "met")
            writes = _count(side, itertools.islice(numbers, sizes.backlog - filling))
            sent = sizes.backlog + sizes.events
            read = _read_to_end(stalled, sent)
        report.row("A write with no watcher", report.duration(alone), "")
        report.row("A write beside the stalled one", report.duration(statistics.median(writes)), "")
        report.row(f"The slowest of those {len(writes):,}", report.duration(max(writes)), "")
        verdict = "met" if read < sent else "**missed: it was not dropped**"
        report.row(f"It is dropped: events left for it to read, of {sent:,}", report.count(read), verdict)


def _count(side: Side, numbers: Iterable[int]) -> list[float]:
    """Writes each number in turn, and returns how long each write took."""
    return [work.timed(side.api, 200, "PATCH", f"{PATH}/counter", {"data": {"n": str(each)}})[0] for each in numbers]


def _broadcast(side: Side, numbers: list[int], listeners: int) -> float:
    """Seconds from the first write until every watcher has read the last."""

    def follow(events: Iterator[Obj]) -> None:
        for number in numbers:
            event = next(events, None)
            if event is None or event["type"] != "MODIFIED" or event["object"]["data"]["n"] != str(number):
                raise RuntimeError(f"a watcher was due the write of {number}, but got {str(event)[:300]}")

    with contextlib.ExitStack() as watches:
        streams = [watches.enter_context(work.watching(side, PATH)) for _ in range(listeners)]
        with ThreadPoolExecutor(listeners) as pool:
            followers = [pool.submit(follow, events) for events in streams]
            began = perf_counter()
            _count(side, numbers)
            for follower in followers:
                follower.result()
            return perf_counter() - began


def _read_to_end(events: Iterator[Obj], most: int) -> int:
    """How many events come before the watch is ended, by an error or by hanging up."""
    read = 0
    with contextlib.suppress(ConnectionError, http.client.IncompleteRead):
        for event in itertools.islice(events, most):
            if event["type"] == "ERROR":
                break
            read += 1
    return read
