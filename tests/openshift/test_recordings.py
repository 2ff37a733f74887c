"""The real `oc` gets from fakeapi what it got from OpenShift 4.20."""

import pytest

from fakeapi import Cluster
from tests.openshift.replay import RECORDINGS, Replay

# These act in the middle of a healthy rollout, which at the instant pace is over too soon.
AT_REAL_PACE = ("05-rolling-defaults", "06-hooks", "12-undo-rollback")


@pytest.mark.parametrize("name", sorted(path.stem for path in RECORDINGS.glob("*.txt")))
def test_recording(name, tmp_path):
    with Cluster(frozen=True, seed=1, pace="real" if name in AT_REAL_PACE else "instant") as cluster:
        Replay(name, cluster, tmp_path).run()
