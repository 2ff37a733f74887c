"""The pods that a PodDisruptionBudget selects, kept up change by change so that no pass has to count them."""

from collections.abc import Iterable

from fakeapi.helpers.pod_state import is_ready
from fakeapi.meta.objects import Obj, controller_of, is_terminating, labels_of, name_of
from fakeapi.meta.selectors import Selector


class SelectedPods:
    def __init__(self, selector: Selector | None, pods: Iterable[Obj]) -> None:
        self.selector = selector
        self.names: set[str] = set()
        self.healthy: set[str] = set()
        self.by_owner: dict[str | None, dict[str, Obj]] = {}
        """The pods by the UID of their controller, or under None, and then by name."""
        for pod in pods:
            self.record(None, pod)

    def record(self, old: Obj | None, new: Obj | None) -> None:
        if old is not None and (name := name_of(old)) in self.names:
            self.names.remove(name)
            self.healthy.discard(name)
            del self.by_owner[owner := _owner_of(old)][name]
            if not self.by_owner[owner]:
                del self.by_owner[owner]
        if new is not None and self.selector is not None and self.selector.matches(labels_of(new)):
            self.names.add(name := name_of(new))
            self.by_owner.setdefault(_owner_of(new), {})[name] = new
            if is_ready(new) and not is_terminating(new):
                self.healthy.add(name)

    def one_of_each_owner(self) -> list[Obj]:
        return [next(iter(pods.values())) for pods in self.by_owner.values()]


def _owner_of(pod: Obj) -> str | None:
    return None if (owner := controller_of(pod)) is None else str(owner["uid"])
