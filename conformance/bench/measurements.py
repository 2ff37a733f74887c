"""What is timed. To add a measurement, write a generator of durations in seconds and list it in MEASUREMENTS."""

import contextlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from time import perf_counter

import orjson

from conformance.bench.sides import Start
from conformance.client import Connection, Refused, Server
from conformance.harness.kinds import CONFIG_MAPS, DEPLOYMENTS
from conformance.harness.manifests import config_map, deployment
from conformance.real import NODES

WARM_UP_REQUESTS = 50


@dataclass(frozen=True)
class Sizes:
    """Each is also a command-line option."""

    rounds: int = 3  # fresh servers for each measurement
    requests: int = 500
    pods: int = 1000
    nodes: int = 10


def start_up(start: Start, sizes: Sizes) -> Iterator[float]:
    began = perf_counter()
    with start(NODES):
        yield perf_counter() - began


def create_config_map(start: Start, sizes: Sizes) -> Iterator[float]:
    with start(NODES) as server, contextlib.closing(Connection(server)) as connection:
        for number in range(WARM_UP_REQUESTS + sizes.requests):
            body = orjson.dumps(config_map(f"settings-{number}", mode="a"))
            began = perf_counter()
            reply = connection.send("POST", CONFIG_MAPS.path("default"), body)
            took = perf_counter() - began
            if reply.code != 201:
                raise Refused("creating a ConfigMap", reply)
            if number >= WARM_UP_REQUESTS:
                yield took


def roll_out(start: Start, sizes: Sizes) -> Iterator[float]:
    with start(sizes.nodes) as server:
        time_to_available(server, "warm-up", 1)  # so that no controller is still starting
        yield time_to_available(server, "web", sizes.pods)


def time_to_available(server: Server, name: str, replicas: int) -> float:
    path = DEPLOYMENTS.path("default")
    with (
        contextlib.closing(Connection(server)) as writer,
        contextlib.closing(Connection(server, timeout=600)) as watcher,
    ):
        version = writer.call("GET", path)["metadata"]["resourceVersion"]
        query = f"watch=true&resourceVersion={version}&fieldSelector=metadata.name%3D{name}"
        events = map(orjson.loads, watcher.open("GET", f"{path}?{query}"))
        began = perf_counter()
        writer.call("POST", path, deployment(name, replicas=replicas))
        if not any(each["object"]["status"].get("availableReplicas") == replicas for each in events):
            raise RuntimeError("the watch ended before the Deployment was available")
        return perf_counter() - began


# Titles may name the fields of Sizes.
MEASUREMENTS: dict[str, Callable[[Start, Sizes], Iterator[float]]] = {
    "New process to ready": start_up,
    "One ConfigMap create, in sequence": create_config_map,
    "A Deployment of {pods:,} pods on {nodes} nodes to available": roll_out,
}
