"""Each scenario gives the same transcript on fakeapi as on a real control plane."""

import os
from functools import partial

import pytest

from conformance import coverage
from conformance.harness import differences
from conformance.harness.compare import compare
from conformance.harness.judge import Judge
from conformance.harness.runner import play_on_fake
from conformance.harness.scenario import discover


@pytest.fixture(scope="module")
def accepted():
    return differences.load()


@pytest.fixture(scope="session")
def judge():
    return Judge(differences.load())


@pytest.fixture
def whole_run(real_side, judge):
    """The judge, once every scenario has passed in this process."""
    if judge.agreed != {scenario.name for scenario in discover()}:
        pytest.skip("it needs a run in which every scenario has passed")
    return judge


@pytest.fixture(scope="module")
def real(real_side, request):
    """The real side, told which scenarios this process will run, so that it can play them ahead."""
    config = request.config
    if not hasattr(config, "workerinput") or config.getoption("loadgroup", False):
        mine = (item for item in request.session.items if getattr(item, "function", None) is test_same)
        real_side.expect(item.callspec.params["scenario"] for item in mine)
    return real_side


@pytest.mark.parametrize("scenario", discover(), ids=lambda scenario: scenario.name)
def test_same(scenario, real, accepted, judge):
    if os.environ.get("CONFORMANCE_AGAINST") == "real":
        report = compare(scenario.name, real.transcript(scenario), real.transcript(scenario), accepted)
    else:
        report = judge.verdict(scenario.name, partial(real.transcript, scenario), play_on_fake(scenario))
    if report:
        pytest.fail(report, pytrace=False)


def test_every_accepted_difference_names_a_scenario(accepted):
    assert differences.orphans(accepted, [scenario.name for scenario in discover()]) == []


def test_every_accepted_difference_still_hides_something(whole_run):
    assert [entry.reason for entry in whole_run.idle] == []


def test_the_page_of_resources_is_current(whole_run):
    assert coverage.PAGE.read_text() == coverage.page(whole_run.requests), "run `make coverage`"
