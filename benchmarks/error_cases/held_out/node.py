"""Held-out errors from Node."""

from benchmarks.error_cases.model import Case, Family, Unseen

FAMILIES = [
    Family(
        "express-missing",
        "Cannot find module 'express'",
        "express was not in node_modules. Run npm install express.",
        [
            "const express = require('express'); @@ express();",
            "const { Router } = require('express'); @@ Router().get('/health', () => {});",
            Case(
                "const app = require(process.cwd() + '/web/app.js'); @@ app.use(() => {});",
                {"web/app.js": "module.exports = require('express')();\n"},
            ),
        ],
        [
            Unseen(
                "express-session-missing",
                "Cannot find module 'express-session'",
                "const session = require('express-session'); @@ session();",
            ),
            Unseen(
                "local-file-moved", r"Cannot find module './express'", "const setup = require('./express'); @@ setup();"
            ),
        ],
    ),
    Family(
        "require-in-esm",
        "require is not defined in ES module|require is not defined",
        "The file is an ES module, where require does not exist. Use import, or createRequire(import.meta.url).",
        [
            "const fs = require('fs'); @@ fs.readdirSync('.');",
            "const { createHash } = require('node:crypto');\nconsole.log(createHash('md5'));",
            "const path = require('path'), base = path.resolve('.'); @@ console.log(base);",
        ],
        [
            Unseen(
                "dirname-in-esm",
                "__dirname is not defined",
                "import path from 'path';\nconst base = path.join(__dirname, 'views'); @@ console.log(base);",
            ),
            Unseen(
                "window-on-server",
                "window is not defined",
                "const origin = window.location.origin; @@ console.log(origin);",
            ),
        ],
        "esm",
    ),
    Family(
        "metrics-port-taken",
        "EADDRINUSE.*9464",
        "Port 9464 is held by the local metrics exporter. Stop the exporter or move the service off 9464.",
        [
            "const http = require('http'); @@ http.createServer().listen(9464, '127.0.0.1');",
            "const net = require('net'); @@ await new Promise((ok, fail) => net.createServer().on('error', "
            "fail).listen(9464, '127.0.0.1', ok));",
            "const { createServer } = require('node:http');\nconst { once } = require('node:events'); @@ "
            "const server = createServer().listen({ port: 9464, host: '127.0.0.1' });\nawait once(server, "
            "'listening');",
        ],
        [
            Unseen(
                "other-port-taken",
                "EADDRINUSE.*8417",
                "const http = require('http'); @@ http.createServer().listen(8417, '127.0.0.1');",
            ),
            Unseen(
                "port-not-a-number",
                "ERR_SOCKET_BAD_PORT",
                "require('http').createServer().listen(Number(process.env.HTTP_PORT), '127.0.0.1');",
                False,
            ),
        ],
    ),
    Family(
        "html-parsed-as-json",
        "Unexpected token '<'",
        "The body was an HTML page, not JSON: the request hit the wrong route or an error page. "
        "Correct the URL and check the status and content type before parsing.",
        [
            "const body = '<!DOCTYPE html><html><body>Not Found</body></html>';\nJSON.parse(body);",
            "const res = new Response('<html><head><title>502 Bad Gateway</title></head></html>', { "
            "status: 502 });\nawait res.json();",
            "function decode(reply) { return JSON.parse(reply.text).items; } @@ decode({ text: '<!doctype "
            'html>\\n<html lang="en"><div id="root"></div>\' });',
        ],
        [
            Unseen("object-parsed-twice", "object Object", "const body = { ok: true };\nJSON.parse(body);"),
            Unseen(
                "bom-parsed-as-json",
                "Unexpected token",
                Case(
                    "const body = require('fs').readFileSync('settings.json', 'utf8');\nJSON.parse(body);",
                    {"settings.json": '\ufeff{"name": "service", "retries": 3}'},
                ),
            ),
        ],
    ),
    Family(
        "openssl-md4",
        "ERR_OSSL_EVP_UNSUPPORTED",
        "Node 17+ ships OpenSSL 3, which disables md4. Hash with sha256, or run with "
        "NODE_OPTIONS=--openssl-legacy-provider.",
        [
            "const crypto = require('crypto'); @@ crypto.createHash('md4').update('chunk').digest('hex');",
            Case(
                "const hash = require('bundler'); @@ hash('main.js');",
                {
                    "node_modules/bundler/index.js": "module.exports = (id) => "
                    "require('crypto').createHash('md4').update(id).digest('hex');\n"
                },
            ),
            "const { createHash } = require('node:crypto');\nconst etag = (text, kind = 'md4') => "
            "createHash(kind).update(text).digest('base64'); @@ ['a', 'b'].map((page) => etag(page));",
        ],
        [
            Unseen(
                "wrong-decryption-key",
                "BAD_DECRYPT",
                "const crypto = require('crypto'); @@ const d = crypto.createDecipheriv('aes-128-cbc', "
                "Buffer.alloc(16), Buffer.alloc(16));\nd.update(Buffer.alloc(16));\nd.final();",
            )
        ],
    ),
    Family(
        "bigint-in-json",
        "serialize a BigInt",
        "JSON.stringify cannot write BigInt. Pass a replacer that turns bigint values into strings.",
        [
            "JSON.stringify({ id: 12n });",
            "const fs = require('fs'); @@ fs.writeFileSync('stat.json', JSON.stringify(fs.statSync('.', { "
            "bigint: true }), null, 2));",
            "const log = (entry) => console.log(JSON.stringify(entry)); @@ log({ elapsed: process.hrtime.bigint() });",
        ],
        [
            Unseen("bigint-mixed", "Cannot mix BigInt", "const id = 12n;\nJSON.stringify({ id: Number(id + 1) });"),
            Unseen(
                "circular-json",
                "circular structure",
                "const node = { id: 12 };\nnode.parent = node;\nJSON.stringify(node);",
            ),
        ],
    ),
    Family(
        "esm-import-without-extension",
        "ERR_MODULE_NOT_FOUND",
        "ES modules do not guess extensions. Write the file's extension in the relative import.",
        [
            Case(
                "",
                {"index.mjs": "import { slug } from './utils';\n", "utils.js": "exports.slug = 1;\n"},
                "node index.mjs",
            ),
            Case(
                "",
                {
                    "package.json": '{"type": "module", "scripts": {"start": "node dist/server.js"}}',
                    "dist/server.js": "import routes from './routes/users';\n",
                    "dist/routes/users.js": "export default [];\n",
                },
                "npm start",
            ),
            Case(
                "",
                {
                    "package.json": '{"type": "module"}',
                    "bin/cli.js": "await import('../lib/config');\n",
                    "lib/config.js": "export const debug = false;\n",
                },
                "node bin/cli.js",
            ),
        ],
        [
            Unseen(
                "esm-package-missing",
                "Cannot find package 'zod'",
                Case("", {"index.mjs": "import { z } from 'zod';\n"}, "node index.mjs"),
            )
        ],
        "esm",
    ),
    Family(
        "await-outside-async",
        "await is only valid in async",
        "await was used in a function that is not async. Mark the enclosing function async and await its result.",
        [
            "function readConfig() {\n  const text = await Promise.resolve('{}');\n  return text;\n} @@ readConfig();",
            "class Store {\n  save(row) {\n    await this.db.put(row);\n  }\n} @@ new Store();",
            "const rows = [1, 2].map((id) => {\n  return await lookup(id);\n});",
        ],
        [
            Unseen(
                "declared-twice", "already been declared", "const text = 1;\nconst text = await Promise.resolve('{}');"
            )
        ],
    ),
    Family(
        "npm-script-missing",
        'Missing script: "build"',
        "This package.json has no build script. Run from the package that defines it, or add scripts.build.",
        [
            Case("", {"package.json": '{"name": "site", "scripts": {"start": "node ."}}'}, "npm run build"),
            Case(
                "",
                {"package.json": '{"name": "mono", "private": true}', "Makefile": "dist:\n\tnpm run build\n"},
                "make dist",
            ),
            Case(
                "",
                {
                    "package.json": '{"name": "widgets", "version": "1.2.0", "scripts": {"ci": "npm run '
                    'build && node ."}}'
                },
                "npm run ci",
            ),
        ],
        [
            Unseen(
                "npm-lint-script-missing",
                'Missing script: "lint"',
                Case("", {"package.json": '{"name": "portal", "scripts": {"build": "node ."}}'}, "npm run lint"),
            ),
            Unseen(
                "npm-ci-without-lock",
                "package-lock.json",
                Case("", {"package.json": '{"name": "portal", "version": "1.0.0"}'}, "npm ci"),
                False,
            ),
        ],
    ),
    Family(
        "output-folder-absent",
        "ENOENT.*open",
        "The folder of the output file did not exist. Create it before writing: "
        "fs.mkdirSync(path.dirname(file), { recursive: true }).",
        [
            "const fs = require('fs'); @@ fs.writeFileSync('dist/manifest.json', '{}');",
            "const { writeFileSync } = require('node:fs'); @@ for (const day of ['mon']) "
            "writeFileSync(`out/reports/${day}.csv`, 'a,b');",
            "const fs = require('fs');\nconst log = (line) => fs.appendFileSync('logs/app.log', line); @@ "
            "log('started');",
        ],
        [
            Unseen(
                "input-file-absent", "ENOENT.*open", "const fs = require('fs'); @@ fs.readFileSync('certs/server.key');"
            ),
            Unseen(
                "write-to-folder",
                "EISDIR",
                "const fs = require('fs'); @@ fs.mkdirSync('dist');\nfs.writeFileSync('dist', '{}');",
            ),
        ],
    ),
    Family(
        "fetch-relative-url",
        "Failed to parse URL from /",
        "fetch in Node has no page to resolve a relative URL against. Pass an absolute one: new URL(path, baseUrl).",
        [
            "await fetch('/api/users');",
            "const post = (path, body) => fetch(path, { method: 'POST', body }); @@ await post('/v1/events', '{}');",
            "await Promise.all([7].map((id) => fetch(`/products/${id}.json`)));",
        ],
        [Unseen("search-service-down", "ECONNREFUSED", "await fetch('http://127.0.0.1:19200/_search');", False)],
    ),
]
