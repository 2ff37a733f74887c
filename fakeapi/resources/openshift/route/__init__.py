"""The route.openshift.io API group."""
