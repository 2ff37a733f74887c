"""One self-contained HTML page about a run. The data goes in as JSON, and page.js draws it, always as text."""

import base64
import hashlib
import secrets
from collections.abc import Iterator, Sequence
from dataclasses import replace
from importlib.resources import files
from typing import Any, NamedTuple

import orjson

from fakeapi.meta.errors import ApiError
from fakeapi.meta.objects import Obj
from fakeapi.rest.interfaces import Registry
from fakeapi.server.request_log import Request
from fakeapi.store.indexer import Change, StoredObject

from . import rollout, tree
from .diagnosis import likely_causes
from .failure import failure_report
from .fields import Fields, differing, flattened
from .redaction import Redactor
from .replay import replay

_LONGEST_VALUE, _MOST_FIELDS, _MOST_ROLLOUTS = 2000, 400, 30
_ROLLED_OUT = ("deployments.apps", "deploymentconfigs.apps.openshift.io")
_UNSHOWN = ("apiVersion", "kind", "metadata.name", "metadata.namespace", "metadata.resourceVersion")

Tab = tuple[str, str, Obj | None]
"""A title, the lines that come first, and what `of_run` returned."""


class Recording(NamedTuple):
    """All that is known of a run."""

    registry: Registry
    requests: Sequence[tuple[float, Request]]
    """Each comes with the cluster time at which it arrived."""
    since: int
    """The resource version at which the cluster had started, or was last reset."""
    redact: Redactor


def of_run(recording: Recording) -> Obj:
    registry, redact = recording.registry, recording.redact
    requests = [(at, _without_values(request)) for at, request in recording.requests]
    tables = registry.store.tables.values()
    untimed = [request for _, request in requests]
    trouble = likely_causes(registry, untimed), failure_report(registry, untimed, with_tree=False)
    data = {
        "trouble": "\n\n".join(filter(None, trouble)),
        "tree": tree.draw(tree.forest(registry), 130),
        "rollouts": list(_rollouts(registry))[-_MOST_ROLLOUTS:],
        "requests": [[at, each.user, each.status, each.fault, str(each)] for at, each in requests],
        "changes": list(_changes(recording)),
        "isWhole": not any(table.has_forgotten for table in tables),
    }
    shown: Obj = _redacted(data, redact)
    return shown


def _without_values(request: Request) -> Request:
    """The error about a malformed Secret may quote a value that was never stored, and so cannot be looked for."""
    quotes = request.resource == "secrets" and request.status in (400, 422, 500)
    return replace(request, message="(hidden, because it may quote a value)") if quotes else request


def _redacted(value: Any, redact: Redactor) -> Any:
    if isinstance(value, dict):
        return {name: _redacted(part, redact) for name, part in value.items()}
    if isinstance(value, list | tuple):
        return [_redacted(part, redact) for part in value]
    return redact(value) if isinstance(value, str) else value


def _rollouts(registry: Registry) -> Iterator[Obj]:
    for row in (row for name in _ROLLED_OUT for row in registry.store.table(name).rows.values()):
        try:
            latest = rollout.find(registry, row.obj, None).revision
        except ApiError:  # it has had no rollout, or none that the history still has
            continue
        for revision in range(max(1, latest - 4), latest + 1):
            try:
                story = replay(registry, rollout.find(registry, row.obj, revision))
            except ApiError:
                continue
            steps = [[*step.old, *step.new, *step.limits[1:], step.note.text] for step in story.steps]
            title = f"{row.obj['metadata']['namespace']}/{rollout.label_of(row.obj)}, revision {revision}"
            yield {"title": title, "verdict": story.verdict.text, "trouble": story.verdict.trouble, "steps": steps}


def _changes(recording: Recording) -> Iterator[list[Any]]:
    """Yields the time, the actor, the object, what happened to it and the fields that changed, oldest first."""
    found: list[tuple[Change, str]] = [
        (change, name)
        for name, table in recording.registry.store.tables.items()
        for change in table.since(max(recording.since, table.oldest))
    ]
    salt, latest = secrets.token_bytes(16), dict[StoredObject, Fields]()

    def fields(row: StoredObject) -> Fields:
        return {path: value for path, value in flattened(row.obj, salt).items() if path not in _UNSHOWN}

    def short(value: str | None) -> str | None:
        if value is None or len(value) <= _LONGEST_VALUE:
            return value
        return f"{recording.redact(value)[:_LONGEST_VALUE]}... ({len(value):,} characters)"

    for change, resource in sorted(found, key=lambda pair: pair[0].version):
        old, new, actor = change.old, change.new, change.actor
        before = {} if old is None else latest.pop(old, {}) or fields(old)
        after = before if new is None else latest.setdefault(new, fields(new))
        listed = [[path, short(one), short(other)] for path, one, other in differing(before, after)]
        listed[_MOST_FIELDS:] = [[f"and {len(listed) - _MOST_FIELDS} more", None, None]] * (len(listed) > _MOST_FIELDS)
        who = "" if actor is None else actor.controller or actor.name
        what = "created" if old is None else "deleted" if new is None else "changed"
        yield [change.time, who, f"{resource} {'/'.join(filter(None, change.key))}", what, listed]


def document(runs: Sequence[Tab], beside: Tab | None = None) -> str:
    """Its content security policy lets only its own script and style run, and lets it load nothing."""
    script, style = (files(__package__).joinpath(name).read_text("utf-8") for name in ("page.js", "page.css"))
    digests = (base64.b64encode(hashlib.sha256(text.encode()).digest()).decode() for text in (script, style))
    policy = "default-src 'none'; script-src 'sha256-{}'; style-src 'sha256-{}'".format(*digests)
    data = orjson.dumps({"runs": runs, "beside": beside}).decode().replace("<", "\\u003c")
    return (
        f'<!doctype html>\n<html lang="en"><meta charset="utf-8">\n'
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">\n'
        f'<meta name="viewport" content="width=device-width"><title>fakeapi report</title><style>{style}</style>\n'
        f'<body><script type="application/json" id="data">{data}</script>'
        f'<script type="module">{script}</script></body></html>\n'
    )
