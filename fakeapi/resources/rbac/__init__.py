"""rbac.authorization.k8s.io: roles, bindings, and the decisions that follow from them.

Upstream: pkg/apis/rbac and pkg/registry/rbac.
"""
