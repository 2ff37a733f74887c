"""ReplicaSets and ReplicationControllers. Upstream: pkg/controller/replicaset."""
