"""More Node cases."""

from benchmarks.error_cases.model import Case, Family, Unseen, around
from benchmarks.error_cases.node import esm


def commonjs(entry: str, code: str, command: str = "") -> Case:
    package = f'{{"name": "site", "version": "1.0.0", "type": "commonjs", "scripts": {{"dev": "node {entry}"}}}}'
    return Case("", {entry: code, "package.json": package}, command or f"node {entry}")


FAMILIES = [
    Family(
        "missing-mongoose",
        "Cannot find (module|package) 'mongoose'",
        "mongoose is not installed. Run `npm install mongoose`.",
        [
            "const mongoose = require('mongoose'); @@ return mongoose.models;",
            "const { Schema } = require('mongoose');\nreturn new Schema({ title: String });",
            esm("models/post.js", "import { model } from 'mongoose';", {}, "npm start"),
        ],
        [
            Unseen(
                "missing-jsonwebtoken", "module 'jsonwebtoken'", "const jwt = require('jsonwebtoken'); @@ return jwt;"
            ),
            Unseen(
                "missing-mongoose-paginate",
                "module 'mongoose-paginate-v2'",
                "const paginate = require('mongoose-paginate-v2'); @@ return paginate;",
            ),
        ],
    ),
    Family(
        "import-in-commonjs",
        "Cannot use import statement outside a module",
        'The file uses import but is loaded as CommonJS. Set "type": "module" in package.json, or rename it to .mjs.',
        [
            commonjs("index.js", "import fs from 'fs';\n\nconsole.log(fs.readdirSync('.'));\n"),
            commonjs("src/server.js", "// Entry point\n\nimport { createServer } from 'node:http';\n", "npm run dev"),
            commonjs(
                "scripts/clean.js", "'use strict';\nimport * as path from 'path';\n", "cd scripts && node clean.js"
            ),
        ],
        [
            Unseen(
                "jsx-in-node", "Unexpected token '<'", commonjs("index.js", "const page = () => <main>Hello</main>;\n")
            ),
        ],
    ),
    Family(
        "class-without-new",
        "cannot be invoked without 'new'",
        "A class is called like a function. Construct it with `new`.",
        [
            "class Logger {} @@ const log = Logger('api');",
            "class HttpError extends Error {}\nconst reject = (status) => { throw HttpError(status); }; @@ "
            "reject(404);",
            "const { URLSearchParams } = require('url'); @@ "
            "return [{ page: 1 }].map((query) => URLSearchParams(query));",
        ],
        [
            Unseen(
                "new-on-namespace",
                "is not a constructor",
                "const Logger = { Logger: class {} }; @@ const log = new Logger('api');",
            ),
            Unseen(
                "this-before-super",
                "Must call super constructor",
                "class Job extends Map {\n  constructor() { this.tries = 0; }\n} @@ new Job();",
                alike=False,
            ),
        ],
    ),
    Family(
        "reduce-empty",
        "Reduce of empty array",
        "reduce has no initial value and the array is empty. Pass an initial value as its second argument.",
        [
            "const prices = [];\nreturn prices.reduce((sum, price) => sum + price);",
            "const longest = (words) => words.filter(Boolean).reduce((a, b) => (a.length > b.length ? a : b)); @@ "
            "longest(['']);",
            "class Stats {\n  merged(parts) { return Object.values(parts).reduce((all, part) => ({ ...all, ...part "
            "})); }\n"
            "} @@ console.log(new Stats().merged({}));",
        ],
        [Unseen("malformed-uri", "URI malformed", "return decodeURIComponent('50%');", alike=False)],
    ),
    Family(
        "body-read-twice",
        "Body is unusable",
        "The body is read twice. Read it once and keep the result, or call clone() before the first read.",
        [
            "const res = new Response('{}');\nconsole.log(await res.text());\nreturn await res.json();",
            "async function verify(request) { await request.arrayBuffer(); } @@ "
            "const hook = new Request('http://127.0.0.1/hook', { method: 'POST', body: '{}' });\nawait verify(hook);\n"
            "const event = await hook.json();",
            "const parse = (reply) => reply.json().catch(() => reply.text()); @@ await parse(new Response('busy'));",
        ],
        [
            Unseen(
                "get-with-body", "cannot have body", "return new Request('http://127.0.0.1/search', { body: '{}' });"
            ),
        ],
    ),
    Family(
        "declared-twice",
        "has already been declared",
        "A const or let repeats a name that its scope already has. Delete or rename it.",
        [
            "const path = require('path');\nconst os = require('os');\nconst path = require('node:path'); @@ "
            "return path;",
            "let result = 1;\nconsole.log(result);\nlet result = 2;",
            "function total(items) {\n  const items = [];\n  return items.length;\n} @@ return total([]);",
        ],
    ),
    Family(
        "read-folder-as-file",
        "EISDIR",
        "A folder is read as if it were a file. Check isFile() before reading a path, and skip folders.",
        [
            Case(
                "const fs = require('fs'); @@ "
                "for (const name of fs.readdirSync('posts')) fs.readFileSync(`posts/${name}`);",
                {"posts/a.md": "", "posts/drafts/b.md": ""},
            ),
            Case(
                "const { readFile, readdir } = require('fs/promises'); @@ const names = await readdir('sql');\n"
                "for (const name of names) await readFile(`sql/${name}`, 'utf8');",
                {"sql/001.sql": "", "sql/old/000.sql": ""},
            ),
            Case(
                "const { readFileSync, readdirSync } = require('node:fs');\n"
                "const sizes = (dir) => readdirSync(dir).map((entry) => readFileSync(dir + entry).length); @@ "
                "sizes('public/');",
                {"public/img/logo.svg": ""},
            ),
        ],
        [
            Unseen(
                "list-file-as-folder",
                "ENOTDIR",
                Case("const fs = require('fs'); @@ fs.readdirSync('posts/a.md');", {"posts/a.md": ""}),
            ),
        ],
    ),
    Family(
        "fs-without-callback",
        '"cb" argument must be of type function',
        "The callback form of fs is awaited without a callback. Take the function from fs/promises instead.",
        [
            "const fs = require('fs'); @@ const text = await fs.readFile(__filename, 'utf8');",
            "const { writeFile } = require('node:fs');\nconst save = (text) => writeFile('notes.txt', text); @@ "
            "await save('a');",
            "const sizes = await Promise.all(['.'].map((entry) => require('fs').stat(entry)));",
        ],
        [
            Unseen(
                "listener-called",
                '"listener" argument must be of type function',
                "const onExit = () => {}; @@ process.on('exit', onExit());",
            ),
            Unseen(
                "cipher-key-length",
                "Invalid key length",
                "require('crypto').createCipheriv('aes-256-cbc', 'short', Buffer.alloc(16));",
                alike=False,
            ),
        ],
    ),
    around(
        "object-groupby",
        Unseen(
            "date-method-on-string",
            "getTime is not a function",
            'const row = JSON.parse(\'{"created": "2026-01-05"}\');\nreturn row.created.getTime();',
        ),
    ),
    around(
        "write-object",
        Unseen(
            "dirent-as-path",
            "instance of Dirent",
            "const fs = require('fs'); @@ "
            "for (const entry of fs.readdirSync('.', { withFileTypes: true })) fs.statSync(entry);",
        ),
    ),
]
