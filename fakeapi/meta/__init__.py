"""Vocabulary that holds no state of a cluster."""
