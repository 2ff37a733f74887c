"""The resources that a cluster serves at present."""

import re
from collections.abc import Callable, Iterable, Iterator

from .interfaces import Resource


def version_rank(version: str) -> tuple[int, int, int, str]:
    """v2, v1, v1beta2, v1beta1, v1alpha1, and then any others by name."""
    if (parts := re.fullmatch(r"v(\d+)(?:(alpha|beta)(\d+))?", version)) is None:
        return 3, 0, 0, version
    return (None, "beta", "alpha").index(parts[2]), -int(parts[1]), -int(parts[3] or 0), ""


class ServedResources:
    def __init__(self, resources: Iterable[Resource]) -> None:
        self._by_path: dict[tuple[str, str], Resource] = {}
        self._by_kind: dict[tuple[str, str], Resource] = {}
        self._watches: dict[str, dict[Callable[[], object], None]] = {}
        self.revision = 0
        """Grows with each change, so that what is derived from the set can be cached."""
        self.change(add=resources)

    def __iter__(self) -> Iterator[Resource]:
        return iter(self._by_path.values())

    def change(self, *, add: Iterable[Resource] = (), remove: Iterable[Resource] = ()) -> None:
        for resource in remove:
            del self._by_path[resource.api_version, resource.plural]
        self._by_path |= {(resource.api_version, resource.plural): resource for resource in add}
        self._by_kind = {(resource.api_version, resource.kind): resource for resource in self if resource.storage}
        self._by_kind |= {
            (resource.api_version, resource.kind): resource for resource in self if "get" in resource.verbs
        }
        self.revision += 1

    def track_watch(self, table: str, end: Callable[[], object]) -> Callable[[], object]:
        """Has `end_watches` call `end`. Returns what undoes that."""
        watches = self._watches.setdefault(table, {})
        watches[end] = None
        return lambda: watches.pop(end, None)

    def end_watches(self, table: str) -> None:
        """For when its objects are served in another way from now on, or not at all."""
        for end in list(self._watches.pop(table, ())):
            end()

    def at(self, api_version: str, plural: str) -> Resource | None:
        return self._by_path.get((api_version, plural))

    def of_kind(self, api_version: str, kind: str) -> Resource | None:
        return self._by_kind.get((api_version, kind))

    def stored(self) -> list[Resource]:
        """One resource for each table."""
        by_table: dict[str, Resource] = {}
        for resource in self:
            if "watch" in resource.verbs and resource.table == resource.name:
                by_table.setdefault(resource.table, resource)
        return list(by_table.values())
