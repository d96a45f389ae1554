"""The server process: its Redis, its HTTP interface, and its life from start to stop."""
