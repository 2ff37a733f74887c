"""Upgraded connections: `exec` and `portforward` over WebSockets and SPDY, and watches and logs over WebSockets."""
