"""Compares fakeapi's pods with those of a real kubelet that runs real containers."""
