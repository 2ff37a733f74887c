"""The templates that a StatefulSet or DaemonSet has had, as ControllerRevisions. Upstream: pkg/controller/history."""

from collections.abc import Callable, Sequence

import orjson

from fakeapi.meta.objects import Obj, annotations_of, labels_of, name_of, namespace_of, owner_reference

from .deployment.revisions import template_hash

REVISION_HASH = "controller-revision-hash"
"""The label that ties a pod to its revision."""


def data_of(owner: Obj) -> Obj:
    """The strategic merge patch that brings the template back, which is what `kubectl rollout undo` sends."""
    return {"spec": {"template": {"$patch": "replace", **owner["spec"]["template"]}}}


def template_of(revision: Obj) -> Obj:
    return {name: part for name, part in revision["data"]["spec"]["template"].items() if name != "$patch"}


def new_revision(owner: Obj, number: int, collisions: int, hash_label: str) -> Obj:
    template = owner["spec"]["template"]
    digest = template_hash(template, collisions)
    return {
        "metadata": {
            "name": f"{name_of(owner)[:223]}-{digest}",
            "namespace": namespace_of(owner),
            "labels": {**labels_of(template), hash_label: digest},
            "annotations": dict(annotations_of(owner)),
            "ownerReferences": [owner_reference(owner)],
        },
        # kubectl tells whether a rollback would change anything by comparing bytes, with the keys in order.
        "data": orjson.loads(orjson.dumps(data_of(owner), option=orjson.OPT_SORT_KEYS)),
        "revision": number,
    }


def split(owner: Obj, revisions: Sequence[Obj]) -> tuple[list[Obj], list[Obj]]:
    """The revisions that hold the owner's template, and the others. Both from oldest to newest."""
    data = data_of(owner)
    same: list[Obj] = []
    others: list[Obj] = []
    for each in sorted(revisions, key=_age):
        (same if each["data"] == data else others).append(each)
    return same, others


def _age(revision: Obj) -> tuple[int, str, str]:
    return revision["revision"], revision["metadata"]["creationTimestamp"], name_of(revision)


def expired(old: Sequence[Obj], in_use: Callable[[Obj], bool], limit: int, *, count_used: bool) -> list[Obj]:
    """The oldest unused revisions beyond the limit. Those in use count towards it only if `count_used`."""
    if not 0 <= limit < len(old):
        return []
    unused = [each for each in old if not in_use(each)]
    return unused[: max(0, len(old if count_used else unused) - limit)]
