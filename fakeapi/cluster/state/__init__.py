"""Snapshots of a cluster, in memory and in state files."""
