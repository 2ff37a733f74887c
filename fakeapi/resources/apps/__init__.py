"""The apps API group. Upstream: pkg/apis/apps and pkg/registry/apps."""
