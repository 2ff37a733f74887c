"""The metrics.k8s.io API group: what running pods use, as PodBehaviors state it."""
