"""What the API does for every kind."""
