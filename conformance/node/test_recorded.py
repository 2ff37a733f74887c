"""Each case ends on fakeapi as it did on the real node when it was recorded. This needs no root."""

import functools
from fnmatch import fnmatchcase

import orjson
import pytest

from conformance.node import play

RECORDED = orjson.loads(play.RECORDINGS.read_bytes())
on_fake = functools.cache(play.on_fake)


@pytest.mark.parametrize("name", play.cases())
def test_same(name):
    if report := play.report(name, RECORDED[name], on_fake(name)):
        pytest.fail(report, pytrace=False)


def test_every_recording_has_its_case():
    assert RECORDED.keys() == play.cases().keys()


@pytest.mark.parametrize("entry", play.accepted(), ids=lambda entry: entry.reason[:40])
def test_every_accepted_difference_still_hides_something(entry):
    others = [each for each in play.accepted() if each is not entry]
    names = (name for name in RECORDED if fnmatchcase(name, entry.scenarios))
    assert any(play.report(name, RECORDED[name], on_fake(name), others) for name in names)
