"""A module a kind, a folder an API group: declaration, defaults, validation and table columns."""
