"""The kinds of the core group, and their controllers."""
