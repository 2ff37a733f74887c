"""Assembles the parts into a cluster, and is its Python interface."""
