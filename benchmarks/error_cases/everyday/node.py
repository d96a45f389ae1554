"""Everyday errors of Node programs. The labels are model-labelled."""

from benchmarks.error_cases.model import Case, Family, Unseen

FAMILIES = [
    Family(
        "express-missing",
        "Cannot find (module|package) 'express'",
        "express was not in node_modules. Run npm install express.",
        [
            "const express = require('express'); @@ express();",
            "const { Router } = require('express');\nRouter();",
            Case(
                "await import('../../../web/app.mjs');",
                {"server.mjs": "import express from 'express';\n\nexpress();\n"},
                "node server.mjs",
            ),
        ],
        [
            Unseen(
                "express-session-missing",
                "module 'express-session'",
                "const session = require('express-session'); @@ session();",
            ),
            Unseen(
                "local-path-wrong",
                "module './config/express'",
                "const setUp = require('./config/express'); @@ setUp();",
            ),
            Unseen("dist-not-built", "Cannot find module", Case("", command="node dist/server.js")),
        ],
    ),
    Family(
        "require-in-esm",
        "require is not defined in ES module scope",
        "The file is an ES module, which has no require. Use import, or build one with createRequire(import.meta.url).",
        [
            "const fs = require('fs'); @@ fs.existsSync('.');",
            "const { join } = require('node:path'); @@ join('a', 'b');",
            Case(
                "",
                {
                    "package.json": '{"type": "module"}',
                    "scripts/seed.js": "const crypto = require('crypto');\nconsole.log(crypto.randomUUID());\n",
                },
                "node scripts/seed.js",
            ),
        ],
        [],
        "esm",
    ),
    Family(
        "dirname-in-esm",
        "__dirname is not defined",
        "ES modules have no __dirname. Use path.dirname(fileURLToPath(import.meta.url)), or "
        "import.meta.dirname from Node 20.11.",
        [
            "import path from 'node:path';\nconst root = path.join(__dirname, 'public'); @@ console.log(root);",
            "import fs from 'fs'; @@ fs.readdirSync(`${__dirname}/templates`);",
            "import { resolve } from 'path';\nconst config = { alias: { '~': resolve(__dirname, "
            "'src') } }; @@ return config;",
        ],
        [
            Unseen("window-on-server", "window is not defined", "const root = window.location.origin;"),
            Unseen(
                "path-not-imported",
                "path is not defined",
                "const root = path.join(process.cwd(), 'public'); @@ console.log(root);",
            ),
        ],
        "esm",
    ),
    Family(
        "import-in-commonjs",
        "Cannot use import statement outside a module",
        'Node read the file as CommonJS. Set "type": "module" in package.json, or rename the file to .mjs.',
        [
            Case(
                "",
                {
                    "index.js": "import http from 'http';\n\nconsole.log(http.METHODS);\n",
                    "package.json": '{"type": "commonjs", "scripts": {"start": "node index.js"}}',
                },
                "npm start",
            ),
            Case(
                "",
                {
                    "bin/cli.js": "// Entry point.\nimport { parseArgs } from 'node:util';\n\nparseArgs({});\n",
                    "package.json": '{"type": "commonjs"}',
                },
                "node bin/cli.js",
            ),
            Case(
                "",
                {
                    "test/sum.test.js": "import test from 'node:test';\n\ntest('adds', () => {});\n",
                    "package.json": '{"type": "commonjs"}',
                },
                "node --test",
            ),
        ],
        [
            Unseen(
                "await-in-plain-function",
                "await is only valid",
                "[1, 2].forEach((id) => {\n  await Promise.resolve(id);\n});",
                False,
            )
        ],
    ),
    Family(
        "esm-extension",
        "ERR_MODULE_NOT_FOUND",
        "Relative imports in ES modules need the file extension. Add .js to the import path.",
        [
            Case(
                "",
                {
                    "package.json": '{"type": "module"}',
                    "src/main.js": "import { slug } from './utils';\n",
                    "src/utils.js": "export const slug = 1;\n",
                },
                "node src/main.js",
            ),
            Case(
                "",
                {
                    "package.json": '{"type": "module", "scripts": {"migrate": "node tasks/migrate.js"}}',
                    "tasks/migrate.js": "import db from '../lib/db';\n",
                    "lib/db.js": "export default {};\n",
                },
                "npm run migrate",
            ),
            Case(
                "",
                {
                    "package.json": '{"type": "module"}',
                    "dist/index.js": "const users = await import('./routes/users');\n",
                    "dist/routes/users.js": "export default [];\n",
                },
                "node dist/index.js",
            ),
        ],
        [
            Unseen(
                "esm-name-case",
                "ERR_MODULE_NOT_FOUND",
                Case(
                    "",
                    {
                        "package.json": '{"type": "module"}',
                        "src/main.js": "import { slug } from './Utils.js';\n",
                        "src/utils.js": "export const slug = 1;\n",
                    },
                    "node src/main.js",
                ),
            ),
            Unseen("zod-missing", "Cannot find package 'zod'", "import { z } from 'zod'; @@ z.string();"),
        ],
        "esm",
    ),
    Family(
        "metrics-port-busy",
        "EADDRINUSE.*9464",
        "The local OpenTelemetry collector holds port 9464. Stop it with docker compose stop "
        "otel before starting the app.",
        [
            "const http = require('http'); @@ http.createServer().listen(9464, '127.0.0.1');",
            "const net = require('node:net'); @@ await new Promise((ok, fail) => "
            "net.createServer().on('error', fail).listen(9464, '127.0.0.1', ok));",
            "const { createServer } = require('node:http');\nconst PORT = "
            "Number(process.env.METRICS_PORT ?? 9464); @@ createServer((req, res) => "
            "res.end()).listen({ port: PORT, host: '127.0.0.1' });",
        ],
        [
            Unseen(
                "dev-port-busy",
                "EADDRINUSE.*8417",
                "const http = require('http'); @@ http.createServer().listen(8417, '127.0.0.1');",
            )
        ],
    ),
    Family(
        "postgres-down",
        "ECONNREFUSED 127.0.0.1:15432",
        "The development Postgres on port 15432 was stopped. Start it with docker compose up -d "
        "db and wait until it is healthy.",
        [
            "const net = require('net'); @@ net.connect(15432, '127.0.0.1');",
            "const { once } = require('events');\nconst net = require('net'); @@ await "
            "once(net.createConnection({ host: '127.0.0.1', port: 15432 }), 'connect');",
            "const { Socket } = require('node:net'); @@ const dsn = new "
            "URL('postgres://127.0.0.1:15432/shop');\nawait new Promise((ok, fail) => new "
            "Socket().once('error', fail).connect(+dsn.port, dsn.hostname, ok));",
        ],
        [
            Unseen(
                "search-down",
                "ECONNREFUSED 127.0.0.1:19200",
                "const net = require('net'); @@ net.connect(19200, '127.0.0.1');",
            ),
            Unseen(
                "object-store-down", "ECONNREFUSED 127.0.0.1:19000", "await fetch('http://127.0.0.1:19000/uploads');"
            ),
        ],
    ),
    Family(
        "html-as-json",
        "Unexpected token '<'",
        "The response was an HTML error page, not JSON. Check res.ok and the content type before "
        "parsing, and correct the API URL.",
        [
            "const res = new Response('<!DOCTYPE html><title>Not found</title>', { status: 404 });\n"
            "const data = await res.json();",
            "const body = '<html><head><title>502 Bad Gateway</title></head></html>';\nconst { items "
            "} = JSON.parse(body);",
            "const read = async (reply) => JSON.parse(await reply.text()); @@ await read(new "
            "Response('<!doctype html>\\n<h1>Cannot GET /v2/me</h1>', { status: 404 }));",
        ],
        [
            Unseen(
                "object-parsed-again", "object Object", "const body = { items: [] };\nconst data = JSON.parse(body);"
            ),
            Unseen(
                "json-with-bom",
                "is not valid JSON",
                Case(
                    "const fs = require('fs'); @@ const data = JSON.parse(fs.readFileSync('locale.json', 'utf8'));",
                    {"locale.json": '\ufeff{"title": "Welcome back"}'},
                ),
            ),
        ],
    ),
    Family(
        "promise-used-as-array",
        "is not a function",
        "The async call was not awaited, so the array method ran on a Promise. Await the call first.",
        [
            "const getUsers = async () => []; @@ const names = getUsers().map((u) => u.name);",
            "const fs = require('fs/promises'); @@ const pages = fs.readdir('.').filter((f) => f.endsWith('.md'));",
            "const repo = { async findAll() { return []; } }; @@ return repo.findAll().map((row) => row.id);",
        ],
        [
            Unseen(
                "map-on-set",
                "map is not a function",
                "const users = ['ada']; @@ const names = new Set(users).map((u) => u.trim());",
            ),
            Unseen("groupby-too-new", "groupBy is not a function", "const teams = Object.groupBy([], (u) => u.team);"),
        ],
    ),
    Family(
        "vite-not-installed",
        "vite: not found",
        "The project's dependencies were not installed, so node_modules/.bin had no vite. Run npm ci.",
        [
            Case(
                "",
                {"package.json": '{"name": "site", "scripts": {"dev": "vite"}, "devDependencies": {"vite": "^5"}}'},
                "npm run dev",
            ),
            Case(
                "",
                {
                    "package.json": (
                        '{"name": "admin-ui", "version": "2.1.0", "scripts": {"prebuild": "node -v", "build": '
                        '"vite build --mode staging"}, "devDependencies": {"vite": "^6"}}'
                    ),
                },
                "npm run build",
            ),
            Case(
                "",
                {
                    "web/package.json": (
                        '{"name": "web", "scripts": {"preview": "vite preview"}, "devDependencies": {"vite": "^5"}}'
                    ),
                    "Makefile": "preview:\n\tcd web && npm run preview\n",
                },
                "make preview",
            ),
        ],
        [
            Unseen(
                "yarn-not-installed",
                "yarn: not found",
                Case(
                    "",
                    {"package.json": '{"name": "portal", "scripts": {"dev": "yarn workspace app start"}}'},
                    "npm run dev",
                ),
            ),
            Unseen(
                "npm-script-missing",
                "Missing script",
                Case("", {"package.json": '{"name": "portal", "scripts": {"build": "node build.js"}}'}, "npm run lint"),
                False,
            ),
        ],
    ),
    Family(
        "webpack-md4",
        "digital envelope routines::unsupported",
        "OpenSSL 3 in Node 17 and later dropped md4. Hash with sha256, or set "
        "NODE_OPTIONS=--openssl-legacy-provider for old build tools.",
        [
            "const crypto = require('crypto'); @@ crypto.createHash('md4').update('chunk').digest('hex');",
            "const { createHash } = require('node:crypto');\nconst fingerprint = (text, kind = "
            "'md4') => createHash(kind).update(text); @@ ['a.css'].map((name) => fingerprint(name));",
            "class Cache {\n  constructor() { this.hash = require('crypto').createHash('md4'); }\n} @@ new Cache();",
        ],
        [
            Unseen(
                "cipher-key-length",
                "Invalid key length",
                "const crypto = require('crypto'); @@ crypto.createCipheriv('aes-256-cbc', 'short', Buffer.alloc(16));",
                False,
            )
        ],
    ),
    Family(
        "bigint-json",
        "serialize a BigInt",
        "JSON.stringify cannot write BigInt. Pass a replacer: (k, v) => typeof v === 'bigint' ? v.toString() : v.",
        [
            "console.log(JSON.stringify({ id: 12n }));",
            "const fs = require('fs'); @@ const stats = fs.statSync('.', { bigint: true });\n"
            "fs.writeFileSync('stats.json', JSON.stringify(stats, null, 2));",
            "const send = (rows) => rows.map((row) => JSON.stringify(row)); @@ send([{ count: BigInt(4) }]);",
        ],
        [
            Unseen(
                "undefined-property",
                "Cannot read properties of undefined",
                "const reply = {};\nconsole.log(reply.user.id);",
                False,
            )
        ],
    ),
]
