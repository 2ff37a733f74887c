"""The template.openshift.io API group."""
