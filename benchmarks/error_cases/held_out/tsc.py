"""Held-out TypeScript cases."""

from benchmarks.error_cases.model import Case, Family, Unseen, around


def package(name: str, code: str, types: str = "") -> Case:
    """Code that imports an installed package, which has declarations only if `types` gives them."""
    return Case(
        code, {f"node_modules/{name}/index.js": ""} | ({f"node_modules/{name}/index.d.ts": types} if types else {})
    )


COMMONJS = "declare function main(): void;\nexport = main;\n"

FAMILIES = [
    Family(
        "es-module-interop",
        "TS1259",
        "Set esModuleInterop to true in tsconfig.json.",
        [
            package("moment", "import moment from 'moment'; @@ return moment();", COMMONJS),
            package("koa", "import createApp from 'koa'; @@ const app = createApp();", COMMONJS),
            package("debug", "import debug from 'debug'; @@ return [debug];", COMMONJS),
        ],
        [
            Unseen(
                "no-default-export",
                "TS1192|TS2613",
                package(
                    "nanoid", "import id from 'nanoid'; @@ return id;", "export declare function nanoid(): string;\n"
                ),
            )
        ],
    ),
    Family(
        "field-not-initialised",
        "TS2564",
        "Give the class property an initial value, set it in the constructor, or mark it with ! if a framework fills "
        "it.",
        [
            "class User {\n  email: string;\n} @@ return new User();",
            "export class OrderDto {\n  id: number;\n  placed: Date;\n  lines: string[];\n} @@ return 1;",
            "class Poller {\n  private timer: number;\n  constructor(readonly url: string) {}\n}\n"
            "return new Poller('/');",
        ],
        [
            Unseen(
                "field-not-declared",
                "TS2339",
                "class User {\n  constructor() { this.email = ''; }\n} @@ return new User();",
            )
        ],
    ),
    Family(
        "resolve-json",
        "TS2732",
        "Set resolveJsonModule to true in tsconfig.json.",
        [
            "import * as settings from './settings.json'; @@ return settings;",
            "import { version } from '../package.json'; @@ return `v${version}`;",
            "return import('./locales/en.json');",
        ],
        [Unseen("missing-date-fns", "module 'date-fns'", "import { format } from 'date-fns'; @@ return format;")],
    ),
    Family(
        "await-not-async",
        "TS1308",
        "await is used in a function that is not async. Mark the enclosing function async.",
        [
            "const rows = await Promise.resolve([1]);\nreturn rows;",
            "declare function save(id: number): Promise<void>; @@ return [1, 2].map((id) => { await save(id); });",
            "class Store {\n  open() {\n    await Promise.all([]);\n    await this.open();\n  }\n} @@ "
            "return new Store();",
        ],
        [Unseen("top-level-await", "TS1378", "const rows = await Promise.resolve([1]); @@ return rows;")],
    ),
    Family(
        "types-lodash",
        "declaration file for module 'lodash'",
        "lodash ships no types. Run `npm install -D @types/lodash`.",
        [
            package("lodash", "import * as _ from 'lodash'; @@ return _.uniq([1]);"),
            package("lodash", "import { debounce, chunk } from 'lodash'; @@ return [debounce, chunk];"),
            package("lodash", "export { merge } from 'lodash'; @@ return 1;"),
        ],
        [
            Unseen(
                "types-js-yaml",
                "module 'js-yaml'",
                package("js-yaml", "import * as yaml from 'js-yaml'; @@ return yaml;"),
            )
        ],
    ),
    around(
        "string-for-number",
        Unseen(
            "number-for-string",
            "'number' is not assignable to parameter of type 'string'",
            "const page: number = 2;\nreturn 'p'.concat(page);",
        ),
    ),
    around(
        "implicit-any",
        Unseen(
            "missing-property",
            "TS2741",
            "interface Job { id: number; queue: string } @@ const job: Job = { id: 1 };",
            alike=False,
        ),
    ),
]
