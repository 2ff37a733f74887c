"""The simulated kubelet. Upstream: pkg/kubelet."""
