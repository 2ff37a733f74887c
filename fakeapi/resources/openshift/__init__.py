"""OpenShift's API groups."""
