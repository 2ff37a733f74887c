"""The schemas of custom resources: whether one is valid, and what it does to objects.

Upstream: k8s.io/apiextensions-apiserver/pkg/apiserver/schema.
"""

from collections.abc import Iterator, Sequence

from fakeapi.meta.field import FieldError
from fakeapi.meta.objects import Obj

from . import defaults, keywords, lists, resources, shape, structure, values
from .props import ABSENT, EMBEDDED, properties
from .rules import Rules

__all__ = ["Structural", "problems"]


def problems(path: str, props: Obj, known: Sequence[FieldError] = (), *, is_new: bool = True) -> Iterator[FieldError]:
    """What is wrong with a decoded `openAPIV3Schema`, which is at `path`, beginning with what is `known` to be."""
    at_root = [*known, keywords.nullable_root(path)] if props.get("nullable") else [*known]
    unreadable = structure.unreadable(path, props)
    found = [] if unreadable else structure.problems(path, props) or list(defaults.problems(path, props))
    found += keywords.problems(path, props, compile_rules=not unreadable and not found, is_new=is_new)
    yield from at_root + found or unreadable


class Structural:
    """A schema that has no `problems`, ready for use."""

    def __init__(self, props: Obj, name: str) -> None:
        self._props = props
        self._rules = Rules(props | {EMBEDDED: True})
        self.schema = shape.of_resource(props, name)
        """Its decoder prunes and applies defaults."""

    @property
    def unenforced(self) -> list[str]:
        """A warning for each CEL rule that is skipped."""
        return self._rules.unenforced

    @property
    def ratcheted(self) -> list[str]:
        """A warning for each rule that the last call of `validate` let an unchanged value go on breaking."""
        return self._rules.ratcheted

    def validate(self, new: Obj, old: Obj | None = None, only: str | None = None) -> Iterator[FieldError]:
        """`only` names the one field that a subresource writes. An invalid value may stay if it does not change."""
        props, before = self._props, ABSENT if old is None else old
        found: list[FieldError] = []
        if only is None:
            found += values.problems(props, new, before)
            found += resources.problems_within(props, new)
        elif only in new and only in properties(props):
            found += values.problems(properties(props)[only], new[only], (old or {}).get(only, ABSENT), only)
        if (repeated := list(lists.duplicates(props, new))) and not (old and any(lists.duplicates(props, old))):
            found += repeated
        yield from found
        yield from self._rules.problems(new, before, found)
