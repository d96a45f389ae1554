"""What a case is, and the invented project that it is placed in."""

import json
import random
import textwrap
from collections.abc import Callable
from dataclasses import dataclass, field

Files = dict[str, str]

# Loopback ports that the generator holds while it runs. It listens on the first group and only binds the second.
BUSY_PORTS = (9464, 8417)
CLOSED_PORTS = (15432, 16379, 19200, 11025, 18025, 18200, 19000)


@dataclass(frozen=True)
class Case:
    """Broken code, as `top level @@ function body` or a body alone, any files that it needs, and any own command."""

    code: str
    files: Files = field(default_factory=dict)
    command: str = ""


@dataclass(frozen=True)
class Unseen:
    """An error without a known fix. Its output must match `sign`; `alike` says that it resembles its family."""

    cause: str
    sign: str
    case: str | Case
    alike: bool = True


@dataclass(frozen=True)
class Family:
    """One cause: the known case, then its repeats, each of which must print a match of `sign`."""

    cause: str
    sign: str
    fix: str
    cases: list[str | Case]
    unseen: list[Unseen] = field(default_factory=list)
    dialect: str = ""


@dataclass(frozen=True)
class Project:
    """The names, filler and way of running that make one case's surroundings."""

    name: str
    folder: str
    module: str
    function: str
    caller: str
    top: str
    body: str
    dialect: str
    turn: int
    colour: bool
    rng: random.Random

    def way(self, *ways: str) -> str:
        """One of the ways to run a tool; the cases of a family take them in turn."""
        return ways[self.turn % len(ways)]

    def filler(self, template: str) -> str:
        """Working code of a random length, which moves the line numbers."""
        return "".join(template.replace("#", str(n)) + "\n\n" for n in range(self.rng.randrange(1, 50)))

    def indented(self, width: int = 4) -> str:
        return textwrap.indent(self.body, " " * width)

    def chatter(self) -> str:
        """What the program prints before it fails."""
        lines = [
            f"{self.name} {self.rng.randrange(4)}.{self.rng.randrange(20)}.0 starting",
            f"loaded {self.rng.randrange(2, 900)} {self.module} records",
            "warning: no cache found, starting cold",
            f"step {self.rng.randrange(1, 5)} of 6: {self.function.replace('_', ' ')}",
            "previous run: 0 errors, 2 skipped",
            f"using profile {self.rng.choice(['local', 'staging', 'ci'])}",
        ]
        return self.rng.choice(lines)

    def package_json(self, script: str, command: str) -> str:
        version = f"{self.rng.randrange(4)}.{self.rng.randrange(12)}.0"
        return json.dumps({"name": self.name, "version": version, "scripts": {script: command}})


@dataclass(frozen=True)
class Tool:
    """A tool's families, and the layout that turns a project into files and a shell command."""

    name: str
    layout: Callable[[Project], tuple[Files, str]]
    families: list[Family]
    split: str = "dev"


def around(cause: str, *unseen: Unseen) -> Family:
    """More unseen errors for a cause whose known case is in another list."""
    return Family(cause, "", "", [], list(unseen))


def pascal(name: str) -> str:
    return name.title().replace("_", "")


def camel(name: str) -> str:
    return name[0] + pascal(name)[1:]
