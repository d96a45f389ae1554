"""The `test` split. Whoever tunes the matcher should not read the other modules of this package."""

from benchmarks.error_cases.held_out import gcc, go, java, node, pytest, python, rust, shell, tsc
from benchmarks.error_cases.held_out.noise import tool

CLOSED_PORTS = python.CLOSED_PORTS
TOOLS = [
    tool(module.__name__.rpartition(".")[2], module.FAMILIES)
    for module in (python, pytest, node, tsc, gcc, rust, java, go, shell)
]
