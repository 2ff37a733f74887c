"""fakeapi beside the real control plane. The two take turns, and never run at the same time."""

import statistics
import time
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from dataclasses import asdict, dataclass

from conformance import real, tools
from conformance.bench import report, work
from conformance.bench.sides import SIDES, Side, Start
from conformance.bench.sizes import Sizes
from conformance.client import poll
from conformance.harness.kinds import CONFIG_MAPS, DEPLOYMENTS, PODS, SERVICE_ACCOUNTS, Kind
from conformance.harness.manifests import config_map, deployment, template

POD_TEMPLATES = Kind("v1", "PodTemplate", "podtemplates")
APPLY = {"Content-Type": "application/apply-patch+yaml"}
IDLE_SECONDS = 1


@dataclass(frozen=True)
class Row:
    title: str  # may name the fields of Sizes
    target: float  # real / fakeapi
    aim: float
    unit: report.Unit = report.duration


START = Row("New process to ready, and stopped again", 6, 10)
MEMORY = Row("Memory when idle (resident, all processes)", 7, 8, report.memory)
CREATE = Row("Create a ConfigMap", 5, 7)
GET = Row("Get it", 3, 7)
CREATE_TEMPLATE = Row("Create a PodTemplate", 5, 7)
APPLY_TEMPLATE = Row("Server-side apply to it", 4, 7)
AVAILABLE = Row("A Deployment of {pods:,} pods on {nodes} nodes, to available", 14, 25)
ROLL = Row("Its rolling update", 14, 25)
LIST = Row("List those pods", 8, 15)

Samples = Iterator[tuple[Row, float]]


def compare(names: Collection[str], sides: Collection[str], sizes: Sizes) -> None:
    if "real" in sides:
        for program in real.PROGRAMS:
            tools.require(program)  # so that no download is timed
    samples: dict[Row, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for number in range(1, sizes.rounds + 1):
        for side in sides:
            figures: dict[Row, list[float]] = defaultdict(list)
            for row, figure in _round(SIDES[side], names, sizes):
                figures[row].append(figure)
                samples[row][side].append(figure)
            medians = ", ".join(row.unit(statistics.median(each)) for row, each in figures.items())
            report.progress(f"round {number} of {sizes.rounds}, {side}: {medians}")

    judged = ["real / fakeapi", "Target", "Verdict", "Aim"] if len(sides) > 1 else []
    report.table(f"Medians over {sizes.rounds} round(s)", "Work", *sides, *judged)
    for row, by_side in samples.items():
        median = {side: statistics.median(figures) for side, figures in by_side.items()}
        cells = [row.title.format_map(asdict(sizes)), *map(row.unit, median.values())]
        if judged:
            ratio = median["real"] / median["fakeapi"]
            cells += [*report.at_least(ratio, row.target, report.times), report.times(row.aim)]
        report.row(*cells)


def _round(start: Start, names: Collection[str], sizes: Sizes) -> Samples:
    if "start" in names:
        yield from _start_and_stop(start)
    if sharing := [measure for name, measure in _ON_ONE_SERVER.items() if name in names]:
        with start(sizes.nodes) as side:
            for measure in sharing:
                yield from measure(side, sizes)


def _start_and_stop(start: Start) -> Samples:
    began = time.perf_counter()
    with start(real.NODES) as side:
        ready = time.perf_counter()
        time.sleep(IDLE_SECONDS)
        memory = side.memory()
        stopping = time.perf_counter()
    yield START, ready - began + time.perf_counter() - stopping
    yield MEMORY, memory


def _requests(side: Side, sizes: Sizes, row: Row, send: Callable[[int], float]) -> Samples:
    """Times `send` for each number, and divides the CPU time that the server spent on them all.

    The real programs are busy even when idle, since etcd reports its progress ten times a second. That is taken off.
    """
    for number in range(-work.WARM_UP_REQUESTS, 0):
        send(number)
    start = side.serving_seconds()
    time.sleep(IDLE_SECONDS)
    before, began = side.serving_seconds(), time.perf_counter()
    trips = [send(number) for number in range(sizes.requests)]
    idle = (before - start) / IDLE_SECONDS * (time.perf_counter() - began)
    spent = side.serving_seconds() - before - idle
    yield from ((row, trip) for trip in trips)
    yield Row(f"{row.title}: the server's CPU time", 6, 10), spent / sizes.requests


def _config_maps(side: Side, sizes: Sizes) -> Samples:
    def create(number: int) -> float:
        manifest = config_map(f"settings{number}", mode="a")
        return work.timed(side.api, 201, "POST", CONFIG_MAPS.path("default"), manifest)[0]

    def get(number: int) -> float:
        return work.timed(side.api, 200, "GET", CONFIG_MAPS.path("default", f"settings{number}"))[0]

    yield from _requests(side, sizes, CREATE, create)
    yield from _requests(side, sizes, GET, get)


def _pod_templates(side: Side, sizes: Sizes) -> Samples:
    def create(number: int) -> float:
        manifest = POD_TEMPLATES(name := f"web{number}", template=template(name))
        return work.timed(side.api, 201, "POST", POD_TEMPLATES.path("default"), manifest)[0]

    def apply(number: int) -> float:
        manifest = POD_TEMPLATES(name := f"web{number}", template=template(name, work.NEXT_IMAGE))
        path = f"{POD_TEMPLATES.path('default', name)}?fieldManager=bench&force=true"
        took, reply = work.timed(side.api, 200, "PATCH", path, manifest, headers=APPLY)
        if reply.body["template"]["spec"]["containers"][0]["image"] != work.NEXT_IMAGE:
            raise RuntimeError("the apply changed nothing")
        return took

    yield from _requests(side, sizes, CREATE_TEMPLATE, create)
    yield from _requests(side, sizes, APPLY_TEMPLATE, apply)


def _rollout(side: Side, sizes: Sizes) -> Samples:
    # So that no controller is still starting.
    work.create(side, DEPLOYMENTS, "default", [deployment("warm-up", replicas=1)])
    namespace = work.new_namespace(side, "shop")
    poll(lambda: side.api.answers(SERVICE_ACCOUNTS.path(namespace, "default")), "the service account", timeout=60)

    yield AVAILABLE, work.create(side, DEPLOYMENTS, namespace, [deployment("web", replicas=sizes.pods)])
    yield ROLL, work.roll(side, DEPLOYMENTS, namespace, ["web"])

    path = PODS.path(namespace)
    poll(lambda: len(side.api.call("GET", path)["items"]) == sizes.pods, "the old pods to go", 120, longest_pause=1)
    for _ in range(sizes.lists):
        yield LIST, work.timed(side.api, 200, "GET", path)[0]


_ON_ONE_SERVER: dict[str, Callable[[Side, Sizes], Samples]] = {
    "configmap": _config_maps,
    "podtemplate": _pod_templates,
    "rollout": _rollout,
}
NAMES = ("start", *_ON_ONE_SERVER)
