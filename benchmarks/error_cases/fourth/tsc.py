"""More TypeScript cases."""

from benchmarks.error_cases.model import Case, Family, Unseen, around
from benchmarks.error_cases.tsc import package

FAMILIES = [
    Family(
        "null-not-in-type",
        "Type 'null' is not assignable",
        "null is stored where the type does not allow it. Add `| null` to the declared type.",
        [
            "let token: string = null;\nreturn token;",
            "interface Task { owner: string; closedAt: Date } @@ const task: Task = { owner: 'ana', closedAt: null };",
            "class Poller {\n  private timer: number = 0;\n  stop() { this.timer = null; }\n} @@ return new Poller();",
        ],
        [
            Unseen(
                "array-for-element",
                "'string\\[\\]' is not assignable",
                "let token: string = 'Bearer a'.split(' ');\nreturn token;",
            )
        ],
    ),
    Family(
        "async-return-type",
        "TS1064",
        "An async function returns a promise. Wrap its return type in Promise<...>.",
        [
            "async function count(): number {\n  return 1;\n} @@ return count();",
            "interface User { id: number }\nclass Users {\n  async find(id: number): User { return { id }; }\n} @@ "
            "return new Users();",
            "const flush = async (): void => {};\nreturn flush;",
        ],
        [Unseen("promise-executor-resolve", "TS2794", "return new Promise((resolve) => resolve());", alike=False)],
    ),
    Family(
        "ts-extension-in-import",
        "TS5097",
        "The import path ends in .ts. Drop the extension, or set allowImportingTsExtensions in tsconfig.json.",
        [
            Case(
                "",
                {
                    "lib/main.ts": "import { port } from './config.ts';\nexport const next = port + 1;",
                    "lib/config.ts": "export const port = 1;",
                },
            ),
            Case(
                "",
                {
                    "ui/index.ts": "// Public API\nexport * from './parts/button.ts';",
                    "ui/parts/button.ts": "export const gap = 4;",
                },
            ),
            Case(
                "",
                {
                    "test/sum.test.ts": "\n\nimport * as maths from '../core/sum.ts';\nmaths.sum(1);",
                    "core/sum.ts": "export const sum = (n: number) => n;",
                },
            ),
        ],
        [
            Unseen(
                "file-is-not-a-module",
                "TS2306",
                Case(
                    "",
                    {
                        "lib/main.ts": "import { port } from './config';\nexport const next = port + 1;",
                        "lib/config.ts": "const port = 1;",
                    },
                ),
            )
        ],
    ),
    Family(
        "downlevel-iteration",
        "TS2802",
        "The target is ES5, which iterates only over arrays. Raise `target` to es2015 or later, or set "
        "downlevelIteration.",
        [
            Case("return [...new Set([1, 1, 2])];", command="tsc --target es5"),
            Case(
                "const prices = new Map<string, number>(); @@ for (const [sku, price] of prices) return sku + price;",
                command="npm run typecheck -- --target es5",
            ),
            Case(
                "for (const [at, name] of ['a'].entries()) return name.repeat(at);", command="tsc --pretty --target es5"
            ),
        ],
        [Unseen("iterate-over-number", "TS2488", "const pages: number = 3;\nfor (const page of pages) return page;")],
    ),
    around(
        "types-express",
        Unseen(
            "types-pg", "declaration file for module 'pg'", package("pg", "import { Pool } from 'pg'; @@ return Pool;")
        ),
    ),
    around(
        "implicit-any",
        Unseen(
            "union-not-narrowed",
            "TS2339",
            "type Reply = { rows: number[] } | { reason: string }; @@ return (reply: Reply) => reply.rows;",
            alike=False,
        ),
        Unseen("generic-without-argument", "TS2314", "const totals: Map = new Map();\nreturn totals;", alike=False),
    ),
]
