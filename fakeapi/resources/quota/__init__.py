"""What objects take of a quota. Admission and the controller count by the same rules."""
