"""The `test` split. Whoever tunes the matcher must not read this package."""

from benchmarks.error_cases.held_out import gcc, java, node, pytest, python, rust, shell
from benchmarks.error_cases.noise import tool

TOOLS = [
    tool(module.__name__.rpartition(".")[2], module.FAMILIES, "test", 0.28)
    for module in (python, pytest, node, gcc, rust, java, shell)
]
