"""TemplateInstances. Upstream: pkg/template/controller."""
