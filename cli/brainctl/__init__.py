"""brainctl's spelling of the operations: its commands, flags and JSON keys."""
