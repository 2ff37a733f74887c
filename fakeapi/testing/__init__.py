"""What the pytest fixtures are made of: the pool of clusters, isolation, and a real cluster in place of the fake."""
