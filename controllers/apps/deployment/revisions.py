"""A Deployment's ReplicaSets as its revisions: their names, their annotations, and which have expired.

Upstream: pkg/controller/deployment/util.
"""

import re
import zlib
from collections.abc import Iterable, Mapping, Sequence

import orjson

from fakeapi.meta.objects import (
    Obj,
    annotations_of,
    is_terminating,
    labels_of,
    merged,
    name_of,
    namespace_of,
    owner_reference,
)

from .rolling import Bounds

HASH = "pod-template-hash"
REVISION = "deployment.kubernetes.io/revision"
HISTORY = "deployment.kubernetes.io/revision-history"
DESIRED = "deployment.kubernetes.io/desired-replicas"
MAXIMUM = "deployment.kubernetes.io/max-replicas"
ROLLBACK_TO = "deprecated.deployment.rollback.to"
_NOT_COPIED = {"kubectl.kubernetes.io/last-applied-configuration", REVISION, HISTORY, DESIRED, MAXIMUM, ROLLBACK_TO}
_MAX_HISTORY_LENGTH = 2000
_HASH_DIGITS = str.maketrans("0123456789", "456789bcdf")
_NUMBER = re.compile(r"\+?[0-9]{1,18}")


def template_hash(template: Obj, collisions: int) -> str:
    """It looks like a real cluster's, but that one's value comes from the memory layout of Go's structs."""
    checksum = zlib.crc32(orjson.dumps([template, collisions], option=orjson.OPT_SORT_KEYS))
    return str(checksum).zfill(8).translate(_HASH_DIGITS)


def without_hash(template: Obj) -> Obj:
    bare: Obj = merged(template, {"metadata": {"labels": {HASH: None}}})
    return bare


def is_current(replica_set: Obj, deployment: Obj) -> bool:
    ours, theirs = deployment["spec"]["template"], replica_set["spec"]["template"]
    return ours["spec"] == theirs["spec"] and without_hash(ours) == without_hash(theirs)


def number(obj: Obj, annotation: str) -> int | None:
    text = annotations_of(obj).get(annotation, "")
    return int(text) if _NUMBER.fullmatch(text) else None


def revision_of(replica_set: Obj) -> int:
    return number(replica_set, REVISION) or 0


def next_revision(old: Iterable[Obj]) -> int:
    return max(map(revision_of, old), default=0) + 1


def size_annotations(bounds: Bounds) -> dict[str, str]:
    """They tell a later pass whether the Deployment has been scaled, and from what."""
    return {DESIRED: str(bounds.replicas), MAXIMUM: str(bounds.ceiling)}


def annotations_as_current(deployment: Obj, annotations: Mapping[str, str], revision: int) -> dict[str, str]:
    """For the current ReplicaSet. One that returns to use moves up to `revision`, and remembers what it was before."""
    result = dict(annotations)
    result |= {key: value for key, value in annotations_of(deployment).items() if key not in _NOT_COPIED}
    former = annotations.get(REVISION)
    if not former or (_NUMBER.fullmatch(former) and int(former) < revision):
        result[REVISION] = str(revision)
        if former:
            history = ",".join(filter(None, (annotations.get(HISTORY), former)))
            while len(history) > _MAX_HISTORY_LENGTH:
                history = history.partition(",")[2]
            result[HISTORY] = history
    return result


def new_replica_set(deployment: Obj, revision: int, size: int, bounds: Bounds) -> Obj:
    spec = deployment["spec"]
    digest = template_hash(spec["template"], deployment["status"].get("collisionCount", 0))
    template = merged(spec["template"], {"metadata": {"labels": {HASH: digest}}})
    return {
        "metadata": {
            "name": f"{name_of(deployment)[: 252 - len(digest)]}-{digest}",
            "namespace": namespace_of(deployment),
            "labels": labels_of(template),
            "annotations": annotations_as_current(deployment, size_annotations(bounds), revision),
            "ownerReferences": [owner_reference(deployment)],
        },
        "spec": {
            "replicas": size,
            "minReadySeconds": spec.get("minReadySeconds", 0),
            "selector": merged(spec["selector"], {"matchLabels": {HASH: digest}}),
            "template": template,
        },
    }


def rolled_back(deployment: Obj, replica_set: Obj) -> Obj:
    """The Deployment with the template and the copied annotations of one of its revisions."""
    annotations = {key: value for key, value in annotations_of(deployment).items() if key in _NOT_COPIED}
    annotations |= {key: value for key, value in annotations_of(replica_set).items() if key not in _NOT_COPIED}
    return deployment | {
        "metadata": deployment["metadata"] | {"annotations": annotations},
        "spec": deployment["spec"] | {"template": without_hash(replica_set["spec"]["template"])},
    }


def expired(old: Sequence[Obj], limit: int) -> list[Obj]:
    """The old ReplicaSets beyond the history limit that are known to be empty."""
    kept = [each for each in old if not is_terminating(each)]
    return [
        each
        for each in sorted(kept, key=revision_of)[: max(0, len(kept) - limit)]
        if not each["spec"]["replicas"]
        and not each["status"]["replicas"]
        and each["status"].get("observedGeneration", 0) >= each["metadata"]["generation"]
    ]
