"""Builders of the manifests that many tests need. They are those that the conformance scenarios use."""

from conformance.harness.manifests import config_map, container, deployment, merged, pod, template, with_metadata

__all__ = ["config_map", "container", "deployment", "merged", "pod", "template", "with_metadata"]
