"""Admission webhooks, each served on loopback and confined to the namespace of its scenario."""
