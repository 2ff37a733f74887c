"""Time fakeapi beside a real control plane, on one machine, in one run and with one client."""
