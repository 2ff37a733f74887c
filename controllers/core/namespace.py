"""The namespace controller: empties a namespace that is being deleted, says what remains, and then lets it go.

Upstream: pkg/controller/namespace.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from fakeapi.meta import conditions
from fakeapi.meta.errors import ApiError
from fakeapi.meta.objects import Key, Obj, is_terminating, name_of
from fakeapi.resources.apiregistration.apiservice import API_SERVICES, api_version_of, by_remoteness
from fakeapi.resources.core.namespace import FINALIZER, NAMESPACES
from fakeapi.runtime.context import Context
from fakeapi.runtime.controller import Controller
from fakeapi.store import indexes
from fakeapi.store.indexer import Change, Indexer

from .tables import Tables, states

DELAY = 5.0
"""The real controller waits this long before it starts on a namespace."""
_PODS = "pods"
_ALL_CLEAR = {
    "NamespaceDeletionDiscoveryFailure": ("ResourcesDiscovered", "All resources successfully discovered"),
    "NamespaceDeletionGroupVersionParsingFailure": ("ParsedGroupVersions", "All legacy kube types successfully parsed"),
    "NamespaceDeletionContentFailure": (
        "ContentDeleted",
        "All content successfully deleted, may be waiting on finalization",
    ),
    "NamespaceContentRemaining": ("ContentRemoved", "All content successfully removed"),
    "NamespaceFinalizersRemaining": ("ContentHasNoFinalizers", "All content-preserving finalizers finished"),
}


@dataclass
class Remains:
    """What a namespace holds in one table. It is kept up write by write, so that no pass has to count."""

    count: int = 0
    finalizers: Counter[str] = field(default_factory=Counter)
    undeleted: dict[Key, Obj] = field(default_factory=dict)

    def record(self, key: Key, old: Obj | None, new: Obj | None) -> None:
        self.undeleted.pop(key, None)
        if old is not None:
            self.count -= 1
            if "finalizers" in old["metadata"]:
                self.finalizers.subtract(old["metadata"]["finalizers"])
        if new is not None:
            self.count += 1
            if "finalizers" in new["metadata"]:
                self.finalizers.update(new["metadata"]["finalizers"])
            if not is_terminating(new):
                self.undeleted[key] = new


def deletion_conditions(remains: dict[str, Remains], failures: Sequence[str], unavailable: Sequence[str]) -> list[Obj]:
    """`unavailable` are the API versions whose APIService is down, so that nobody can tell what they hold."""
    troubles: dict[str, tuple[str, str]] = {}
    if unavailable:
        causes = ", ".join(f"{each}: stale GroupVersion discovery: {each}" for each in sorted(unavailable))
        failed = f"Discovery failed for some groups, {len(unavailable)} failing"
        message = f"{failed}: unable to retrieve the complete list of server APIs: {causes}"
        troubles["NamespaceDeletionDiscoveryFailure"] = "DiscoveryFailed", message
    if failures:
        message = f"Failed to delete all resource types, {len(failures)} remaining: {', '.join(sorted(failures))}"
        troubles["NamespaceDeletionContentFailure"] = "ContentDeletionFailed", message
    if remains:
        listed = _listed((f"{name if '.' in name else name + '.'} has", each.count) for name, each in remains.items())
        troubles["NamespaceContentRemaining"] = "SomeResourcesRemain", f"Some resources are remaining: {listed}"
    if finalizers := sum((each.finalizers for each in remains.values()), Counter[str]()):
        listed = _listed((f"{name} in", count) for name, count in finalizers.items())
        message = f"Some content in the namespace has finalizers remaining: {listed}"
        troubles["NamespaceFinalizersRemaining"] = "SomeFinalizersRemain", message
    return [
        {"type": kind, "status": str(kind in troubles), "reason": reason, "message": message}
        for kind, (reason, message) in (_ALL_CLEAR | troubles).items()
    ]


def _listed(counts: Iterable[tuple[str, int]]) -> str:
    return ", ".join(sorted(f"{subject} {count} resource instances" for subject, count in counts))


def _needs_emptying(namespace: Obj) -> bool:
    return is_terminating(namespace) and bool(namespace["spec"].get("finalizers"))


class NamespaceController(Controller):
    name = "namespace"
    resource = NAMESPACES

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._tables = Tables(self.api.resources)
        self._contents: dict[str, dict[str, Remains]] = {}  # by namespace and table, while it is being emptied
        self._pausing: set[str] = set()

    def start(self) -> None:
        super().start()
        self.context.observe(self._content_changed)
        self.watch(API_SERVICES, lambda old, new: [("", name) for name in self._contents], by_remoteness, True)

    def own_key(self, old: Obj | None, new: Obj | None) -> Iterable[Key]:
        if new is not None and _needs_emptying(new):
            if old is None or not _needs_emptying(old) or old["spec"] != new["spec"]:
                self._look_soon(name_of(new))
        elif old is not None:
            self._contents.pop(name_of(old), None)
        return ()

    def _content_changed(self, table: Indexer, change: Change) -> None:
        if (contents := self._contents.get(change.key[0])) is not None:
            contents[table.name].record(change.key, *states(change))
            self._look_soon(change.key[0])

    def _look_soon(self, name: str) -> None:
        if name in self._pausing:
            return

        def look() -> None:
            self._pausing.discard(name)
            self.enqueue(("", name))

        self._pausing.add(name)
        self.pause(DELAY, look)

    async def reconcile(self, key: Key) -> None:
        if (namespace := self.api.find(NAMESPACES, key)) is None or not _needs_emptying(namespace):
            return
        contents = self._contents.get(key[1]) or self._survey(key[1])
        # Pods go first, so that none runs on without what guards it, such as a NetworkPolicy.
        refusals = [await self._empty(_PODS, contents)]
        remains: dict[str, Remains] = {}  # the real controller reports none while it waits for pods
        if not (has_pods := self._holds(contents, _PODS)):
            refusals += [await self._empty(table, contents) for table in list(contents)]
            remains = {table: each for table, each in contents.items() if self._holds(contents, table)}
        failures = [refusal for refusal in refusals if refusal is not None]

        status = namespace["status"].get("conditions")
        remote = self.api.lookup(API_SERVICES, by_remoteness, True)
        unavailable = [api_version_of(each) for each in remote if not conditions.is_true(each, "Available")]
        for condition in deletion_conditions(remains, [str(error) for error in failures], unavailable):
            status = conditions.replaced(status, condition, self.clock.stamp())
        namespace = await self.api.set_status(NAMESPACES, namespace, namespace["status"] | {"conditions": status})
        if failures:
            raise failures[0]
        if not (has_pods or remains or unavailable) and FINALIZER in (finalizers := namespace["spec"]["finalizers"]):
            spec = {"finalizers": sorted(set(finalizers) - {FINALIZER})}
            await self.api.update(NAMESPACES, namespace | {"spec": spec}, "finalize")

    def _survey(self, namespace: str) -> dict[str, Remains]:
        contents = self._contents[namespace] = defaultdict(Remains)
        for name, table in self.api.tables.items():
            for key, revision in table.bucket(indexes.by_namespace, namespace).items() if table.rows else ():
                contents[name].record(key, None, revision.obj)
        return contents

    def _holds(self, contents: dict[str, Remains], table: str) -> bool:
        return table in contents and contents[table].count > 0 and table in self._tables.resources

    async def _empty(self, table: str, contents: dict[str, Remains]) -> ApiError | None:
        """Returns the first refusal."""
        refusal = None
        if self._holds(contents, table):
            resource = self._tables.resources[table]
            for obj in list(contents[table].undeleted.values()):
                try:
                    await self.api.delete(resource, obj)
                except ApiError as error:
                    refusal = refusal or error
        return refusal
