"""networking.k8s.io Upstream: pkg/apis/networking and pkg/registry/networking."""
