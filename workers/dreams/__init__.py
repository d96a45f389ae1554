"""Dreams: the steps, the worker that takes them, and the server's supervision of it."""
