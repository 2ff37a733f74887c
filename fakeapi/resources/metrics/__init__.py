"""The metrics.k8s.io API group: what running pods use, as PodBehaviors state it. Upstream: k8s.io/metrics."""
