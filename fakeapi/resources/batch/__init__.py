"""The batch API group. Upstream: pkg/apis/batch and pkg/registry/batch."""
