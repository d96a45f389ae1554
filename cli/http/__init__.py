"""The TCP side: REST and MCP for holders of a token, relayed to the Unix socket."""
