"""Pods and their subresources. Upstream: pkg/registry/core/pod."""
