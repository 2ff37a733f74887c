"""The admissionregistration.k8s.io group.

Upstream: pkg/apis/admissionregistration and pkg/registry/admissionregistration.
"""
