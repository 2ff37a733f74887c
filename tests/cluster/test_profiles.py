"""A profile is data, which keywords override and a state file remembers."""

import pytest

from fakeapi import Cluster
from fakeapi.cluster.profiles import openshift
from fakeapi.cluster.profiles.profile import Profile
from fakeapi.meta.settings import Settings
from fakeapi.resources.install import Bootstrap
from fakeapi.resources.storage.storageclass import STANDARD_CLASS_SEED

STRAY = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "stray", "namespace": "nowhere"}}


@pytest.fixture
def small_profile(monkeypatch):
    settings = Settings(
        nodes=1, disabled_admission=frozenset({"NamespaceLifecycle"}), unserved_groups=frozenset({"resource.k8s.io"})
    )
    objects = Bootstrap(50, lambda settings: [STRAY])
    profile = Profile(settings=settings, objects=(objects,), without_objects=(STANDARD_CLASS_SEED,))
    monkeypatch.setattr(openshift, "PROFILE", profile)


def test_a_profile_sets_options_plugins_and_objects(small_profile):
    with Cluster(profile="openshift") as cluster:
        assert len(cluster.list("nodes")) == 1
        assert cluster.list("storageclasses") == []
        assert cluster.get("configmap/stray", namespace="nowhere")
        with pytest.raises(Exception, match="deviceclasses"):
            cluster.list("deviceclasses")


def test_a_keyword_wins_even_with_its_default_value(small_profile):
    with Cluster(profile="openshift", nodes=3) as cluster:
        assert len(cluster.list("nodes")) == 3


def test_a_state_file_remembers_its_profile(small_profile, tmp_path):
    with Cluster(profile="openshift", state=tmp_path / "state"):
        pass
    with Cluster(state=tmp_path / "state") as resumed, Cluster() as plain:
        resumed.apply(STRAY | {"data": {"still": "admitted"}})
        with pytest.raises(ValueError, match="with the profile openshift, and this one has no profile"):
            plain.restore(resumed.snapshot())


def test_a_wrong_name_gets_the_list():
    with pytest.raises(ValueError, match=r"no profile is named 'profile'; there are: .*openshift"):
        Cluster(profile="profile")


@pytest.mark.fakeapi(profile="openshift")
def test_the_marker_takes_a_profile(fake_cluster):
    with pytest.raises(ValueError, match="with no profile, and this one has the profile openshift"), Cluster() as plain:
        fake_cluster.restore(plain.snapshot())
