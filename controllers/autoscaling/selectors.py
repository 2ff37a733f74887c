"""Which autoscalers select a pod. Upstream: pkg/controller/util/selectors."""

from collections.abc import Hashable, Iterable

from fakeapi.meta.objects import Key, Obj, labels_of, namespace_of
from fakeapi.meta.selectors import Selector


class SelectorIndex:
    """Each selector is filed under one label that it demands, so a pod is held against few."""

    def __init__(self) -> None:
        self._places: dict[Key, Hashable] = {}
        self._filed: dict[Hashable, dict[Key, Selector]] = {}

    def put(self, key: Key, selector: Selector) -> None:
        self.drop(key)
        place = self._places[key] = key[0], next(iter(selector.equalities()), None)
        self._filed.setdefault(place, {})[key] = selector

    def drop(self, key: Key) -> None:
        if (place := self._places.pop(key, None)) is not None:
            del self._filed[place][key]
            if not self._filed[place]:
                del self._filed[place]

    def on(self, pods: Iterable[Obj | None]) -> list[Key]:
        """The autoscalers that select any of these pods, in order of name."""
        if not self._filed:
            return []
        return sorted(
            {
                key
                for pod in filter(None, pods)
                for label in (None, *labels_of(pod).items())
                for key, selector in self._filed.get((namespace_of(pod), label), {}).items()
                if selector.matches(labels_of(pod))
            }
        )
