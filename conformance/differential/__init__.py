"""Random input, sent to a real control plane and to fakeapi alike. See docs/conformance.md."""
