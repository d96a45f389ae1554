"""The thin client. It imports nothing heavy, so that it starts quickly."""
