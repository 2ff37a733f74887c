"""The resources that a cluster serves at present."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import Generic, TypeVar

from .reader import APIResource

R = TypeVar("R", bound=APIResource)
_GROUP_ORDER = """apiregistration.k8s.io apps events.k8s.io authentication.k8s.io authorization.k8s.io autoscaling batch
certificates.k8s.io networking.k8s.io policy rbac.authorization.k8s.io storage.k8s.io admissionregistration.k8s.io
apiextensions.k8s.io scheduling.k8s.io coordination.k8s.io node.k8s.io discovery.k8s.io resource.k8s.io
flowcontrol.apiserver.k8s.io""".split()  # noqa: SIM905


def group_rank(group: str) -> int:
    """Returns the place of a group in discovery. An ambiguous name, such as `events`, means the first that has it."""
    return -1 if not group else _GROUP_ORDER.index(group) if group in _GROUP_ORDER else len(_GROUP_ORDER)


def version_rank(version: str) -> tuple[int, int, int, str]:
    """v2, v1, v1beta2, v1beta1, v1alpha1, and then any others by name."""
    if (parts := re.fullmatch(r"v(\d+)(?:(alpha|beta)(\d+))?", version)) is None:
        return 3, 0, 0, version
    return (None, "beta", "alpha").index(parts[2]), -int(parts[1]), -int(parts[3] or 0), ""


class ServedResources(Generic[R]):
    def __init__(self, resources: Iterable[R]) -> None:
        self._by_path: dict[tuple[str, str], R] = {}
        self._by_kind: dict[tuple[str, str], R] = {}
        self._watches: dict[str, dict[Callable[[], object], None]] = {}
        self.revision = 0
        """Grows with each change, so that what is derived from the set can be cached."""
        self.change(add=resources)

    def __iter__(self) -> Iterator[R]:
        return iter(self._by_path.values())

    def change(self, *, add: Iterable[R] = (), remove: Iterable[R] = ()) -> None:
        for resource in remove:
            del self._by_path[resource.api_version, resource.plural]
        self._by_path |= {(resource.api_version, resource.plural): resource for resource in add}
        self._by_kind = {(resource.api_version, resource.kind): resource for resource in self if resource.storage}
        self._by_kind |= {
            (resource.api_version, resource.kind): resource for resource in self if "get" in resource.verbs
        }
        self.revision += 1

    def track_watch(self, table: str, end: Callable[[], object]) -> Callable[[], object]:
        """Arranges for `end_watches` to call `end`, and returns a function that cancels this."""
        watches = self._watches.setdefault(table, {})
        watches[end] = None
        return lambda: watches.pop(end, None)

    def end_watches(self, table: str) -> None:
        """Ends the open watches of a table whose objects are served in another way from now on, or not at all."""
        for end in list(self._watches.pop(table, ())):
            end()

    def at(self, api_version: str, plural: str) -> R | None:
        return self._by_path.get((api_version, plural))

    def of_kind(self, api_version: str, kind: str) -> R | None:
        return self._by_kind.get((api_version, kind))

    def stored(self) -> list[R]:
        """One resource for each table."""
        by_table: dict[str, R] = {}
        for resource in self:
            if "watch" in resource.verbs and resource.table == resource.name:
                by_table.setdefault(resource.table, resource)
        return list(by_table.values())
