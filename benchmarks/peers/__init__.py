"""mindbus beside mem0 and brainctl."""
