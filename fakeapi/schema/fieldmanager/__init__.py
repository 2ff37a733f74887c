"""Which manager owns which field. Upstream: sigs.k8s.io/structured-merge-diff."""
