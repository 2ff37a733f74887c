"""authentication.k8s.io: tokens, and who they stand for.

Upstream: pkg/apis/authentication and pkg/registry/authentication.
"""
