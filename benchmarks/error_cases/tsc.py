"""TypeScript, checked by tsc directly or by an npm script."""

import json

from benchmarks.error_cases.model import Family, Files, Project, Tool, Unseen, camel


def layout(p: Project) -> tuple[Files, str]:
    source = f"{p.filler('export const limit# = #;')}{p.top}\n\nexport function {camel(p.function)}() {{\n"
    options = {"strict": True, "noEmit": True, "target": "es2020", "module": "commonjs", "lib": ["es2020"], "types": []}
    files = {
        f"src/{p.folder}/{p.module}.ts": f"{source}{p.indented(2)}\n}}\n",
        "tsconfig.json": json.dumps({"compilerOptions": options | {"pretty": p.colour}}),
        "package.json": p.package_json("typecheck", "tsc -p ."),
    }
    return files, p.way("tsc", "npm run typecheck", "tsc --noEmit --pretty")


FAMILIES = [
    Family(
        "node-types",
        "Cannot find name 'process'",
        "Install @types/node and list node under `types` in tsconfig.json.",
        [
            "return process.env.PORT;",
            "const args = process.argv.slice(2); @@ if (!args.length) process.exit(2);",
            "const base: string = process.cwd();\nreturn base;",
        ],
        [
            Unseen("dom-lib", "name 'document'", "return document.title;"),
            Unseen("jest-types", "name 'describe'", "describe('cart', () => {});"),
        ],
    ),
    Family(
        "catch-unknown",
        "TS18046",
        "A caught value has the type unknown. Narrow it with `instanceof Error` before reading its properties.",
        [
            "try { JSON.parse(''); } catch (err) { return err.message; }",
            "try {\n  decodeURI('%');\n} catch (e) {\n  throw new Error(`bad link: ${e.message}`);\n}",
            "try {\n  BigInt('x');\n} catch (error) {\n  return { reason: error.message, trace: error.stack };\n}",
        ],
        [
            Unseen(
                "possibly-undefined",
                "TS18048",
                "const user = [{ id: 1 }].find((u) => u.id > 1);\nreturn user.id;",
                alike=False,
            )
        ],
    ),
    Family(
        "replace-all-lib",
        "'replaceAll' does not exist",
        "replaceAll is ES2021. Raise `lib` and `target` in tsconfig.json to es2021 or later.",
        [
            "const title: string = 'a b';\nreturn title.replaceAll(' ', '-');",
            "const unix = (path: string) => path.replaceAll('\\\\', '/'); @@ return unix('a');",
            "return ['1,000'].map((cell) => Number(cell.replaceAll(',', '')));",
        ],
        [Unseen("string-to-fixed", "'toFixed' does not exist", "const price: string = '4';\nreturn price.toFixed(2);")],
    ),
    Family(
        "missing-zod",
        "module 'zod'",
        "zod is not installed. Run `npm install zod`; it ships its own types.",
        [
            "import { z } from 'zod'; @@ return z.string();",
            "import * as schema from 'zod'; @@ return schema.object({});",
            "import type { ZodType } from 'zod'; @@ const all: ZodType[] = [];\nreturn all;",
        ],
        [
            Unseen("path-alias", "module '@/lib/db'", "import { db } from '@/lib/db'; @@ return db;"),
            Unseen("svg-import", "logo.svg", "import logo from './logo.svg'; @@ return logo;"),
        ],
    ),
    Family(
        "implicit-any",
        "TS7006",
        "Under strict, parameters need a type. Annotate the parameter.",
        [
            "const double = (n) => n * 2; @@ return double(2);",
            "function greet(user) {\n  return user.name;\n} @@ return greet({});",
            "const handler = (req, res) => res.end(req.url);\nreturn handler;",
        ],
        [
            Unseen(
                "string-index", "TS7053", "const rates = { eur: 1 };\nconst code: string = 'eur';\nreturn rates[code];"
            )
        ],
    ),
    Family(
        "string-for-number",
        "type 'string' is not assignable to parameter of type 'number'",
        "A string is passed where a number is expected. Parse it with Number() first.",
        [
            "const page: string = '2';\nreturn Math.max(page, 1);",
            "function wait(ms: number) { return ms; } @@ const [, delay] = 'delay=5'.split('=');\nwait(delay);",
            "const sizes: number[] = [];\nfor (const cell of '1,2'.split(',')) sizes.push(cell);",
        ],
        [Unseen("missing-await", "Promise<number>", "const page = Promise.resolve(2);\nreturn Math.max(page, 1);")],
    ),
]

TOOL = Tool("tsc", layout, FAMILIES)
