"""The scenarios notice small faults that are planted in the product."""

import pytest

from conformance.harness import differences
from conformance.harness.compare import compare
from conformance.harness.runner import play_on_fake
from conformance.harness.scenario import discover
from fakeapi.meta import times
from fakeapi.registry import delete, reads, writes
from fakeapi.resources.apps.deployment import DeploymentStrategy
from fakeapi.resources.core.configmap import ConfigMapStrategy
from fakeapi.server import responses


def deadline_without_grace(real, meta, requested_at, seconds):
    real(meta, requested_at, seconds)
    meta["deletionTimestamp"] = times.stamp(requested_at)


def shorter_history(real, strategy, draft):
    draft["spec"].setdefault("revisionHistoryLimit", 9)
    real(strategy, draft)


# What to replace; its replacement, which gets the real thing first; a scenario; and what its report must name.
FAULTS = {
    "a deletion a day in the past": (
        (delete, "_set_deadline"),
        lambda real, meta, at, seconds: real(meta, at - 86400, seconds),
        "api.deletion.finalizers_hold_an_object",
        "deletionTimestamp",
    ),
    "a grace period that is not counted": (
        (delete, "_set_deadline"),
        deadline_without_grace,
        "api.deletion.running_pod_gets_its_grace_period",
        "grace period",
    ),
    "a reply that may be cached": (
        (responses, "_CACHE_CONTROL"),
        "public",
        "api.objects.life_of_an_object",
        "cache-control",
    ),
    "a wrong media type": (
        (responses, "encoded"),
        lambda real, body, code, media_type, **rest: real(body, code, f"{media_type}; charset=utf-8", **rest),
        "api.objects.life_of_an_object",
        "content-type",
    ),
    "a wrong default": (
        (DeploymentStrategy, "default"),
        shorter_history,
        "every.resource.deployments_apps",
        "revisionHistoryLimit",
    ),
    "a missing rule": ((ConfigMapStrategy, "validate"), lambda *_: (), "core.kinds.config_maps", "$.code"),
    "a generation too many": (
        (DeploymentStrategy, "is_new_generation"),
        lambda *_: True,
        "api.objects.generation_counts_changes_of_intent",
        "generation",
    ),
    "a write that changes nothing but the version": (
        (writes, "_same_but_for_times"),
        lambda *_: False,
        "api.objects.unchanged_write_takes_no_version",
        "resourceVersion",
    ),
    "a list in the wrong order": (
        (reads, "_path"),
        lambda real, key: real(key)[::-1],
        "api.lists.list_is_in_name_order",
        "name",
    ),
    "a warning that is dropped": (
        (responses, "add_warnings"),
        lambda *_: None,
        "api.server.unknown_fields",
        "$.warnings",
    ),
}


@pytest.mark.parametrize(("target", "replacement", "name", "named"), FAULTS.values(), ids=FAULTS)
def test_a_planted_fault_is_caught(real_side, monkeypatch, target, replacement, name, named):
    [scenario] = [each for each in discover() if each.name == name]
    real, original = real_side.transcript(scenario), getattr(*target)
    assert named not in compare(name, real, play_on_fake(scenario), differences.load())

    def planted(*arguments, **keywords):
        return replacement(original, *arguments, **keywords)

    monkeypatch.setattr(*target, planted if callable(replacement) else replacement)
    assert named in compare(name, real, play_on_fake(scenario, patience=2), differences.load())
