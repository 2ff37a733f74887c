"""oauth.openshift.io Upstream: pkg/oauth in openshift/oauth-apiserver."""
