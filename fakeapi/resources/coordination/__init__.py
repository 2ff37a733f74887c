"""coordination.k8s.io Upstream: pkg/apis/coordination and pkg/registry/coordination."""
