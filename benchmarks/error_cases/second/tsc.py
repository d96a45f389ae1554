"""More TypeScript cases."""

from benchmarks.error_cases.model import Case, Family, Unseen, around


def isolated(code: str, types: str, flags: str = "") -> Case:
    files = {"lib/index.ts": code, "lib/types.ts": types}
    return Case("", files, f"tsc --isolatedModules {flags}".strip())


FAMILIES = [
    Family(
        "widened-literal",
        "ype 'string' is not assignable to (parameter of )?type '\"",
        "The literal was widened to string. Keep its type with `as const`, or annotate it with the union.",
        [
            "function send(method: 'GET' | 'POST') {} @@ const request = { method: 'GET' };\nsend(request.method);",
            "const theme = { mode: 'dark' }; @@ const mode: 'dark' | 'light' = theme.mode;",
            "interface Sort { order: 'asc' | 'desc' } @@ const byDate = { order: 'asc' };\n"
            "const sorts: Sort[] = [byDate];",
        ],
        [Unseen("literal-outside-union", "PATCH", "function send(method: 'GET' | 'POST') {} @@ send('PATCH');")],
    ),
    Family(
        "re-export-type",
        "TS1205",
        "Under isolatedModules, re-export types with `export type { ... }`.",
        [
            isolated("export { User } from './types';", "export interface User {}"),
            isolated(
                "// Public API\nexport { Id, Page, size } from './types';",
                "export type Id = 1;\nexport type Page = 2;\nexport const size = 3;",
                "--pretty",
            ),
            Case(
                "",
                {
                    "ui/button.ts": "export type Props = {};",
                    "ui/all.ts": "\n\nexport { Props as ButtonProps } from './button';",
                },
                "npm run typecheck -- --isolatedModules",
            ),
        ],
        [
            Unseen(
                "no-exported-member",
                "TS2305",
                isolated("export { User } from './types';", "export interface Account {}"),
            )
        ],
    ),
    Family(
        "jsx-flag",
        "TS17004",
        "Set `jsx` in tsconfig.json, for example to react-jsx.",
        [
            Case("", {"src/App.tsx": "export const App = () => <main />;"}),
            Case("", {"ui/List.tsx": "export function List() {\n  return <ul>\n    <li>a</li>\n  </ul>;\n}"}),
            Case("", {"pages/home.tsx": "const Logo = () => null;\nexport default () => <Logo />;"}),
        ],
        [Unseen("import-meta-module", "TS1343", "return import.meta;")],
    ),
    Family(
        "never-array",
        "type 'never'",
        "The empty array is inferred as never[]. Give it an element type.",
        [
            "const state = { names: [] };\nstate.names.push('a');",
            "class Queue {\n  ids = [];\n  add(id: number) { this.ids.push(id); }\n} @@ return new Queue();",
            "const report = { errors: [] }; @@ for (const field of ['a']) report.errors.push(field);",
        ],
        [
            Unseen("readonly-push", "'push' does not exist", "const names: readonly string[] = [];\nnames.push('a');"),
            Unseen("argument-count", "TS2554", "function add(id: number, name: string) {} @@ add(1);", alike=False),
        ],
    ),
    Family(
        "unused-declaration",
        "TS6133",
        "noUnusedLocals is on. Delete the declaration that is never read.",
        [
            Case("const started = Date.now();", command="tsc --noUnusedLocals"),
            Case("function oldFormat() {} @@ return 1;", command="npm run typecheck -- --noUnusedLocals"),
            Case("const RETRIES = 3; @@ let draft = '';", command="tsc --noUnusedLocals --pretty"),
        ],
        [Unseen("used-before-assigned", "TS2454", "let started: number;\nreturn started;", alike=False)],
    ),
    around("missing-zod", Unseen("missing-vitest", "module 'vitest'", "import { it } from 'vitest'; @@ return it;")),
    around("replace-all-lib", Unseen("code-on-error", "'code' does not exist", "return new Error('a').code;")),
]
