"""How much each measurement does. Every field is also a command-line option."""

from dataclasses import dataclass, field
from typing import Any


def _size(default: int, meaning: str) -> Any:
    return field(default=default, metadata={"help": meaning})


@dataclass(frozen=True)
class Sizes:
    rounds: int = _size(3, "fresh servers behind each median")
    requests: int = _size(300, "timed requests of each sort")
    pods: int = _size(1000, "pods of a rollout; growth compares this with ten times as many")
    nodes: int = _size(10, "nodes under those pods")
    lists: int = _size(9, "timed lists of those pods")
    tests: int = _size(50, "tests of each sort under the fixture")
    configs: int = _size(100, "DeploymentConfigs; growth compares this with ten times as many")
    bystanders: int = _size(10_000, "objects that a write does not concern")
    watchers: int = _size(200, "watches that get every event, and of each sort that a write does not concern")
    events: int = _size(1000, "events that each watcher gets")
    backlog: int = _size(110_000, "events within which a watcher that has stopped reading must be dropped")
    idle_seconds: int = _size(5, "how long an idle cluster's CPU time is counted")
    huge_pods: int = _size(100_000, "pods of `huge`")
    huge_nodes: int = _size(1000, "nodes of `huge`")
    churn_seconds: int = _size(600, "length of `churn`")
    clusters: int = _size(1000, "clusters of `clusters`")
