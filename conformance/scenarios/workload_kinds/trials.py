"""Requests whose answers do not depend on what a controller has written."""

from collections.abc import Iterable
from typing import Any

from conformance.client import Obj
from conformance.harness import Kind, Recorder
from conformance.harness.manifests import merged, with_metadata

DRY = {"dryRun": "All"}
STAMP, LATER = "2020-01-01T00:00:00Z", "2020-01-01T00:05:30Z"


def try_creates(api: Recorder, kind: Kind, base: Obj, specs: Iterable[Obj], names: Iterable[str] = ()) -> None:
    api.create(kind, kind("bare"), query=DRY)
    for name in ("dotted.name", "Upper", "n" * 64, *names):
        api.create(kind, with_metadata(base, name=name), query=DRY)
    for spec in ({}, *specs):
        api.create(kind, merged(base, {"spec": spec}), query=DRY)


def note_patched(api: Recorder, kind: Kind, name: str, patch: Obj, **options: Any) -> None:
    """Records the half of an accepted patch that is the user's."""
    reply = api.quiet.patch(kind, name, patch, **options)
    meta = {part: reply.body["metadata"].get(part) for part in ("generation", "labels", "annotations")}
    api.note("patched", [reply.warnings, meta, reply.body["spec"]])


def whole_status(status: Obj) -> list[Obj]:
    return [{"op": "add", "path": "/status", "value": status}]


def try_statuses(api: Recorder, kind: Kind, name: str, statuses: Iterable[Obj]) -> None:
    for status in statuses:
        api.patch(kind, name, whole_status(status), type="json", sub="status", query=DRY)


def show_table(api: Recorder, kind: Kind) -> None:
    api.table(kind, query={"includeObject": "None"})
