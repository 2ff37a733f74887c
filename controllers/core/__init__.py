"""Garbage collection, quota, and the life of namespaces and Events."""

from .event_expiry import EventExpiry
from .furnishing import RootCaPublisher, ServiceAccountController
from .garbage_collector import GarbageCollector
from .namespace import NamespaceController
from .resourcequota import ResourceQuotaController

CONTROLLERS = (
    ServiceAccountController,
    RootCaPublisher,
    GarbageCollector,
    NamespaceController,
    EventExpiry,
    ResourceQuotaController,
)
