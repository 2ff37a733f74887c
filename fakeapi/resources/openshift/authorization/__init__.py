"""authorization.openshift.io Upstream: pkg/authorization in openshift/openshift-apiserver."""
