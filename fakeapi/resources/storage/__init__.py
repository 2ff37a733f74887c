"""storage.k8s.io Upstream: pkg/apis/storage and pkg/registry/storage."""
