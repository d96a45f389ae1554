"""Folds of the log, and the reads over them. Everything here can be deleted and rebuilt."""
