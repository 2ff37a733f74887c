"""Services, with their addresses and node ports. Upstream: pkg/registry/core/service."""
