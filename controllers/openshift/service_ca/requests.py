"""How an object asks the service CA for something."""

from collections.abc import Collection, Hashable

from fakeapi.meta.objects import Obj, annotations_of, labels_of
from fakeapi.resources.admissionregistration.configurations import (
    MUTATING_WEBHOOK_CONFIGURATIONS,
    VALIDATING_WEBHOOK_CONFIGURATIONS,
)
from fakeapi.resources.apiextensions.definition import DEFINITIONS
from fakeapi.resources.apiregistration.apiservice import API_SERVICES
from fakeapi.resources.core.configmap import CONFIG_MAPS

INJECTED = (CONFIG_MAPS, MUTATING_WEBHOOK_CONFIGURATIONS, VALIDATING_WEBHOOK_CONFIGURATIONS, DEFINITIONS, API_SERVICES)
PREFIXES = ("service.beta.openshift.io/", "service.alpha.openshift.io/")


def annotation(obj: Obj, name: str) -> str:
    """Each of the service CA's annotations has a beta and an alpha spelling."""
    annotations = annotations_of(obj)
    return annotations.get(PREFIXES[0] + name) or annotations.get(PREFIXES[1] + name, "")


def wants_service_ca(obj: Obj) -> bool:
    return annotation(obj, "inject-cabundle").lower() == "true"


def wants_trusted(obj: Obj) -> bool:
    return obj["kind"] == "ConfigMap" and labels_of(obj).get("config.openshift.io/inject-trusted-cabundle") == "true"


def by_wish_for_bundle(obj: Obj) -> Collection[Hashable]:
    return (True,) if wants_service_ca(obj) or wants_trusted(obj) else ()
