"""Garbage collection, and the life of namespaces and Events."""

from .furnishing import RootCaPublisher, ServiceAccountController

CONTROLLERS = (ServiceAccountController, RootCaPublisher)
