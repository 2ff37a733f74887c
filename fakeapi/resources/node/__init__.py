"""node.k8s.io Upstream: pkg/apis/node and pkg/registry/node."""
