"""The steps of a start that need large libraries and give small results, as jobs for `meta.ahead`."""

from collections.abc import Sequence

from fakeapi.meta.ahead import Job

CONTROLLERS: Job = (f"{__name__}:_controller_places",)


def keys(names: Sequence[str]) -> Job:
    """Its result is the fields of a Keyring whose certificate covers these names."""
    return f"{__name__}:_keys", *names


def _keys(*names: str) -> dict[str, str]:
    from fakeapi.auth import pki

    return vars(pki.generate(names))


def _controller_places() -> list[str]:
    from importlib.metadata import entry_points

    found = sorted(entry_points(group="fakeapi.controllers"), key=lambda entry_point: entry_point.name)
    return [f"{entry_point.module}:{entry_point.attr or ''}" for entry_point in found]
