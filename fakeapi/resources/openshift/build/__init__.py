"""build.openshift.io: BuildConfigs, Builds, and the requests that start one.

Upstream: pkg/build in openshift/openshift-apiserver.
"""
