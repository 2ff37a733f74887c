"""Decisions about the builds of one BuildConfig: which may run, which give way, and which are forgotten."""

from collections.abc import Collection, Hashable, Sequence

from fakeapi.meta.objects import Obj, labels_of, namespace_of
from fakeapi.resources.openshift.build.model import FINAL, RUN_POLICY, config_name_of, number_of, phase_of


def by_stage(build: Obj) -> Collection[Hashable]:
    """Under namespace, BuildConfig and stage: `waiting`, `active`, `successful` or `failed`."""
    if not (config := config_name_of(build)):
        return ()
    phase = phase_of(build)
    stage = {"New": "waiting", "Complete": "successful"}.get(phase, "failed" if phase in FINAL else "active")
    return ((namespace_of(build), config, stage),)


def policy_of(build: Obj) -> str:
    return labels_of(build).get(RUN_POLICY, "Serial")


def ahead_of(build: Obj, waiting: Sequence[Obj]) -> list[Obj]:
    return [other for other in waiting if number_of(other) < number_of(build) and not other["status"].get("cancelled")]


def may_run(build: Obj, waiting: Sequence[Obj], active: Sequence[Obj]) -> bool:
    if policy_of(build) == "Parallel":
        return all(policy_of(other) == "Parallel" for other in active)
    return not active and not ahead_of(build, waiting)


def beyond(limit: int | None, oldest_first: Sequence[Obj]) -> Sequence[Obj]:
    return () if limit is None else oldest_first[: max(0, len(oldest_first) - limit)]
