"""The `everyday` split, which shares causes with `dev`, and was tuned on too."""

from benchmarks.error_cases.everyday import gcc, java, node, pytest, python, rust, shell
from benchmarks.error_cases.noise import tool

TOOLS = [
    tool(module.__name__.rpartition(".")[2], module.FAMILIES, "everyday", 0.28)
    for module in (python, pytest, node, gcc, rust, java, shell)
]
