"""The dashboard: static files, and a door to the REST operations for the store's owner."""
