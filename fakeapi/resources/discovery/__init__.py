"""The discovery API group. Upstream: pkg/apis/discovery and pkg/registry/discovery."""
