"""The apps.openshift.io API group. Upstream: pkg/apps in openshift/openshift-apiserver."""
