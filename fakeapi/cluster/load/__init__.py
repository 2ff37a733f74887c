"""Reads manifests and dumps, and applies them to a cluster."""
