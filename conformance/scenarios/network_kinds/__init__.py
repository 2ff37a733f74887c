"""Ingresses, policies, address ranges, Leases, RuntimeClasses and Events."""
