"""flowcontrol.apiserver.k8s.io Upstream: pkg/apis/flowcontrol and pkg/registry/flowcontrol."""
