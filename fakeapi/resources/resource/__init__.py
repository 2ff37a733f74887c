"""resource.k8s.io: dynamic resource allocation.

Upstream: pkg/apis/resource and pkg/registry/resource.
"""
