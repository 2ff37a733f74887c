"""The real `oc` gets from fakeapi what it got from OpenShift 4.20."""

import pytest

from fakeapi import Cluster
from tests.openshift.replay import RECORDINGS, Replay

# These act in the middle of a healthy rollout or of a deletion, which at the instant pace is over too soon.
AT_REAL_PACE = ("05-rolling-defaults", "06-hooks", "12-undo-rollback", "25-projects")
# The recorded cluster had no router and imported no images, and these show it.
DISABLED = {"07-hook-tag-images": "image-import", "26-routes": "router", "28-new-app": "router"}
USERS = {"25-projects": "dana"}


@pytest.mark.parametrize("name", sorted(path.stem for path in RECORDINGS.glob("*.txt")))
def test_recording(name, tmp_path):
    pace, disabled = "real" if name in AT_REAL_PACE else "instant", DISABLED.get(name, ())
    with Cluster(profile="openshift", frozen=True, seed=1, pace=pace, disable_controller=disabled) as cluster:
        Replay(name, cluster, tmp_path, USERS.get(name)).run()
