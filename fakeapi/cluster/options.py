"""What a user chooses for a cluster, checked before anything starts."""

import math
import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import timedelta
from inspect import Parameter, Signature
from pathlib import Path
from typing import Any, Literal, TypedDict

from fakeapi.meta.settings import Settings
from fakeapi.rest.assumptions import SORTS

from . import profiles
from .load.manifests import Source


class Keywords(TypedDict, total=False):
    profile: str | None
    nodes: int
    seed: int | None
    pace: Literal["instant", "real"]
    frozen: bool
    openshift: bool
    controllers: bool
    disable_controller: str | Iterable[str]
    max_objects: int
    assume: str | Iterable[str]
    users: Mapping[str, str] | None
    load: Source
    state: str | os.PathLike[str] | None
    kubeconfig: str | os.PathLike[str] | None
    host: str
    port: int
    tls_san: str | Iterable[str]


DEFAULTS: Keywords = {
    "profile": None,
    "nodes": Settings.nodes,
    "seed": Settings.seed,
    "pace": Settings.pace,
    "frozen": Settings.frozen,
    "openshift": Settings.openshift,
    "controllers": Settings.controllers,
    "disable_controller": (),
    "max_objects": Settings.max_objects,
    "assume": (),
    "users": None,
    "load": (),
    "state": None,
    "kubeconfig": None,
    "host": "127.0.0.1",
    "port": 0,
    "tls_san": (),
}


def signature() -> Signature:
    """Spells out `**keywords` for `help()` and `inspect.signature`, which do not unpack a TypedDict."""
    keywords = [
        Parameter(name, Parameter.KEYWORD_ONLY, default=default, annotation=Keywords.__annotations__[name])
        for name, default in DEFAULTS.items()
    ]
    return Signature([Parameter("self", Parameter.POSITIONAL_OR_KEYWORD), *keywords], return_annotation=None)


@dataclass(frozen=True)
class Options:
    settings: Settings
    load: Source
    state: Path | None
    kubeconfig: Path | None
    host: str
    port: int
    tls_san: tuple[str, ...]
    users: tuple[tuple[str, str], ...] = field(default=(), repr=False)
    """The name and the password of each user who may log in."""
    explicit: frozenset[str] = frozenset()
    """The names of the keywords that the user gave."""

    def under(self, profile: str | None) -> "Options":
        """Returns these options with a profile's settings, wherever the user has not chosen otherwise."""
        own, base = vars(self.settings), profiles.named(profile).settings
        chosen = {name: own[name] for name in self.explicit & own.keys()}
        sets = {name: value | getattr(base, name) for name, value in own.items() if isinstance(value, frozenset)}
        chosen |= {**sets, "profile": profile}
        return replace(self, settings=replace(base, **chosen))


def checked(given: Keywords) -> Options:
    if unknown := sorted(given.keys() - Keywords.__optional_keys__):
        raise TypeError(f"a cluster has no option {unknown[0]!r}; there are: {', '.join(Keywords.__annotations__)}")
    explicit, given = frozenset(given), DEFAULTS | given
    if (seed := given["seed"]) is not None:
        _expect("seed", seed, int, "a whole number")
    if (pace := given["pace"]) not in ("instant", "real"):
        raise ValueError(f"pace must be 'instant' or 'real', not {pace!r}")
    _expect("host", host := given["host"], str, "a name or an IP address")
    if not host:
        raise ValueError("host must not be empty; 0.0.0.0 listens on every interface")
    if unknown := sorted((assumed := frozenset(_names("assume", given["assume"]))).difference(SORTS)):
        raise ValueError(f"assume must be {' or '.join(map(repr, SORTS))}, not {unknown[0]!r}")
    settings = Settings(
        nodes=_number("nodes", given["nodes"], most=5000),
        max_objects=_number("max_objects", given["max_objects"], least=1000, most=2**31),
        seed=seed,
        pace=pace,
        frozen=_switch("frozen", given["frozen"]),
        openshift=_switch("openshift", given["openshift"]),
        controllers=_switch("controllers", given["controllers"]),
        disabled_controllers=frozenset(_names("disable_controller", given["disable_controller"])),
        assumed=assumed,
    )
    return Options(
        settings,
        load=given["load"],
        state=_path("state", given["state"]),
        kubeconfig=_path("kubeconfig", given["kubeconfig"]),
        host=host,
        port=_number("port", given["port"], most=65535),
        tls_san=_names("tls_san", given["tls_san"]),
        users=_users(given["users"]),
        explicit=explicit,
    ).under(given["profile"])


def seconds(span: float | timedelta) -> float:
    total = span.total_seconds() if isinstance(span, timedelta) else span
    if isinstance(total, bool) or not isinstance(total, int | float):
        raise TypeError(f"expected a number of seconds or a timedelta, not {span!r}")
    if not 0 <= total < math.inf:
        raise ValueError(f"a span of time must be finite and not negative, not {span!r}")
    return total


def _path(name: str, value: str | os.PathLike[str] | None) -> Path | None:
    if value is None:
        return None
    _expect(name, value, (str, os.PathLike), "a path")
    return Path(value).expanduser().absolute()


def _users(value: Mapping[str, str] | None) -> tuple[tuple[str, str], ...]:
    """No error shows a password."""
    if value is None:
        return ()
    if not isinstance(value, Mapping) or not all(isinstance(part, str) for pair in value.items() for part in pair):
        raise TypeError("users must map each name to a password, both strings")
    for name, password in value.items():
        if name in (".", "..", "~") or not name.isprintable() or not re.fullmatch(r"[^\s:/%]+", name):
            raise ValueError(f"users cannot have the name {name!r}: it must be one word without ':', '/' or '%'")
        if not password:
            raise ValueError(f"users must have passwords, and that of {name} is empty")
    return tuple(value.items())


def _expect(name: str, value: Any, kind: type | tuple[type, ...], described: str) -> None:
    if not isinstance(value, kind) or (isinstance(value, bool) and kind is not bool):
        raise TypeError(f"{name} must be {described}, not {value!r}")


def _number(name: str, value: int, *, least: int = 0, most: int) -> int:
    _expect(name, value, int, "a whole number")
    if not least <= value <= most:
        raise ValueError(f"{name} must be between {least} and {most}, not {value}")
    return value


def _switch(name: str, value: bool) -> bool:
    _expect(name, value, bool, "True or False")
    return value


def _names(name: str, value: str | Iterable[str]) -> tuple[str, ...]:
    _expect(name, value, Iterable, "a name or a list of names")
    names = (value,) if isinstance(value, str) else tuple(value)
    for entry in names:
        _expect(name, entry, str, "a name or a list of names")
        if not entry:
            raise ValueError(f"{name} must not hold an empty name")
    return names
