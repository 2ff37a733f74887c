"""Imports the tags of image streams, and hands their images to the workloads that ask for them.

Upstream: pkg/image in openshift/openshift-controller-manager.
"""
