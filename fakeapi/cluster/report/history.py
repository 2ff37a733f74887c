"""Reads the past out of the store's bounded history. Nothing is recorded for the sake of a report."""

from fakeapi.meta.objects import Key, Obj
from fakeapi.store import indexes
from fakeapi.store.indexer import Change, Indexer, StoredObject


def object_of(revision: StoredObject | None) -> Obj | None:
    return None if revision is None else revision.obj


def subject(change: Change) -> Obj:
    """The object as the change left it, or as it last was."""
    revision = change.new or change.old
    assert revision is not None
    return revision.obj


def changes_in(table: Indexer, namespace: str, after: int = 0) -> list[Change]:
    """Returns a namespace's changes after a version, as far back as the history keeps them."""
    return [change for change in table.since(max(after, table.oldest)) if change.key[0] == namespace]


def objects_at(table: Indexer, namespace: str, version: int) -> list[Obj]:
    """The objects of a namespace as they were at a version that the history reaches."""
    rows: dict[Key, StoredObject | None] = dict(table.bucket(indexes.by_namespace, namespace))
    for change in reversed(changes_in(table, namespace, version)):
        rows[change.key] = change.old
    return [row.obj for row in rows.values() if row is not None]
