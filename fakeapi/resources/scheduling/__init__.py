"""The scheduling.k8s.io API group. Upstream: pkg/apis/scheduling and pkg/registry/scheduling."""
