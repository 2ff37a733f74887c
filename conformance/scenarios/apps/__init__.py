"""Deployment, ReplicaSet and ReplicationController."""
