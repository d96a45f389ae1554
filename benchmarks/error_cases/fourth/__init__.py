"""More of the `dev` split: causes that are met less often."""

from benchmarks.error_cases.fourth import gcc, go, java, node, pytest, python, rust, shell, tsc
from benchmarks.error_cases.noise import tool

TOOLS = [
    tool(module.__name__.rpartition(".")[2], module.FAMILIES, "dev", 0.28)
    for module in (python, pytest, node, tsc, gcc, rust, java, go, shell)
]
