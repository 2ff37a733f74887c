"""What the schema of a custom resource may say, and what it does to objects."""
