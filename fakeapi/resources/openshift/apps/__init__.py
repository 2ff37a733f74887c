"""The apps.openshift.io API group."""
