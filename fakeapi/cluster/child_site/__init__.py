"""A folder for the PYTHONPATH of the programs that a test or `fakeapi run` starts."""
