"""More TypeScript cases."""

from benchmarks.error_cases.model import Case, Family, Unseen, around
from benchmarks.error_cases.tsc import package

VERBATIM = "--verbatimModuleSyntax --module esnext --moduleResolution bundler"

FAMILIES = [
    Family(
        "types-express",
        "declaration file for module 'express'",
        "express ships no types. Run `npm install -D @types/express`.",
        [
            package("express", "import * as express from 'express'; @@ return express();"),
            package("express", "import { Router } from 'express'; @@ const routes = Router();\nreturn routes;"),
            package("express", "import type { Request } from 'express'; @@ return (req: Request) => req;"),
        ],
        [
            Unseen(
                "types-compression",
                "module 'compression'",
                package("compression", "import * as compression from 'compression'; @@ return compression();"),
            ),
            Unseen(
                "missing-nest-common",
                "module '@nestjs/common'",
                "import { Logger } from '@nestjs/common'; @@ return Logger;",
            ),
        ],
    ),
    Family(
        "type-only-import",
        "TS1484",
        "Under verbatimModuleSyntax, import types with `import type { ... }`.",
        [
            Case(
                "",
                {
                    "lib/types.ts": "export interface Order {}",
                    "lib/cart.ts": "import { Order } from './types';\nexport const all: Order[] = [];",
                },
                f"tsc {VERBATIM}",
            ),
            Case(
                "",
                {
                    "ui/theme.ts": "export type Mode = 'dark';\nexport const gap = 4;",
                    "ui/panel.ts": "// Side panel\nimport { gap, Mode } from './theme';\n"
                    "export const pad = (_: Mode) => gap;",
                },
                f"tsc --pretty {VERBATIM}",
            ),
            Case(
                "",
                {
                    "api/schema.ts": "export type Query = {};\nexport type Reply = {};",
                    "api/v1/search.ts": "import {\n  Query,\n  Reply,\n} from '../schema';\n"
                    "export type Search = (q: Query) => Reply;",
                },
                f"npm run typecheck -- {VERBATIM}",
            ),
        ],
        [
            Unseen("type-used-as-value", "TS2693", "interface Order {} @@ return {} instanceof Order;"),
        ],
    ),
    Family(
        "excess-property",
        "TS2353",
        "The object literal has a property that its type does not list. Add it to the type, or leave it out.",
        [
            "interface User { id: number } @@ const user: User = { id: 1, nickname: 'ana' };",
            "type Options = { retries?: number };\nfunction open(options: Options) {} @@ "
            "open({ retries: 2, verbose: true });",
            "interface Line { sku: string }\nconst lines = (): Line[] => [\n  { sku: 'a', discount: 5 },\n]; @@ "
            "return lines();",
        ],
        [
            Unseen(
                "assign-readonly",
                "TS2540",
                "interface User { readonly id: number } @@ const user: User = { id: 1 };\nuser.id = 2;",
                alike=False,
            ),
        ],
    ),
    Family(
        "date-subtraction",
        "TS236[23]",
        "Dates cannot be subtracted in TypeScript. Subtract their getTime() values.",
        [
            Case("const started = new Date();\nreturn new Date() - started;", command="tsc --pretty"),
            Case(
                "const newest = (days: string[]) => days.sort((a, b) => new Date(b) - new Date(a)); @@ "
                "return newest([]);",
                command="npm run typecheck -- --pretty",
            ),
            Case(
                "const age = (created: Date) => (Date.now() - created) / 1000; @@ return age(new Date());",
                command="tsc --noEmit --pretty -p .",
            ),
        ],
        [
            Unseen(
                "array-in-arithmetic",
                "TS2362",
                Case("const rows = ['a', 'b'];\nreturn rows - 1;", command="tsc --pretty"),
            ),
            Unseen("implicit-this", "TS2683", "return function () { return this.id; };", alike=False),
        ],
    ),
    around("node-types", Unseen("jquery-types", "name '\\$'", "return $('#menu');")),
]
