"""Runs the sessions of `exec` and `portforward` over WebSockets and SPDY."""
