"""Nothing that a real cluster serves lacks a sample."""

from conformance.samples import samples
from fakeapi.resources.install import declared


def test_every_creatable_kubernetes_resource_has_a_sample():
    served = declared(openshift=False).resources
    creatable = {
        (each.group, each.plural) for each in served if "create" in each.verbs and each.group != "fakeapi.test"
    }
    assert creatable == {(kind.api_version.rpartition("/")[0], kind.plural) for kind in samples(str)}
