"""Each scenario gives the same transcript on fakeapi as on a real control plane."""

import os
from functools import partial

import pytest

from conformance.harness import differences
from conformance.harness.compare import compare, judge
from conformance.harness.runner import play_on_fake
from conformance.harness.scenario import discover


@pytest.fixture(scope="module")
def accepted():
    return differences.load()


@pytest.fixture(scope="module")
def real(real_side, request):
    """The real side, told which scenarios this process will run, so that it can play them ahead."""
    config = request.config
    if not hasattr(config, "workerinput") or config.getoption("loadgroup", False):
        mine = (item for item in request.session.items if getattr(item, "function", None) is test_same)
        real_side.expect(item.callspec.params["scenario"] for item in mine)
    return real_side


@pytest.mark.parametrize("scenario", discover(), ids=lambda scenario: scenario.name)
def test_same(scenario, real, accepted):
    if os.environ.get("CONFORMANCE_AGAINST") == "real":
        report = compare(scenario.name, real.transcript(scenario), real.transcript(scenario), accepted)
    else:
        report = judge(scenario.name, partial(real.transcript, scenario), play_on_fake(scenario), accepted)
    if report:
        pytest.fail(report, pytrace=False)


def test_every_accepted_difference_names_a_scenario(accepted):
    assert differences.orphans(accepted, [scenario.name for scenario in discover()]) == []
