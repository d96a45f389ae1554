"""Held-out Node cases."""

from benchmarks.error_cases.model import Case, Family, Files, Unseen, around

RESPONSE = "const res = new (require('http').ServerResponse)({ method: 'GET' });\n"


def esm(entry: str, code: str, files: Files, command: str = "") -> Case:
    package = f'{{"name": "app", "type": "module", "scripts": {{"start": "node {entry}"}}}}'
    return Case("", files | {entry: code, "package.json": package}, command or f"node {entry}")


FAMILIES = [
    Family(
        "esm-extension",
        "ERR_MODULE_NOT_FOUND",
        "Relative imports in ES modules need the file extension. Add .js to the specifier.",
        [
            esm("src/index.js", "import './utils';", {"src/utils.js": ""}),
            esm("dist/server.js", "import './routes/users';", {"dist/routes/users.js": ""}, "npm start"),
            esm("bin/cli.js", "await import('../lib/commands');", {"lib/commands.js": ""}),
        ],
        [Unseen("esm-missing-chalk", "package 'chalk'", esm("src/main.js", "import chalk from 'chalk';", {}))],
    ),
    Family(
        "headers-sent",
        "ERR_HTTP_HEADERS_SENT",
        "The handler goes on after it has replied. Return after the first response.",
        [
            RESPONSE + "res.end('missing');\nres.setHeader('Content-Type', 'text/plain');",
            "function json(res, body) {\n  res.setHeader('Content-Type', 'application/json');\n"
            "  res.end(JSON.stringify(body));\n} @@ " + RESPONSE + "json(res, { error: 1 });\njson(res, {});",
            RESPONSE + "res.writeHead(401).end();\nawait null;\nres.writeHead(200);",
        ],
        [Unseen("header-undefined", "INVALID_HEADER_VALUE", RESPONSE + "res.setHeader('Location', res.target);")],
    ),
    Family(
        "fetch-relative",
        "Failed to parse URL from /",
        "fetch in Node has no base URL. Pass an absolute one, such as new URL(path, base).",
        [
            "await fetch('/api/users');",
            "const post = (path, body) => fetch(path, { method: 'POST', body }); @@ await post('/v2/events', '{}');",
            "await Promise.all([1, 2].map((page) => fetch(`/search?page=${page}`)));",
        ],
        [Unseen("fetch-unset-base", "URL from undefined/", "await fetch(`${process.env.API_BASE}/api/users`);")],
    ),
    Family(
        "openssl-md4",
        "ERR_OSSL_EVP_UNSUPPORTED",
        "OpenSSL 3 dropped MD4. Hash with sha256, or set NODE_OPTIONS=--openssl-legacy-provider.",
        [
            "return require('crypto').createHash('md4');",
            "const { createHash } = require('node:crypto');\n"
            "const chunkId = (text) => createHash('md4').update(text).digest('hex'); @@ return ['a'].map(chunkId);",
            "class Bundle {\n  constructor() { this.hash = require('crypto').createHash('md4'); }\n} @@ new Bundle();",
        ],
        [Unseen("digest-misspelt", "Digest method not supported", "return require('crypto').createHash('sha265');")],
    ),
    Family(
        "write-no-folder",
        "ENOENT",
        "The folder of the output file does not exist. Create it first with mkdirSync(dir, { recursive: true }).",
        [
            "const fs = require('fs'); @@ fs.writeFileSync('dist/report.json', '{}');",
            "const { writeFile } = require('fs/promises'); @@ await writeFile('out/pages/index.html', '');",
            "const log = (line) => require('fs').appendFileSync('logs/run.log', line); @@ log('started');",
        ],
        [Unseen("read-no-certificate", "ENOENT", "const fs = require('fs'); @@ fs.readFileSync('server.crt');")],
    ),
    around(
        "missing-express",
        Unseen(
            "missing-express-session",
            "module 'express-session'",
            "const session = require('express-session'); @@ session();",
        ),
    ),
    around(
        "html-as-json", Unseen("empty-as-json", "Unexpected end of JSON", "const body = '';\nreturn JSON.parse(body);")
    ),
    around(
        "const-assigned",
        Unseen(
            "endless-recursion",
            "Maximum call stack",
            "const walk = (node) => walk(node) + 1; @@ walk({});",
            alike=False,
        ),
    ),
]
