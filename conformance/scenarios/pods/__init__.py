"""Pods, pod templates and priority classes."""
