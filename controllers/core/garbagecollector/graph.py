"""Who owns whom, by UID, across all tables. Upstream: pkg/controller/garbagecollector/graph.go."""

from collections.abc import Sequence

from fakeapi.meta.objects import Obj


class OwnerGraph:
    """Each change costs as much as the object has owner references, however many dependents its owners have."""

    def __init__(self) -> None:
        self.dependents: dict[str, dict[str, None]] = {}
        """By the UID of an owner, which need not exist. No entry is empty."""
        self.blockers: dict[str, dict[str, None]] = {}
        """Those of its dependents that have `blockOwnerDeletion`."""
        self.departed: set[str] = set()
        """Owners that were seen to go, while anything still refers to them. Their kind may have gone with them."""

    def relink(self, uid: str, before: Sequence[Obj], after: Sequence[Obj]) -> None:
        for reference in before:
            _unlink(self.dependents, reference["uid"], uid)
            _unlink(self.blockers, reference["uid"], uid)
        for reference in after:
            self.dependents.setdefault(reference["uid"], {})[uid] = None
            if reference.get("blockOwnerDeletion"):
                self.blockers.setdefault(reference["uid"], {})[uid] = None
        for reference in before:
            if reference["uid"] not in self.dependents:
                self.departed.discard(reference["uid"])


def _unlink(links: dict[str, dict[str, None]], owner: str, uid: str) -> None:
    if (linked := links.get(owner)) is not None:
        linked.pop(uid, None)
        if not linked:
            del links[owner]
