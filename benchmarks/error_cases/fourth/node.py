"""More Node cases."""

from benchmarks.error_cases.model import Case, Family, Files, Unseen, around
from benchmarks.error_cases.node import esm


def installed(name: str, code: str, manifest: str = "{}") -> Files:
    return {f"node_modules/{name}/index.js": code, f"node_modules/{name}/package.json": manifest}


def small_heap(entry: str, code: str, megabytes: int, npm: bool = False) -> Case:
    """A program that needs more heap than it is given."""
    line = f"node --max-old-space-size={megabytes} {entry}"
    package = f'{{"name": "site", "version": "2.1.0", "scripts": {{"build": "{line}"}}}}'
    return Case("", {entry: code, "package.json": package}, f"ulimit -c 0; {'npm run build' if npm else line}")


# Node cannot find the names of exports that are made this way.
OPAQUE = "const api = {};\nfor (const name of ['NAME']) api[name] = () => {};\nmodule.exports = api;\n"

FAMILIES = [
    Family(
        "missing-pg",
        "Cannot find (module|package) 'pg'",
        "pg is not installed. Run `npm install pg`.",
        [
            "const { Pool } = require('pg'); @@ return Pool;",
            "const types = require('pg').types;\ntypes.setTypeParser(20, Number);",
            esm("db/client.js", "import pg from 'pg';", {}, "npm start"),
        ],
        [
            Unseen(
                "missing-pg-hstore", "module 'pg-hstore'", "const hstore = require('pg-hstore'); @@ return hstore();"
            ),
            Unseen(
                "missing-ws", "module 'ws'", "const { WebSocketServer } = require('ws'); @@ return WebSocketServer;"
            ),
        ],
    ),
    Family(
        "directory-import",
        "ERR_UNSUPPORTED_DIR_IMPORT",
        "ES modules cannot import a folder. Name its index.js in the specifier.",
        [
            esm("src/app.js", "import './routes';", {"src/routes/index.js": ""}),
            esm(
                "build/worker.js",
                "import * as models from '../shared/models';",
                {"shared/models/index.js": ""},
                "npm start",
            ),
            esm("bin/run.js", "await import('./plugins/');", {"bin/plugins/index.js": ""}),
        ],
        [
            Unseen(
                "subpath-not-exported",
                "PATH_NOT_EXPORTED",
                esm(
                    "src/app.js", "import v4 from 'uuid/v4';", installed("uuid", "", '{"exports": {".": "./index.js"}}')
                ),
            )
        ],
    ),
    Family(
        "named-import-from-commonjs",
        "Named export .* not found",
        "The package is CommonJS, and Node cannot see its named exports. Import its default and destructure that.",
        [
            esm(
                "src/search.js",
                "import { debounce } from 'lodash';",
                installed("lodash", OPAQUE.replace("NAME", "debounce")),
            ),
            esm(
                "auth/token.js",
                "// Tokens\nimport { compare } from 'bcryptjs';",
                installed("bcryptjs", OPAQUE.replace("NAME", "compare")),
                "npm start",
            ),
            esm(
                "tools/table.js",
                "import fs from 'node:fs';\nimport { parse as read } from 'papaparse';",
                installed("papaparse", OPAQUE.replace("NAME", "parse")),
            ),
        ],
        [
            Unseen(
                "builtin-lacks-export",
                "does not provide an export named 'exists'",
                esm("src/search.js", "import { exists } from 'node:fs/promises';", {}),
            )
        ],
    ),
    Family(
        "module-exports-in-esm",
        "module is not defined in ES module scope",
        "The file is an ES module but assigns module.exports. Replace that with `export default` or named exports.",
        [
            esm("postcss.config.js", "module.exports = { plugins: [] };", {}),
            esm(
                "src/main.js",
                "import './lib/format.js';",
                {"src/lib/format.js": "const pad = (n) => `0${n}`;\n\nmodule.exports = { pad };\n"},
                "npm start",
            ),
            esm(
                "tasks/run.js",
                "await import('./clean.js');",
                {"tasks/clean.js": "// Removes old builds\nmodule.exports.clean = async () => {};\n"},
            ),
        ],
        [
            Unseen(
                "test-without-runner", "describe is not defined", esm("test/cart.js", "describe('cart', () => {});", {})
            )
        ],
    ),
    Family(
        "object-not-iterable",
        "is not iterable",
        "A plain object is looped over with for...of. Loop over its Object.entries() or Object.values().",
        [
            "const headers = { host: 'a' };\nfor (const [name, value] of headers) console.log(name, value);",
            "const usersById = { 1: { name: 'ana' } }; @@ for (const user of usersById) console.log(user.name);",
            "function install(dependencies) {\n"
            "  for (const [name, range] of dependencies) console.log(name, range);\n} @@ install({ ms: '^2' });",
        ],
        [
            Unseen(
                "promise-all-without-array",
                "is not iterable",
                "const load = async (id) => id; @@ await Promise.all(load(1), load(2));",
            )
        ],
    ),
    Family(
        "heap-limit",
        "JavaScript heap out of memory",
        "The job needs more heap than Node is given. Raise --max-old-space-size.",
        [
            small_heap(
                "bundle.js", "const modules = Array.from({ length: 1e6 }, (_, id) => ({ id, name: `m${id}` }));", 24
            ),
            small_heap(
                "scripts/pages.js",
                "console.log('rendering pages');\nconst pages = [];\n"
                "for (let n = 0; n < 4e5; n++) pages.push({ path: `/p/${n}`, links: [n, n + 1] });",
                32,
                npm=True,
            ),
            small_heap(
                "etl/dedupe.js", "const seen = new Map();\nfor (let n = 0; n < 1e6; n++) seen.set(`row-${n}`, [n]);", 20
            ),
        ],
        [
            Unseen(
                "negative-array-length",
                "Invalid array length",
                "const stars = 7;\nreturn new Array(5 - stars).fill('-');",
                alike=False,
            )
        ],
    ),
    Family(
        "regexp-from-text",
        "Invalid regular expression",
        "Plain text is passed to new RegExp. Escape its special characters first, or search with includes().",
        [
            "const query = 'c++';\nreturn new RegExp(query, 'i').test('C++ basics');",
            "const highlight = (text, term) => text.replace(new RegExp(term, 'g'), '<b>$&</b>'); @@ "
            "highlight('a', 'price (net');",
            "const prefixes = ['+49', '+33'];\nreturn prefixes.map((prefix) => new RegExp(prefix));",
        ],
        [Unseen("replace-all-not-global", "non-global RegExp", "return 'a b c'.replaceAll(/\\s/, '-');")],
    ),
    Family(
        "child-output-too-long",
        "ENOBUFS|MAXBUFFER",
        "The child process prints more than maxBuffer allows. Raise maxBuffer, or stream its output with spawn.",
        [
            "const { execSync } = require('child_process'); @@ execSync('seq 400000');",
            "const { execFileSync } = require('node:child_process');\n"
            "const dump = (file) => execFileSync('head', ['-c', '2000000', file]); @@ return dump('/dev/zero').length;",
            "const { spawnSync } = require('child_process'); @@ const result = spawnSync('seq', ['900000']);\n"
            "if (result.error) throw result.error;",
        ],
        [
            Unseen(
                "child-timed-out",
                "ETIMEDOUT",
                "const { execSync } = require('child_process'); @@ execSync('exec sleep 2', { timeout: 50 });",
            ),
            Unseen(
                "missing-pandoc",
                "spawnSync pandoc ENOENT",
                "const { spawnSync } = require('child_process'); @@ "
                "const result = spawnSync('pandoc', ['--version']);\nif (result.error) throw result.error;",
            ),
        ],
    ),
    around(
        "const-assigned",
        Unseen("clone-function", "could not be cloned", "return structuredClone({ onDone() {} });", alike=False),
        Unseen(
            "getter-only",
            "only a getter",
            "class Cart {\n  get total() { return 0; }\n  reset() { this.total = 0; }\n} @@ new Cart().reset();",
            alike=False,
        ),
    ),
    around(
        "object-groupby", Unseen("push-on-string", "push is not a function", "const names = 'ana';\nnames.push('bo');")
    ),
]
