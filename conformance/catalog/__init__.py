"""The generator of `fakeapi/schema/catalog/`. Run it with `make catalog`."""
