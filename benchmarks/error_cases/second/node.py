"""More Node cases."""

from benchmarks.error_cases.model import Family, Unseen, around
from benchmarks.error_cases.node import esm

FAMILIES = [
    Family(
        "missing-axios",
        "Cannot find (module|package) 'axios'",
        "axios is not installed. Run `npm install axios`.",
        [
            "const axios = require('axios'); @@ return axios.create();",
            "const { isAxiosError } = require('axios');\nreturn isAxiosError;",
            esm("lib/client.js", "import axios from 'axios';", {}, "npm start"),
        ],
        [Unseen("missing-cors", "module 'cors'", "const cors = require('cors'); @@ return cors();")],
    ),
    Family(
        "run-typescript",
        'Unknown file extension ".ts"',
        "Node 20 does not run TypeScript. Run the file with tsx, or compile it first.",
        [
            esm("src/index.ts", "const port: number = 1;", {}),
            esm("scripts/seed.ts", "export {};", {}, "npm start"),
            esm("run.js", "import './lib/tasks.ts';", {"lib/tasks.ts": ""}),
        ],
        [
            Unseen(
                "import-stylesheet", 'extension ".css"', esm("src/app.js", "import './app.css';", {"src/app.css": ""})
            )
        ],
    ),
    Family(
        "json-import-attribute",
        "TYPE_MISSING|ATTRIBUTE_MISSING",
        "Add `with { type: 'json' }` to the import of the JSON file.",
        [
            esm("cli.js", "import info from './package.json';", {}),
            esm("src/i18n.js", "import en from './lang/en.json';", {"src/lang/en.json": "{}"}, "npm start"),
            esm("tools/seed.js", "await import('../data/users.json');", {"data/users.json": "[]"}),
        ],
        [
            Unseen(
                "no-such-export",
                "does not provide an export",
                esm("cli.js", "import { run } from './jobs.js';", {"jobs.js": "export default 1;"}),
                alike=False,
            )
        ],
    ),
    Family(
        "used-before-init",
        "before initialization",
        "A let, const or class is used above its declaration. Move the declaration before its first use.",
        [
            "console.log(config.port);\nconst config = { port: 1 };",
            "const store = new Store();\nclass Store {} @@ return store;",
            "const total = () => rate * 2;\ntotal();\nlet rate = 1;",
        ],
        [Unseen("undeclared-logger", "logger is not defined", "logger.info('ready');")],
    ),
    Family(
        "write-object",
        '"data" argument.*instance of (Object|Array)',
        "The file functions take a string or a buffer. Serialise the value with JSON.stringify first.",
        [
            "const fs = require('fs'); @@ fs.writeFileSync('state.json', { page: 1 });",
            "const { appendFileSync } = require('node:fs'); @@ "
            "[{ id: 1 }].forEach((row) => appendFileSync('rows.jsonl', row));",
            "const save = (users) => require('fs/promises').writeFile('users.json', users); @@ await save({ ana: 1 });",
        ],
        [
            Unseen(
                "write-promise",
                "instance of Promise",
                "const fs = require('fs'); @@ fs.writeFileSync('page.html', Promise.resolve(''));",
            ),
            Unseen("path-undefined", '"path" argument', "return require('path').join(process.env.OUT_DIR, 'a');"),
        ],
    ),
    Family(
        "invalid-date",
        "Invalid time value",
        "The Date was made from a value that does not parse. Check it with isNaN(date) before formatting it.",
        [
            "return new Date('31/12/2026').toISOString();",
            "const day = (row) => new Date(row.created).toISOString().slice(0, 10); @@ return [{}].map(day);",
            "const due = new Date('soon');\nconsole.log(new Intl.DateTimeFormat('en').format(due));",
        ],
        [
            Unseen(
                "invalid-time-zone",
                "Invalid time zone",
                "return new Intl.DateTimeFormat('en', { timeZone: 'Berlin' });",
            ),
            Unseen(
                "destructure-undefined",
                "Cannot destructure",
                "const req = {};\nconst { email } = req.body;",
                alike=False,
            ),
        ],
    ),
    around(
        "object-groupby",
        Unseen(
            "filter-on-object", "filter is not a function", "const users = { data: [] };\nreturn users.filter(Boolean);"
        ),
    ),
]
