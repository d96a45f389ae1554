"""Folds of the log, and the reads over them. Everything here can be deleted and rebuilt."""

# Registers the tables and folds. Doing so first gives the modules that import one another a single order.
from mindbus.projections import families  # noqa: F401
