"""The core API group. Upstream: pkg/apis/core and pkg/registry/core."""
