"""The controllers behind SecurityContextConstraints. Upstream: openshift/cluster-policy-controller."""
