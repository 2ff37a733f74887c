"""The tree of what users made: each object under its owner, with its state."""

from collections.abc import Hashable, Iterable, Iterator
from typing import NamedTuple

from fakeapi.cluster import profiles
from fakeapi.meta.objects import (
    Key,
    Obj,
    annotations_of,
    controller_of,
    key_of,
    labels_of,
    name_of,
    namespace_of,
    uid_of,
)
from fakeapi.rest.interfaces import Registry, Resource
from fakeapi.store import indexes

from . import assumed
from .states import State, state_of
from .text import Line, printable, wrapped

_BOOKKEEPING = ("Event", "ControllerRevision", "IPAddress", "Image", "OAuthAccessToken")
_KEPT_BY_THE_CLUSTER = {
    "endpoints.kubernetes.io/managed-by": ("endpoint-controller",),
    "endpointslice.kubernetes.io/managed-by": (
        "endpointslice-controller.k8s.io",
        "endpointslicemirroring-controller.k8s.io",
    ),
    "kube-aggregator.kubernetes.io/automanaged": ("true", "onstart"),
}
_GIVEN = {
    "APIService": ("v1beta1.metrics.k8s.io",),
    "ConfigMap": ("kube-root-ca.crt", "openshift-service-ca.crt"),
    "ServiceAccount": ("default", "builder", "deployer"),
    "RoleBinding": ("system:deployers", "system:image-builders", "system:image-pullers"),
}
_PULL_SECRET = "openshift.io/internal-registry-auth-token.service-account"
_SERVICE_CA = "openshift-service-ca", "signing-key"
_MOST_ALIKE_OWNED, _MOST_ALIKE_ROOTS = 2, 8
"""More siblings than this in one state share a line. Users chose the names of the roots, so more of those show."""
_DEEPEST = 12
"""A longer chain of owners starts again at the left."""


class Node(NamedTuple):
    kind: str
    name: str
    state: State
    children: tuple["Node", ...]
    others: int = 0
    """How many siblings like it the line stands for as well."""

    @property
    def has_trouble(self) -> bool:
        return self.state.trouble or any(child.has_trouble for child in self.children)

    @property
    def shape(self) -> Hashable:
        return self.kind, self.state, self.others, tuple(child.shape for child in self.children)


Forest = dict[str, tuple[Node, ...]]
"""The roots by namespace, which is empty for those that have none."""


class _Entry(NamedTuple):
    resource: Resource
    obj: Obj
    state: State


def forest(registry: Registry, namespace: str | None = None, top: Obj | None = None) -> Forest:
    """Returns the trees of one namespace or of all. With `top`, it returns only that object and what it owns."""
    entries = {uid_of(entry.obj): entry for entry in _entries(registry, namespace, top)}
    owned: dict[str | None, list[str]] = {}
    for uid, entry in entries.items():
        references = [controller_of(entry.obj), *entry.obj["metadata"].get("ownerReferences", ())]
        owner = next((each["uid"] for each in references if each and each["uid"] in entries), None)
        owned.setdefault(owner, []).append(uid)

    def take(uid: str, depth: int) -> Node:
        resource, obj, state = entries.pop(uid)
        below = owned.get(uid, ()) if depth < _DEEPEST else ()
        children = [take(child, depth + 1) for child in below if child in entries]
        return Node(resource.singular, name_of(obj), state, _folded(children, _MOST_ALIKE_OWNED))

    roots: dict[str, list[Node]] = {}
    # What is left after the true roots owns itself in a circle, or hangs too deep.
    for uid in [uid_of(top)] if top else [*owned.get(None, ()), *entries]:
        if uid in entries:
            roots.setdefault(namespace_of(entries[uid].obj), []).append(take(uid, 0))
    return {name: _folded(roots[name], _MOST_ALIKE_ROOTS) for name in sorted(roots)}


def _entries(registry: Registry, namespace: str | None, top: Obj | None) -> Iterator[_Entry]:
    """Oldest first. What every cluster has shows only when it is in trouble, as a node may be."""
    seeded, found = seeded_objects(registry), []
    for resource in registry.resources.stored():
        built_in, table = resource.strategy.built_in, registry.table(resource)
        for row in (table.rows if namespace is None else table.bucket(indexes.by_namespace, namespace)).values():
            state = state_of(row.obj, built_in=built_in)
            if not state.trouble and (why := assumed.reasons(registry, row.obj)):
                state = State(f"{state.text} (assumed: {'; '.join(why.values())})")
            if state.trouble or row.obj is top or not _is_stock(resource, row.obj, seeded):
                found.append((row.born, _Entry(resource, row.obj, state)))
    return (entry for _, entry in sorted(found, key=lambda pair: pair[0]))


def seeded_objects(registry: Registry) -> set[tuple[str, Key]]:
    """Returns the kinds and keys of what a new cluster has, with the ReplicaSets and pods that come of those."""
    seeded = {
        (obj["kind"], key_of(obj))
        for seed in profiles.named(registry.settings.profile).bootstrap(registry.settings)
        for obj in seed.objects(registry.settings)
    }
    for table in ("replicasets.apps", "pods"):
        for key, row in registry.store.table(table).rows.items():
            if (owner := controller_of(row.obj)) and (owner["kind"], (key[0], owner["name"])) in seeded:
                seeded.add((row.obj["kind"], key))
    return seeded


def _is_stock(resource: Resource, obj: Obj, seeded: set[tuple[str, Key]]) -> bool:
    kind, labels = obj["kind"], labels_of(obj)
    return (
        (kind in _BOOKKEEPING and resource.strategy.built_in)
        or (kind, key_of(obj)) in seeded
        or name_of(obj) in _GIVEN.get(kind, ())
        or (kind == "Secret" and (_PULL_SECRET in annotations_of(obj) or key_of(obj) == _SERVICE_CA))
        or (kind == "Lease" and namespace_of(obj) == "kube-node-lease")
        or any(labels.get(label) in values for label, values in _KEPT_BY_THE_CLUSTER.items())
    )


def _folded(siblings: Iterable[Node], most: int) -> tuple[Node, ...]:
    listed = list(siblings)
    alike: dict[Hashable, list[Node]] = {}
    for node in listed:
        alike.setdefault(node.shape, []).append(node)
    return tuple(
        node if len(group) <= most else node._replace(others=len(group) - 1)
        for node in listed
        if len(group := alike[node.shape]) <= most or node is group[0]
    )


class _Row(NamedTuple):
    branch: str
    stem: str
    """What continues below it, beside a state that takes several lines."""
    label: str
    state: State


def _rows(node: Node, branch: str = "", stem: str = "") -> Iterator[_Row]:
    label = printable(f"{node.kind}/{node.name}") + (f" and {node.others} more" if node.others else "")
    yield _Row(branch, stem + "│" * bool(node.children), label, node.state)
    for child in node.children:
        fork, onward = ("└─ ", "   ") if child is node.children[-1] else ("├─ ", "│  ")
        yield from _rows(child, stem + fork, stem + onward)


def draw(trees: Forest, width: int) -> list[Line]:
    groups = {name: [row for root in roots for row in _rows(root)] for name, roots in trees.items()}
    sizes = [len(row.branch + row.label) for rows in groups.values() for row in rows if row.state.text]
    column = max((size for size in sizes if size <= width * 0.6), default=0)
    lines: list[Line] = []
    for name, rows in groups.items():
        lines += [[]] * bool(lines) + [[(f"Namespace {name}" if name else "Cluster-wide", "title")]]
        for branch, stem, label, (text, trouble) in rows:
            head = [
                ("! " if trouble else "  ", "trouble"),
                (branch, "faint"),
                (label.ljust(column - len(branch)) + "  ", ""),
            ]
            lines += wrapped(head, text, "trouble" if trouble else "good", width, [(f"  {stem}", "faint")])
    return lines
