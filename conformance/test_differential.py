"""Random input finds no undeclared difference between fakeapi and a real control plane.

DIFFERENTIAL_SECONDS makes each search run that long, and DIFFERENTIAL_SEED chooses other input.
"""

import itertools
import os
import random
import time
import warnings

import pytest

from conformance.differential.cases import Case
from conformance.differential.edits import edited
from conformance.differential.search import Search
from conformance.fake import fake_cluster
from fakeapi.resources.core import configmap

SECONDS = float(os.environ.get("DIFFERENTIAL_SECONDS") or 0)
SEED = os.environ.get("DIFFERENTIAL_SEED") or "1"


@pytest.fixture
def search(control_plane, tmp_path):
    with fake_cluster() as fake, Search(control_plane, fake, tmp_path) as search:
        yield search


def generators(quick):
    """One for each input, so that a fault in one input does not change the next."""
    deadline = time.monotonic() + SECONDS
    numbers = itertools.takewhile(lambda _: time.monotonic() < deadline, itertools.count()) if SECONDS else range(quick)
    return (random.Random(f"{SEED}/{number}") for number in numbers)


@pytest.mark.timeout(2 * SECONDS + 180)
@pytest.mark.parametrize(
    ("attempt", "quick"), [(Search.try_manifest, 800), (Search.try_history, 40)], ids=["manifests", "histories"]
)
def test_no_difference(search, attempt, quick):
    inputs = 0
    for rng in generators(quick):
        attempt(search, rng)
        inputs += 1
    print(summary := f"seed {SEED}: {inputs} inputs, {search.requests} answers, {len(search.findings)} faults")
    for each in search.unrepeated:
        warnings.warn(f"this differed once, and not again: {each}", stacklevel=1)
    if search.findings:
        pytest.fail(f"{summary}\n{search.report()}", pytrace=False)


def test_a_missing_rule_is_found_once_and_shrunk(search, monkeypatch):
    monkeypatch.setattr(configmap.ConfigMapStrategy, "validate", lambda self, obj: ())
    for key in ("a b", "a/b"):
        search.try_case(Case("create", "config-map", [(("immutable",), True), (("data",), {"ok": "1", key: "2"})]))

    assert list(search.findings) == ["1 accepts: data"]
    assert "Case(verb='create', seed='config-map', edits=[(('data',), {'a b': '2'})])" in search.report()


def test_random_manifests_find_a_missing_rule(search, monkeypatch):
    monkeypatch.setattr(configmap.ConfigMapStrategy, "validate", lambda self, obj: ())
    for number in range(80):
        search.try_manifest(random.Random(number), ["config-map"])

    assert "1 accepts: data" in search.findings


def test_random_histories_find_a_lost_precondition(search, monkeypatch):
    monkeypatch.setattr("fakeapi.registry.writes._check_preconditions", lambda *args: None)
    for number in range(20):
        search.try_history(random.Random(number))
        if search.findings:
            break

    assert "real: 409 Operation cannot be fulfilled" in search.report()


def test_only_the_known_crash_of_the_real_server_is_passed_over(search, monkeypatch):
    version = ("spec", "versions", 0)
    edits = [
        ((*version, "selectableFields"), [{"jsonPath": ".spec"}]),
        ((*version, "schema", "openAPIV3Schema", "id"), "a"),
    ]
    search.try_case(Case("create", "definition", edits))
    assert not search.findings

    monkeypatch.setattr("fakeapi.resources.apiextensions.version_validation._selectable", lambda *args: ())
    search.try_case(Case("create", "definition", edits))
    assert list(search.findings) == ["2 answers where the real server hangs up"]


def test_edits_set_remove_and_append():
    manifest = {"a": [1, 2], "b": {"c": 1}}
    edits = [(("a", 0),), (("a", 5), 3), (("b", "c"),), (("gone", "d"), 1), (("e",), None)]

    assert edited(manifest, edits) == {"a": [2, 3], "b": {}, "e": None}
    assert manifest == {"a": [1, 2], "b": {"c": 1}}
