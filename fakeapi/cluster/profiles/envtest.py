"""The profile that stands in for envtest: an API server alone, with no controllers, nodes or StorageClass."""

from fakeapi.meta.settings import Settings
from fakeapi.resources.storage.storageclass import STANDARD_CLASS_SEED

from .profile import Profile

PROFILE = Profile(
    settings=Settings(
        nodes=0,
        openshift=False,
        controllers=False,
        service_range="10.0.0.0/24",
        enabled_admission=frozenset({"TaintNodesByCondition"}),
        disabled_admission=frozenset({"ServiceAccount"}),
    ),
    without_objects=(STANDARD_CLASS_SEED,),
)
