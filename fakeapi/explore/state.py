"""The state in which a run ends, in a form that two good runs share, and the ways in which another differs."""

import re
import secrets
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from fnmatch import fnmatchcase
from itertools import takewhile
from typing import NamedTuple

import orjson

from fakeapi.cluster.report.fields import Fields, differing, flattened
from fakeapi.meta.objects import Obj, name_of, namespace_of, uid_of, without
from fakeapi.rest.interfaces import Registry

from .director import NOISE

_ABSENT = "absent"
_SALT = secrets.token_bytes(16)
_TIME = r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(?:\.\d+)?(?:Z|[+-]\d\d:?\d\d)?"
_CERTIFICATE = r"-----BEGIN CERTIFICATE-----[^-]*-----END CERTIFICATE-----"
_TOKEN_VOLUME = r"kube-api-access-[a-z0-9]{5}"
_UID = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
_OF_ONE_RUN = ("uid", "resourceVersion", "creationTimestamp", "managedFields")
_BY_THE_WAY = re.compile(
    r"metadata\.(name|uid|generation|annotations\.deployment\.kubernetes\.io/revision)"
    r"|(.*\.)?(resourceVersion|observedGeneration|clusterIPs?(\[\d\])?|nodePort|healthCheckNodePort|volumeName|nodeName)"
)
"""These fields tell of the way to a state, or of what the server chose, and not of the state itself."""


class Identity(NamedTuple):
    resource: str
    namespace: str
    name: str
    """The part of it that is made up anew in each run is a `*`."""

    def __str__(self) -> str:
        return f"{self.resource} {'/'.join(filter(None, self[1:]))}"


State = dict[Identity, list[Fields]]


class Difference(NamedTuple):
    subject: Identity
    path: str
    """It is empty where the number of objects differs."""
    good: str
    found: str

    def __str__(self) -> str:
        if self.path:
            return f"{self.subject}: {self.path} is {self.found}, but {self.good} in a good run"
        return f"{self.subject}: {self.found} at the end, but {self.good} in a good run"


class Ending(NamedTuple):
    """The objects that matter, as they are stored, with the name of their resource."""

    objects: list[tuple[str, Obj]]
    names: dict[str, str]
    """The kind of every object, by its UID."""


def ending(registry: Registry, made_by_controllers: Collection[str]) -> Ending:
    """What the cluster's own controllers make and report follows from the rest, so it is left out.

    A PersistentVolumeClaim stays in, because it outlives the StatefulSet that it was made for.
    """
    objects, kinds = [], {}
    for resource in registry.resources.stored():
        for row in registry.table(resource).rows.values() if resource.table not in NOISE else ():
            obj, kinds[uid_of(row.obj)] = row.obj, resource.kind
            if uid_of(obj) not in made_by_controllers or resource.table == "persistentvolumeclaims":
                objects.append((resource.name, obj | {"status": None} if resource.strategy.built_in else obj))
    return Ending(objects, kinds)


def _common_start(one: str, other: str, separators: str = "-") -> str:
    """Returns the whole words, each with its separator, that two texts begin with."""
    pairs = zip(*(re.findall(f".*?[{re.escape(separators)}]", text) for text in (one, other)), strict=False)
    return "".join(word for word, _ in takewhile(lambda pair: pair[0] == pair[1], pairs))


def _made_up_keys(found: list[Difference]) -> dict[Identity, tuple[str, ...]]:
    """Returns how the paths begin that have another key in each good run, as the name of a volume may be."""
    starts: dict[Identity, set[str]] = {}
    for gone in (each for each in found if each.found == _ABSENT):
        added = (each.path for each in found if each.subject == gone.subject and each.good == _ABSENT)
        if shared := max((_common_start(gone.path, path, "-.[") for path in added), key=len, default=""):
            starts.setdefault(gone.subject, set()).add(shared)
    return {subject: tuple(own) for subject, own in starts.items()}


class Baseline:
    """How good runs end. What differs between the first two is ignored from then on."""

    def __init__(self, first: Ending, second: Ending, ignored: Iterable[str]) -> None:
        self._ignored = tuple(ignored)
        self._stems: dict[tuple[str, str], set[str]] = {}
        self._varying: set[tuple[Identity, str]] = set()
        self._made_up_keys: dict[Identity, tuple[str, ...]] = {}
        self._good: list[State] = []
        self._alike: dict[str, Fields] = {}
        """The fields of objects that have nothing made up in them, such as the stock roles, by their JSON."""
        self._learn_stems(self._state(first), self._state(second))
        self._good = [self._state(first)]
        found = list(self._differences(self._good[0], self._state(second)))
        self._varying = {(each.subject, each.path) for each in found}
        self._made_up_keys = _made_up_keys(found)
        self.unsteady = [each for each in found if not each.path]
        """The objects that one good run ends with and the other does not. No later run could be judged by them."""

    @property
    def varying(self) -> list[str]:
        return sorted(f"{subject}: {path}" for subject, path in self._varying)

    def also_accept(self, good: Ending) -> None:
        self._good.append(self._state(good))

    def differences(self, end: Ending) -> list[Difference]:
        """Returns how the run differs from the good run that it is most like."""
        state = self._state(end)
        return min((list(self._differences(good, state)) for good in self._good), key=len)

    def _learn_stems(self, first: State, second: State) -> None:
        """An operator may make up names itself. Those that only one run has are paired off by their common start."""
        for one in first.keys() - second.keys():
            others = [each.name for each in second.keys() - first.keys() if each[:2] == one[:2]]
            if others:
                stem = max((_common_start(one.name, name) for name in others), key=len)
                self._stems.setdefault(one[:2], set()).add(stem)

    def _name(self, resource: str, obj: Obj) -> str:
        name, prefix = name_of(obj), obj["metadata"].get("generateName")
        stems = [prefix[:58]] if prefix else self._stems.get((resource, namespace_of(obj)), ())
        return max((f"{stem}*" for stem in stems if name.startswith(stem)), key=len, default=name)

    def _state(self, end: Ending) -> State:
        stand_ins = {uid: f"<the UID of a {kind}>" for uid, kind in end.names.items()}
        names = {
            name_of(obj): own for resource, obj in end.objects if (own := self._name(resource, obj)) != name_of(obj)
        }
        stand_ins |= names
        made_up = re.compile(
            "|".join(
                [
                    f"(?P<time>{_TIME})",
                    f"(?P<certificate>{_CERTIFICATE})",
                    f"(?P<UID>{_UID})",
                    f"(?P<token>{_TOKEN_VOLUME})",
                    *map(re.escape, sorted(names, key=len)[::-1]),
                ]
            )
        )

        def steady(text: str) -> str:
            return made_up.sub(lambda found: stand_ins.get(found[0]) or f"<{found.lastgroup}>", text)

        state: State = {}
        for resource, obj in end.objects:
            text = orjson.dumps(obj | {"metadata": without(obj["metadata"], *_OF_ONE_RUN)}).decode()
            names_none = not any(name in text for name in names)
            if not names_none or (fields := self._alike.get(text)) is None:
                fields = {
                    steady(path): steady(value)
                    for path, value in flattened(obj, _SALT).items()
                    if value != "null" and not _BY_THE_WAY.fullmatch(path)
                }
                if names_none and not self._good and not re.search(_UID, text):
                    self._alike[text] = fields
            identity = Identity(resource, steady(namespace_of(obj)), steady(self._name(resource, obj)))
            state.setdefault(identity, []).append(fields)
        return state

    def _differences(self, good: State, found: State) -> Iterator[Difference]:
        for subject in sorted(good.keys() | found.keys()):
            if good.get(subject) == found.get(subject) or self._is_ignored(subject, ""):
                continue
            expected, actual = (self._compared(subject, state.get(subject, [])) for state in (good, found))
            if expected.total() != actual.total():
                yield Difference(subject, "", str(expected.total() or "none"), str(actual.total() or "none"))
                continue
            unmatched = (sorted((one - other).elements()) for one, other in ((expected, actual), (actual, expected)))
            for before, after in zip(*unmatched, strict=True):
                for path, old, new in differing(dict(before), dict(after)):
                    yield Difference(subject, path, old or _ABSENT, new or _ABSENT)

    def _compared(self, subject: Identity, objects: list[Fields]) -> Counter[tuple[tuple[str, str], ...]]:
        """Objects of one made-up name are compared as a set."""
        return Counter(
            tuple(sorted(pair for pair in fields.items() if not self._is_ignored(subject, pair[0])))
            for fields in objects
        )

    def _is_ignored(self, subject: Identity, path: str) -> bool:
        text = f"{subject}: {path}" if path else str(subject)
        if (subject, path) in self._varying or path.startswith(self._made_up_keys.get(subject, ())):
            return True
        return any(fnmatchcase(text, each) for each in self._ignored)
