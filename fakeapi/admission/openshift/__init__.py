"""OpenShift's admission plugins. Upstream: openshift-kube-apiserver/admission in openshift/kubernetes."""
