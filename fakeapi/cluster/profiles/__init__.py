"""Profiles, each of which makes the cluster resemble one sort of real cluster.

A profile is data: it is the `PROFILE` of the module here that has its name. Other code reads the settings, and never
asks which profile they came from.
"""

import importlib
import pkgutil
from functools import cache

from .profile import Profile


@cache
def names() -> list[str]:
    return sorted(module.name for module in pkgutil.iter_modules(__path__) if module.name != "profile")


def named(name: str | None) -> Profile:
    """Returns that profile, whose module is imported only now. None stands for a cluster without a profile."""
    if name is None:
        return Profile()
    if name not in names():
        raise ValueError(f"no profile is named {name!r}; there are: {', '.join(names())}")
    profile: Profile = importlib.import_module(f"{__name__}.{name}").PROFILE
    return profile
