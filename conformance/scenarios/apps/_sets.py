"""What the scenarios of StatefulSets and DaemonSets share. The workload is always called `db`."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass

from conformance.client import Obj
from conformance.harness import Kind, Recorder
from conformance.harness.kinds import EVENTS, PODS
from conformance.harness.manifests import IMAGE, template, workload_spec
from conformance.harness.rollouts import is_observed, rolled_out, stable

REVISIONS = Kind("apps/v1", "ControllerRevision", "controllerrevisions")


def image_of(pod: Obj) -> str:
    return str(pod["spec"]["containers"][0]["image"])


@dataclass
class Workload:
    api: Recorder
    kind: Kind

    def create(self, image: str = IMAGE, **spec: object) -> None:
        self.api.quiet.create(self.kind, self.kind("db", spec=workload_spec("db", image, **spec)))

    def start(self, **spec: object) -> None:
        self.create(IMAGE, **spec)
        self.rolled_out()

    def change(self, image: str | None = None, **spec: object) -> None:
        self.api.quiet.patch(self.kind, "db", {"spec": spec | ({"template": template("db", image)} if image else {})})

    def rolled_out(self) -> Obj:
        rolled_out(self.api, "db", self.kind)
        self.api.wait_items(PODS, lambda pods: not any("deletionTimestamp" in pod["metadata"] for pod in pods))
        return rolled_out(self.api, "db", self.kind)

    def reach(self, **counts: int) -> None:
        """Waits for these counts, and records the whole status."""

        def reached(found: Obj) -> bool:
            return is_observed(found) and all(found["status"].get(name, 0) == count for name, count in counts.items())

        self.api.note("status", self.api.wait(self.kind, "db", reached)["status"])

    def replace_pod(self, name: str, phase: str | None = None) -> None:
        """Deletes a pod, or ends it in that phase, and waits until another runs in its place."""
        uid, count = self.api.wait(PODS, name, bool)["metadata"]["uid"], len(self.api.items(PODS))
        if phase:
            self.api.quiet.patch(PODS, name, {"status": {"phase": phase}}, sub="status")
        else:
            self.api.quiet.delete(PODS, name)

        def is_successor(pod: Obj) -> bool:
            return bool(pod["metadata"]["uid"] != uid and pod["status"]["phase"] == "Running")

        self.api.wait_items(PODS, lambda pods: len(pods) >= count and all(map(is_successor, pods)))

    def note_revisions(self, count: int) -> None:
        found = self.api.wait_items(REVISIONS, lambda found: len(found) == count)
        for each in sorted(found, key=lambda each: each["revision"]):
            self.api.note("revision", stable(each))

    def note_events(self, count: int) -> None:
        """Records that many distinct messages in the order of their first appearance."""
        fields = f"involvedObject.kind={self.kind.kind}"
        events = self.api.wait_items(EVENTS, lambda events: len(events) >= count, fields=fields)
        self.api.note("events", [f"{each['type']} {each['reason']} {each['message']}" for each in events])

    @contextlib.contextmanager
    def note_comings_and_goings(self, count: int) -> Iterator[None]:
        """Records the order in which that many pods are added or gone."""
        with self.api.quiet.watch(PODS) as watch:
            yield
            seen: list[str] = []
            while len(seen) < count:
                [event] = watch.take(1)
                if event["type"] != "MODIFIED":
                    seen.append(f"{event['type']} {event['object']['metadata']['name']} {image_of(event['object'])}")
        self.api.note("order", seen)

    def check_history(self) -> None:
        for image in ("shop:2", "shop:3"):
            cause = {"annotations": {"kubernetes.io/change-cause": f"to {image}"}}
            self.api.quiet.patch(self.kind, "db", {"metadata": cause, "spec": {"template": template("db", image)}})
            self.rolled_out()
        target = f"{self.kind.plural}/db"
        for extra in ((), (), ("--to-revision=1",), ("--to-revision=6",), ("--to-revision=2",)):
            self.api.kubectl("rollout", "undo", target, *extra)
            self.rolled_out()
        self.api.kubectl("rollout", "history", target)
        self.api.kubectl("rollout", "status", target)
        self.note_revisions(3)
        self.change(revisionHistoryLimit=1)
        self.note_revisions(2)

    def check_orphans_are_found_again(self, **spec: object) -> None:
        self.start(**spec)
        before = {pod["metadata"]["uid"] for pod in self.api.items(PODS)}
        self.api.quiet.delete(self.kind, "db", {"propagationPolicy": "Orphan"})
        self.api.wait_gone(self.kind, "db")
        self.start(**spec)
        self.api.note("status", self.rolled_out()["status"])
        self.api.note("same pods", before == {pod["metadata"]["uid"] for pod in self.api.items(PODS)})
        self.note_revisions(1)
