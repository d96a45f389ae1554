"""The commands that do more than make one call and show its reply."""
