"""Garbage collection, quota, resource claims, and the life of namespaces and Events."""

from fakeapi.helpers.resource_claim import pods_by_resource_claim
from fakeapi.runtime.dormant import Dormant

from .event_expiry import EventExpiry
from .garbagecollector.controller import GarbageCollector
from .namespace import NamespaceController
from .root_ca_publisher import RootCaPublisher
from .serviceaccount import ServiceAccountController

CONTROLLERS = (
    ServiceAccountController,
    RootCaPublisher,
    GarbageCollector,
    NamespaceController,
    EventExpiry,
    Dormant("resourcequota", f"{__name__}.resourcequota:ResourceQuotaController", ("resourcequotas",)),
    Dormant(
        "resource-claim",
        f"{__name__}.resourceclaim:ResourceClaimController",
        ("resourceclaims.resource.k8s.io",),
        (("pods", pods_by_resource_claim, None),),
    ),
)
