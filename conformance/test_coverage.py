"""The page of resources is current, and nothing that a real cluster serves lacks a sample."""

from conformance import coverage
from conformance.samples import samples
from fakeapi.resources.install import declared


def test_the_page_of_resources_is_current():
    assert coverage.PAGE.read_text() == coverage.page(), "run `make coverage`"


def test_every_creatable_kubernetes_resource_has_a_sample():
    served = declared(openshift=False).resources
    creatable = {
        (each.group, each.plural) for each in served if "create" in each.verbs and each.group != "fakeapi.test"
    }
    assert creatable == {(kind.api_version.rpartition("/")[0], kind.plural) for kind in samples(str)}
