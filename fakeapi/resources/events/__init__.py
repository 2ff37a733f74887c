"""events.k8s.io Upstream: pkg/apis/events and pkg/registry/events."""
