"""How time and memory grow with the number of pods, and how the server answers meanwhile."""

import contextlib
import math
import statistics
import threading
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from time import monotonic

from conformance.bench import report, sides, work
from conformance.bench.sides import Side
from conformance.bench.sizes import Sizes
from conformance.harness.kinds import DEPLOYMENTS, NAMESPACES
from conformance.harness.manifests import deployment

FACTOR = 10
ALLOWED = 12
PODS_EACH = 10
PROBE_PAUSE = 0.01
MEMORY = "Memory above idle"
SHOP = "shop"

Figures = dict[str, float]  # seconds, but for MEMORY


def one_deployment(sizes: Sizes) -> None:
    answers: dict[int, list[float]] = defaultdict(list)

    def measure(side: Side, pods: int) -> Figures:
        idle = side.memory()
        with _probing(side) as waits:
            available = work.create(side, DEPLOYMENTS, SHOP, [deployment("web", replicas=pods)])
            memory = side.memory() - idle
            rolled = work.roll(side, DEPLOYMENTS, SHOP, ["web"])
        answers[pods] += waits
        deleted = work.delete_namespace(side, SHOP)
        return {"To available": available, MEMORY: memory, "Rolling update": rolled, "Deleting the namespace": deleted}

    _grow("Growth of one Deployment", "pods", sizes.pods, measure, sizes)
    pods = sizes.pods * FACTOR
    waits = sorted(answers[pods])
    title = f"{len(waits):,} simple GETs while {pods:,} pods come up and are rolled over"
    report.table(title, "Answer", "Time", "Target", "Verdict")
    report.row("Median", report.duration(statistics.median(waits)), "", "")
    report.row("99th percentile", *report.at_most(waits[math.ceil(len(waits) * 0.99) - 1], 0.050, report.duration))
    report.row("Slowest", report.duration(waits[-1]), "", "")


def many_deployments(sizes: Sizes) -> None:
    def measure(side: Side, count: int) -> Figures:
        manifests = [deployment(f"web-{number}", replicas=PODS_EACH) for number in range(count)]
        idle = side.memory()
        available = work.create(side, DEPLOYMENTS, SHOP, manifests)
        memory = side.memory() - idle
        return {"To available": available, MEMORY: memory, "Deleting the namespace": work.delete_namespace(side, SHOP)}

    count = max(sizes.pods // PODS_EACH, 1)
    _grow(f"Growth in Deployments of {PODS_EACH} pods", "Deployments", count, measure, sizes)


def many_configs(sizes: Sizes) -> None:
    def measure(side: Side, count: int) -> Figures:
        names, kind = [f"web-{number}" for number in range(count)], work.DEPLOYMENT_CONFIGS
        idle = side.memory()
        available = work.create(side, kind, SHOP, [work.deployment_config(name, replicas=1) for name in names])
        rolled = work.roll(side, kind, SHOP, names)
        return {"To available": available, "Rolling them all": rolled, MEMORY: side.memory() - idle}

    _grow("Growth in DeploymentConfigs of one pod", "DeploymentConfigs", sizes.configs, measure, sizes)


def huge(sizes: Sizes) -> None:
    report.table(f"One Deployment of {sizes.huge_pods:,} pods on {sizes.huge_nodes:,} nodes", "Measure", "Figure")
    with sides.fake(sizes.huge_nodes) as side:
        report.row("Memory with the nodes alone", report.memory(side.memory()))
        before = side.cpu_seconds()
        manifest = deployment("web", replicas=sizes.huge_pods)
        took = work.create(side, DEPLOYMENTS, "default", [manifest], sides.LONG_PATIENCE)
        report.row("Wall time to available", report.duration(took))
        report.row("The server's CPU time", report.duration(side.cpu_seconds() - before))
        report.row("Memory", report.memory(side.memory()))


def _grow(title: str, things: str, count: int, measure: Callable[[Side, int], Figures], sizes: Sizes) -> None:
    """The two sizes take turns, as the machine's speed drifts. Each run has a server of its own."""

    def run(size: int) -> Figures:
        with sides.fake(sizes.nodes) as side:
            _warm_up(side)
            work.new_namespace(side, SHOP)
            return measure(side, size)

    report.table(title, "Work", f"{count:,} {things}", f"{count * FACTOR:,}", "Ratio", "Target", "Verdict")
    rounds = [(run(count), run(count * FACTOR)) for _ in range(sizes.rounds)]
    for name in rounds[0][0]:
        small, large = (statistics.median(figures[name] for figures in runs) for runs in zip(*rounds, strict=True))
        unit = report.memory if name == MEMORY else report.duration
        ratio = large / small if small > 0 else math.inf
        report.row(name, unit(small), unit(large), *report.at_most(ratio, ALLOWED, report.times))


def _warm_up(side: Side) -> None:
    """What is loaded on first use would count against the small run, and flatter the ratio."""
    namespace = work.new_namespace(side, "warm-up")
    work.create(side, DEPLOYMENTS, namespace, [deployment("web", replicas=1)])
    work.create(side, work.DEPLOYMENT_CONFIGS, namespace, [work.deployment_config("config", replicas=1)])
    work.delete_namespace(side, namespace)


@contextlib.contextmanager
def _probing(side: Side) -> Iterator[list[float]]:
    """A list that fills with the times of simple GETs, made one after another on a connection of their own."""
    waits: list[float] = []
    done, deadline = threading.Event(), monotonic() + sides.LONG_PATIENCE

    def probe() -> None:
        with side.connect() as api:
            while not waits or (not done.wait(PROBE_PAUSE) and monotonic() < deadline):
                waits.append(work.timed(api, 200, "GET", NAMESPACES.path(None, "default"))[0])

    with ThreadPoolExecutor(1) as pool:
        probing = pool.submit(probe)
        try:
            yield waits
        finally:
            done.set()
        probing.result()
