"""Pure functions of objects that both the kinds and the controllers need. Upstream: k8s.io/component-helpers."""
