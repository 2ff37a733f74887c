"""What kinds share that are checked and stored, but that nothing in fakeapi acts on."""

from collections.abc import Iterable

from fakeapi.meta.objects import Obj
from fakeapi.rest.strategy import Strategy


class InertStrategy(Strategy):
    """Says on each create and update that the object has no effect."""

    def warnings(self, new: Obj, old: Obj | None) -> Iterable[str]:
        return [f"fakeapi stores this {new['kind']} but does not act on it"]
