"""Garbage collection, quota, and the life of namespaces and Events."""

from .event_expiry import EventExpiry
from .garbagecollector.controller import GarbageCollector
from .namespace import NamespaceController
from .namespace_defaults import RootCaPublisher, ServiceAccountController
from .resourcequota import ResourceQuotaController

CONTROLLERS = (
    ServiceAccountController,
    RootCaPublisher,
    GarbageCollector,
    NamespaceController,
    EventExpiry,
    ResourceQuotaController,
)
