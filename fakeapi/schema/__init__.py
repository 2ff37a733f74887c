"""The field catalog, and the generic code that walks it."""
