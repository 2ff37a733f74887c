"""The route.openshift.io API group. Upstream: pkg/route in openshift/openshift-apiserver."""
