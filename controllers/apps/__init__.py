"""Workloads of the apps group, and ReplicationController."""

CONTROLLERS = ()
