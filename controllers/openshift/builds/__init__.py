"""Builds: the controllers of BuildConfigs and of Builds, and the builder that runs in a build's pod.

Upstream: pkg/build in openshift/openshift-controller-manager.
"""
