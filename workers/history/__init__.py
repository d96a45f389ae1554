"""The log put to use: undoing, earlier states, erasure, and moving a store."""
