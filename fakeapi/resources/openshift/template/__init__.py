"""The template.openshift.io API group. Upstream: pkg/template in openshift/openshift-apiserver."""
