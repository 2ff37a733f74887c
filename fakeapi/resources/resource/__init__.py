"""resource.k8s.io: dynamic resource allocation. No device is ever allocated.

Upstream: pkg/apis/resource and pkg/registry/resource.
"""
