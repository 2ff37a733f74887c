"""The interfaces between the generic code and the kinds. Upstream: k8s.io/apiserver/pkg/registry/rest."""
