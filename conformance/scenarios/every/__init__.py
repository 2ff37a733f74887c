"""Scenarios that go through every resource of the real server."""
