"""Garbage collection, namespaces, service accounts and endpoints."""

CONTROLLERS = ()
