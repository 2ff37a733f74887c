"""The policy API group. Upstream: pkg/apis/policy and pkg/registry/policy."""
