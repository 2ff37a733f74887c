"""The service CA. Upstream: openshift/service-ca-operator."""
