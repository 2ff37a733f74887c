"""certificates.k8s.io Upstream: pkg/apis/certificates and pkg/registry/certificates."""
