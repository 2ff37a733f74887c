"""Hands on to a Python caller the API's warnings about what fakeapi does not simulate."""

import warnings
from collections.abc import Iterable


class NotSimulatedWarning(UserWarning):
    """fakeapi stored an object, but does not enforce it or act on it as a real cluster would."""


def is_about_fakeapi(warning: str) -> bool:
    """Tells fakeapi's own warnings from those that a real server sends too."""
    return warning.startswith("fakeapi ")


def warn(messages: Iterable[str], stacklevel: int) -> None:
    """Call it on the user's thread. `stacklevel` counts from the caller, as for `warnings.warn`."""
    for message in messages:
        warnings.warn(message, NotSimulatedWarning, stacklevel=stacklevel + 1)
