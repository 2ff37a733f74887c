"""Finds one rollout of a Deployment or a DeploymentConfig in the history: where it begins and ends, and its pods."""

from itertools import pairwise
from typing import NamedTuple

from fakeapi.meta import errors
from fakeapi.meta.objects import Obj, controller_of, name_of, namespace_of, scaled, uid_of
from fakeapi.resources.apps.deployment import DEPLOYMENTS
from fakeapi.resources.apps.replicaset import REPLICA_SETS
from fakeapi.resources.core.replicationcontroller import REPLICATION_CONTROLLERS
from fakeapi.resources.openshift.apps import rollouts
from fakeapi.rest.interfaces import Registry
from fakeapi.store import indexes
from fakeapi.store.indexer import Change, Indexer

from .history import changes_in, subject
from .states import REVISION


class Limits(NamedTuple):
    replicas: int
    floor: int
    """So many pods must stay available."""
    ceiling: int
    """There may be so many, not counting those that are terminating."""


class Rollout(NamedTuple):
    owner: Obj
    """The Deployment or DeploymentConfig as it was at the start."""
    revision: int
    new: Obj | None
    """The revision's ReplicaSet or ReplicationController. Recreate makes it only when the old pods have gone."""
    sets: Indexer
    family: frozenset[str]
    """The UIDs of the owner's sets, past ones too."""
    start: Change
    end: int | None
    """The version at which the next rollout began."""

    @property
    def has_deployer(self) -> bool:
        return bool(self.owner["kind"] == "DeploymentConfig")


def limits_of(owner: Obj) -> Limits:
    replicas, strategy = owner["spec"]["replicas"], owner["spec"]["strategy"]
    if not strategy["type"].startswith("Rolling"):
        return Limits(replicas, 0, replicas)
    rolling = strategy.get("rollingUpdate") or strategy["rollingParams"]
    surge = scaled(rolling["maxSurge"], replicas, round_up=True)
    unavailable = scaled(rolling["maxUnavailable"], replicas, round_up=False)
    return Limits(replicas, max(0, replicas - (unavailable if surge or unavailable else 1)), replicas + surge)


def label_of(owner: Obj) -> str:
    return f"{owner['kind'].lower()}/{name_of(owner)}"


def owner_uid(obj: Obj) -> str:
    return str((controller_of(obj) or {}).get("uid", ""))


def forgotten(owner: Obj, revision: int) -> errors.ApiError:
    return errors.expired(
        f"the rollout of revision {revision} of {label_of(owner)} is no longer in the history, "
        "which holds only the latest changes and is empty after a restore"
    )


def find(registry: Registry, owner: Obj, revision: int | None) -> Rollout:
    """Finds the rollout to a revision, or the latest rollout if no revision is given."""
    is_deployment = owner["kind"] == "Deployment"
    sets = registry.table(REPLICA_SETS if is_deployment else REPLICATION_CONTROLLERS)

    def number(obj: Obj) -> int:
        return rollouts.number_in(obj, REVISION if is_deployment else rollouts.VERSION) or 0

    changes = [each for each in changes_in(sets, namespace_of(owner)) if owner_uid(subject(each)) == uid_of(owner)]
    known = [*sets.lookup(indexes.by_owner, uid_of(owner)), *map(subject, changes)]
    numbered = [each for each in changes if each.new and (not each.old or number(each.old.obj) != number(each.new.obj))]
    latest = max(map(number, known), default=0)
    starts: dict[int, tuple[Change, Obj | None]] = {}
    """By revision: the change that began it, and its set."""
    edits = _template_edits(registry, owner) if is_deployment else numbered
    ends = {edit.version: following.version for edit, following in pairwise(edits)}
    for change in numbered:
        if cause := next((edit for edit in reversed(edits) if edit.version <= change.version), None):
            starts.setdefault(number(subject(change)), (cause, subject(change)))
    if edits and edits[-1].old and _is_waiting(owner, edits[-1], numbered, max(known, key=number, default=None)):
        latest += 1
        starts[latest] = edits[-1], None

    if not latest:
        raise errors.ApiError(404, "NotFound", f"{label_of(owner)} has had no rollout yet")
    if (revision := revision or latest) > latest:
        raise errors.ApiError(404, "NotFound", f"{label_of(owner)} has no revision {revision}: its latest is {latest}")
    if revision not in starts:
        raise forgotten(owner, revision)
    start, new = starts[revision]
    then = subject(start) if is_deployment else rollouts.config_of(subject(start))
    then = then | {"kind": owner["kind"], "metadata": owner["metadata"]}
    return Rollout(then, revision, new, sets, frozenset(map(uid_of, known)), start, ends.get(start.version))


def _template_edits(registry: Registry, deployment: Obj) -> list[Change]:
    return [
        change
        for change in changes_in(registry.table(DEPLOYMENTS), namespace_of(deployment))
        if change.new and uid_of(change.new.obj) == uid_of(deployment)
        if not change.old or change.old.obj["spec"]["template"] != change.new.obj["spec"]["template"]
    ]


def _is_waiting(owner: Obj, edit: Change, numbered: list[Change], newest: Obj | None) -> bool:
    """Whether a Deployment's last edit has no ReplicaSet yet, and was not simply taken back before it got one."""
    if owner["kind"] != "Deployment" or (numbered and numbered[-1].version > edit.version):
        return False
    return newest is None or _bare(newest["spec"]["template"]) != _bare(owner["spec"]["template"])


def _bare(template: Obj) -> object:
    meta = template.get("metadata", {})
    labels = {name: value for name, value in meta.get("labels", {}).items() if name != "pod-template-hash"}
    return labels, meta.get("annotations"), template["spec"]
