"""Held-out errors from Python."""

from benchmarks.error_cases.model import Case, Family, Unseen

FAMILIES = [
    Family(
        "dotenv-missing",
        "No module named 'dotenv'",
        "The import is dotenv but the distribution is python-dotenv: pip install python-dotenv and add "
        "it to the requirements.",
        [
            "from dotenv import load_dotenv @@ load_dotenv()",
            "import os @@ import dotenv\nos.environ.update(dotenv.dotenv_values('.env.local'))",
            Case(
                "from conf.base import DEBUG @@ print(DEBUG)",
                {
                    "conf/base.py": "from dotenv import find_dotenv, "
                    "load_dotenv\n\nload_dotenv(find_dotenv())\nDEBUG = False\n"
                },
            ),
        ],
        [
            Unseen(
                "psycopg2-missing",
                "No module named 'psycopg2'",
                "from psycopg2 import connect @@ connect('dbname=app')",
            ),
            Unseen(
                "local-package-not-on-path",
                "No module named 'envconf'",
                Case(
                    "from envconf import load_env @@ load_env()",
                    {"src/envconf/__init__.py": "def load_env():\n    pass\n"},
                ),
            ),
        ],
    ),
    Family(
        "database-url-unset",
        "KeyError: 'DATABASE_URL'",
        "DATABASE_URL was not exported. Copy .env.example to .env and load it (set -a; . ./.env), or "
        "export DATABASE_URL before running.",
        [
            "import os @@ url = os.environ['DATABASE_URL']\nprint(url)",
            "from os import environ\n\nDSN = environ['DATABASE_URL'].replace('postgres://', "
            "'postgresql://') @@ print(DSN)",
            "import os\n\nclass Settings:\n    def __init__(self):\n        self.db = "
            "self.need('DATABASE_URL')\n\n    def need(self, name):\n        return os.environ[name] @@ "
            "Settings()",
        ],
        [
            Unseen(
                "config-key-nested",
                "KeyError: 'database_url'",
                'import json @@ config = json.loads(\'{"db": {"database_url": "x"}}\')\nurl = config[\'database_url\']',
            ),
            Unseen(
                "csv-header-has-bom",
                "KeyError: 'id'",
                Case(
                    "import csv @@ for row in csv.DictReader(open('rows.csv', encoding='utf-8')):\n    "
                    "print(row['id'])",
                    {"rows.csv": "\ufeffid,name\n1,a\n"},
                ),
            ),
        ],
    ),
    Family(
        "datetime-in-json",
        "Object of type datetime is not JSON",
        "json cannot encode datetime values. Convert them with .isoformat() first, or pass "
        "default=lambda d: d.isoformat().",
        [
            "import json\nfrom datetime import datetime @@ print(json.dumps({'id': 4, 'created': datetime.now()}))",
            "import datetime as dt\nimport json @@ events = [{'kind': 'login', 'meta': {'at': "
            "dt.datetime(2025, 1, 2)}}]\nwith open('events.json', 'w') as out:\n    json.dump(events, out, "
            "indent=2)",
            "import dataclasses, datetime, json\n\n@dataclasses.dataclass\nclass Receipt:\n    paid: "
            "datetime.datetime @@ payload = "
            "json.dumps(dataclasses.asdict(Receipt(datetime.datetime.now()))).encode()",
        ],
        [
            Unseen(
                "numpy-integer-in-json",
                "Object of type int64",
                "import json\nimport numpy as np @@ print(json.dumps({'id': 4, 'count': np.arange(4).sum()}))",
            ),
            Unseen(
                "set-in-json", "Object of type set", "import json @@ print(json.dumps({'id': 4, 'tags': {'a', 'b'}}))"
            ),
        ],
    ),
    Family(
        "naive-and-aware",
        "offset-naive and offset-aware",
        "One datetime had a timezone and the other did not. Use datetime.now(timezone.utc) rather than "
        "now() or utcnow(), so both are aware.",
        [
            "from datetime import datetime @@ expires = "
            "datetime.fromisoformat('2030-01-01T00:00:00+00:00')\nif expires < datetime.utcnow():\n    "
            "print('expired')",
            "import datetime\nfrom email.utils import parsedate_to_datetime @@ age = "
            "datetime.datetime.now() - parsedate_to_datetime('Tue, 04 Mar 2025 10:00:00 GMT')",
            "from datetime import datetime, timezone @@ stamps = [datetime.fromtimestamp(17e8, "
            "timezone.utc)]\nlatest = max(stamps + [datetime.now()])",
        ],
        [
            Unseen(
                "date-against-datetime",
                "can't compare datetime.datetime to datetime.date",
                "from datetime import date, datetime @@ expires = "
                "datetime.fromisoformat('2030-01-01T00:00:00')\nif expires < date.today():\n    "
                "print('expired')",
            )
        ],
    ),
    Family(
        "collections-abc",
        "Mapping",
        "Python 3.10 removed the ABC aliases from collections. Take Mapping, MutableMapping and the "
        "rest from collections.abc.",
        [
            "from collections import Mapping @@ print(isinstance({}, Mapping))",
            Case(
                "from vendor.merge import deep @@ deep({})",
                {
                    "vendor/merge.py": "from collections import OrderedDict, Mapping\n\ndef deep(value):\n    return "
                    "isinstance(value, Mapping)\n"
                },
            ),
            "import collections @@ class Headers(collections.MutableMapping):\n    pass",
        ],
        [
            Unseen(
                "override-needs-312",
                "cannot import name 'override'",
                "from typing import override @@ print(override)",
            ),
        ],
    ),
    Family(
        "yaml-load-without-loader",
        "required positional argument: 'Loader'",
        "PyYAML 6 requires a Loader for yaml.load. Call yaml.safe_load instead.",
        [
            Case("import yaml @@ config = yaml.load(open('config.yml'))", {"config.yml": "a: 1\n"}),
            "from yaml import load\n\ndef front_matter(text):\n    return load(text.split('---')[1]) @@ "
            "front_matter('---\\ntitle: x\\n---')",
            "import yaml\n\nDEFAULTS = yaml.load('retries: 3') @@ print(DEFAULTS)",
        ],
        [
            Unseen(
                "json-load-without-file", "required positional argument: 'fp'", "import json @@ config = json.load()"
            ),
            Unseen(
                "yaml-tab",
                "cannot start any token",
                Case("import yaml @@ config = yaml.safe_load(open('config.yml'))", {"config.yml": "a:\n\tb: 1\n"}),
                False,
            ),
        ],
    ),
    Family(
        "latin1-read-as-utf8",
        "can't decode byte 0x(e9|fc)",
        "The input is Windows-1252/Latin-1 text, not UTF-8. Decode it with encoding='cp1252'.",
        [
            "from pathlib import Path @@ Path('customers.csv').write_bytes(b'name\\nRen\\xe9e Roy\\n')\n"
            "text = open('customers.csv', encoding='utf-8').read()",
            "import csv\nfrom pathlib import Path @@ "
            "Path('export.txt').write_bytes(b'city;zip\\nBonn;53111\\nM\\xfcnchen;80331\\n')\nrows = "
            "list(csv.reader(Path('export.txt').read_text('utf-8').splitlines()))",
            "def fetch_menu():\n    return b'soup of the day, then caf\\xe9 au lait' @@ print(fetch_menu().decode())",
        ],
        [
            Unseen(
                "gzip-read-as-text",
                "byte 0x8b",
                "import gzip\nfrom pathlib import Path @@ "
                "Path('orders.csv').write_bytes(gzip.compress(b'name\\n'))\ntext = open('orders.csv', "
                "encoding='utf-8').read()",
            ),
            Unseen(
                "utf16-read-as-utf8",
                "byte 0xff",
                "from pathlib import Path @@ Path('users.csv').write_text('name', 'utf-16')\ntext = "
                "open('users.csv', encoding='utf-8').read()",
            ),
        ],
    ),
    Family(
        "redis-down",
        "16379",
        "The dev Redis on port 16379 was not running. Start it: docker compose up -d redis.",
        [
            "import redis @@ redis.Redis(host='127.0.0.1', port=16379).ping()",
            "import redis @@ cache = redis.from_url('redis://127.0.0.1:16379/2')\ncache.get('session:1')",
            "from redis import Redis @@ queue = Redis('127.0.0.1', 16379)\nqueue.lpush('jobs', 'resize')",
        ],
        [
            Unseen(
                "redis-pointed-at-wrong-port",
                "19000",
                "import redis @@ redis.Redis(host='127.0.0.1', port=19000).ping()",
            ),
            Unseen(
                "mail-server-down",
                "Connection refused",
                "import smtplib @@ smtplib.SMTP('127.0.0.1', 11025, local_hostname='localhost')",
            ),
        ],
        "deep",
    ),
    Family(
        "sqlite-not-migrated",
        "no such table",
        "The SQLite file was new and had no schema. Run the migrations against it before querying.",
        [
            "import sqlite3 @@ sqlite3.connect('app.db').execute('SELECT * FROM users')",
            "import sqlite3 @@ with sqlite3.connect('dev.sqlite3') as db:\n    db.execute('INSERT INTO "
            "audit_log VALUES (?)', ('start',))",
            "import sqlite3\n\ndef count(cursor):\n    return cursor.execute('select count(*) from "
            "orders').fetchone() @@ count(sqlite3.connect('store.db').cursor())",
        ],
        [
            Unseen(
                "sqlite-function-absent",
                "no such function",
                "import sqlite3 @@ sqlite3.connect('app.db').execute('SELECT NOW()')",
            ),
            Unseen(
                "sqlite-unique",
                "UNIQUE constraint",
                "import sqlite3 @@ db = sqlite3.connect(':memory:')\ndb.execute('create table users(email "
                "unique)')\ndb.executemany('insert into users values (?)', [('a',), ('a',)])",
                False,
            ),
        ],
    ),
    Family(
        "nested-asyncio-run",
        "cannot be called from a running event loop",
        "asyncio.run was called while a loop was already running. Make the caller async and await the "
        "coroutine; keep asyncio.run at the entry point only.",
        [
            "import asyncio\n\nasync def fetch():\n    return 1\n\nasync def main():\n    return "
            "asyncio.run(fetch()) @@ asyncio.run(main())",
            "import asyncio\n\nclass Client:\n    async def _send(self):\n        pass\n\n    def "
            "send(self):\n        asyncio.run(self._send())\n\nasync def handler():\n    Client().send() "
            "@@ asyncio.new_event_loop().run_until_complete(handler())",
            "from asyncio import gather, run, sleep\n\nasync def poll(delay):\n    run(sleep(delay))\n\n"
            "async def serve():\n    await gather(poll(0)) @@ run(serve())",
        ],
        [
            Unseen(
                "task-without-loop",
                "no running event loop",
                "import asyncio\n\nasync def fetch():\n    return 1 @@ asyncio.create_task(fetch())",
            )
        ],
    ),
    Family(
        "regex-did-not-match",
        "'NoneType' object has no attribute 'group",
        "The regex did not match, so it returned None. Check the match before reading its groups and "
        "handle input that does not match.",
        [
            "import re @@ version = re.search(r'v(\\d+)', 'nightly').group(1)",
            "import re\n\nLINE = re.compile(r'(\\w+)=(\\w+)') @@ for line in ['a=1', '# note']:\n    found "
            "= LINE.match(line)\n    print(found.group(2))",
            "import re @@ year, month = re.fullmatch(r'(\\d{4})-(\\d\\d)', 'latest').groups()",
        ],
        [
            Unseen(
                "sort-returns-none",
                "'NoneType' object has no attribute 'pop'",
                "versions = [3, 1].sort()\nversion = versions.pop(1)",
            ),
            Unseen(
                "element-not-in-page",
                "'NoneType' object has no attribute 'text'",
                "import xml.etree.ElementTree as ET @@ version = ET.fromstring('<a "
                "xmlns=\"urn:x\"><v>1</v></a>').find('v').text",
            ),
        ],
    ),
    Family(
        "numpy-float-alias",
        "has no attribute 'float'",
        "NumPy 1.24 removed the np.float alias. Use the builtin float or np.float64.",
        [
            "import numpy as np @@ weights = np.zeros(3, dtype=np.float)",
            "import numpy @@ scaled = numpy.arange(5).astype(numpy.float) / 4",
            "import numpy as np\n\nEPS = np.finfo(np.float).eps @@ print(EPS)",
        ],
        [
            Unseen("numpy-nan-alias", "np.NaN", "import numpy as np @@ weights = np.full(3, np.NaN)"),
            Unseen(
                "numpy-shapes", "could not be broadcast", "import numpy as np @@ np.ones((3, 2)) + np.ones(3)", False
            ),
        ],
    ),
    Family(
        "dict-changed-in-loop",
        "dictionary changed size",
        "Keys were deleted from the dict while looping over it. Loop over a snapshot, list(d) or list(d.items()).",
        [
            "sessions = {'a': 0, 'b': 1}\nfor key in sessions:\n    if not sessions[key]:\n        del sessions[key]",
            "def prune(params):\n    for name, value in params.items():\n        if value is None:\n       "
            "     params.pop(name) @@ prune({'q': None, 'page': 2})",
            "cache = dict.fromkeys('xyz', 1)\nevicted = [cache.pop(k) for k in cache.keys()]",
        ],
        [
            Unseen(
                "recursive-property",
                "RecursionError",
                "class Cart:\n    @property\n    def total(self):\n        return self.total @@ Cart().total",
                False,
            )
        ],
    ),
    Family(
        "subprocess-string-command",
        "No such file or directory: '(git|ls|tar) ",
        "The whole command was passed to subprocess as one string and taken for the program name. Pass "
        "a list of arguments (shlex.split).",
        [
            "import subprocess @@ subprocess.run('git rev-parse HEAD', check=True)",
            "from subprocess import check_output @@ listing = check_output('ls -la build', text=True)",
            "import subprocess @@ command = 'tar czf out.tgz data'\nsubprocess.Popen(command).wait()",
        ],
        [
            Unseen(
                "subprocess-program-absent",
                "No such file or directory: 'helm'",
                "import subprocess @@ subprocess.run(['helm', 'version'], check=True)",
            )
        ],
    ),
]
