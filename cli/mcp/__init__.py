"""The Model Context Protocol, over stdio or HTTP. Every tool is a declared operation."""
