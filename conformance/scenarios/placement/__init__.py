"""Where pods go, and what takes them away again."""
