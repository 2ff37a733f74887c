"""Keeps the code under test away from the user's real cluster."""
