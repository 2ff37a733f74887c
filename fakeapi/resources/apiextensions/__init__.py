"""apiextensions.k8s.io: CustomResourceDefinitions, and the resources that they define.

Upstream: k8s.io/apiextensions-apiserver.
"""
