"""The one write path and the one read path, for every kind and every caller."""
