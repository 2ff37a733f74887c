"""Bad and odd input, and what clients trip over."""
