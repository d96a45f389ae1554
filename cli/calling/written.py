"""Which commands do more than make one call and show its reply."""

# The commands that are written out, and the module under `commands` that holds each. All others are declared.
WRITTEN_COMMANDS = {
    "remember_many": "bulk",
    "log": "history",
    "replay": "history",
    **dict.fromkeys(["export", "import", "backup", "seal", "revert", "verify"], "history"),
    "status": "running",
    "serve": "running",
    "worker": "running",
    "stop": "running",
    "restart": "running",
    "model": "models",
    "commands": "finding",
    "doctor": "doctor",
    "demo": "demo",
    "ui": "ui",
    "ingest_file": "bulk",
    "mcp": "connecting",
    "setup": "connecting",
    "token": "access",
    "consolidate": "dreams",
    **dict.fromkeys(["search", "stats", "lint", "report", "init"], "brainctl"),
}
# Commands with commands of their own. The module's function NAME_group builds each.
GROUPS = dict.fromkeys(
    ["memory", "event", "entity", "decision", "trigger", "task", "handoff", "belief", "affect"], "brainctl"
) | {"dream": "dreams"}
