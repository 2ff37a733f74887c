"""project.openshift.io Upstream: pkg/project in openshift/openshift-apiserver."""
