"""apiregistration.k8s.io Upstream: k8s.io/kube-aggregator."""
