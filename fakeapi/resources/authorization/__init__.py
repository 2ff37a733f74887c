"""authorization.k8s.io: asking what someone may do. Upstream: pkg/apis/authorization and pkg/registry/authorization."""
