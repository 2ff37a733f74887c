"""Objects, indexes, resource versions, history and watches. Nothing here knows a kind."""
