"""`mindbus-hook`. It starts for every tool call of an agent, so it imports only the standard library."""
