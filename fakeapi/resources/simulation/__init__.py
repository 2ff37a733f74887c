"""The fakeapi.test API group, through which a test steers the simulation."""
