"""More Python cases."""

from benchmarks.error_cases.model import Case, Family, Unseen, around

FAMILIES = [
    Family(
        "missing-sqlalchemy",
        "No module named 'sqlalchemy'",
        "Install SQLAlchemy and add it to the requirements.",
        [
            "from sqlalchemy import create_engine @@ return create_engine('sqlite://')",
            "import sqlalchemy as sa\nreturn sa.text('select 1')",
            Case(
                "import store.base @@ return store",
                {"store/base.py": "import os\nfrom sqlalchemy.orm import Session\n"},
            ),
        ],
        [Unseen("missing-boto3", "named 'boto3'", "import boto3 @@ return boto3.client")],
    ),
    Family(
        "relative-import-in-script",
        "no known parent package",
        "A module of a package is run as a script. Run it from the project root with `python -m package.module`.",
        [
            Case(
                "", {"app/main.py": "from .config import DEBUG\n", "app/config.py": "DEBUG = 1\n"}, "python app/main.py"
            ),
            Case(
                "",
                {"etl/jobs/load.py": "import sys\n\nfrom ..db import connect\n", "etl/db.py": "connect = 1\n"},
                "cd etl/jobs && python load.py --all",
            ),
            Case(
                "",
                {
                    "bot/cli.py": "import os\nfrom . import commands\n",
                    "bot/commands.py": "",
                    "Makefile": "run:\n\tpython bot/cli.py\n",
                },
                "make run",
            ),
        ],
        [
            Unseen(
                "relative-import-too-high",
                "beyond top-level",
                Case("import api.views @@ return api", {"api/views.py": "from ..shared import db\n"}),
            )
        ],
    ),
    Family(
        "str-plus-int",
        r'concatenate str \(not "int"\)',
        "An int is joined to a string with +. Use an f-string, or str() on the number.",
        [
            "count = 3\nprint('rows: ' + count)",
            "def page_url(page):\n    return '/items?page=' + page @@ return [page_url(n) for n in range(2)]",
            "import os @@ name = 'worker-'\nname += os.getpid()",
        ],
        [
            Unseen("str-plus-none", 'not "NoneType"', "import os @@ print('Bearer ' + os.getenv('SHOP_TOKEN'))"),
            Unseen("list-plus-str", "concatenate list", "args = ['build']\nprint(args + '--quiet')"),
        ],
    ),
    Family(
        "coroutine-not-awaited",
        "'coroutine' object is not subscriptable",
        "An async function is called without await. Await it before using its result.",
        [
            "import asyncio\n\nasync def get_user():\n    return {'id': 1}\n\nasync def main():\n"
            "    return get_user()['id'] @@ asyncio.run(main())",
            "import asyncio\n\nclass Repo:\n    async def rows(self):\n        return [1]\n\n"
            "    async def first(self):\n        found = self.rows()\n        return found[0] @@ "
            "asyncio.run(Repo().first())",
            "import anyio\n\nasync def show():\n    text = anyio.Path('notes.txt').read_text()\n"
            "    print(text[:80]) @@ anyio.run(show)",
        ],
        [
            Unseen(
                "method-not-called",
                "'method' object is not subscriptable",
                "class Reply:\n    def json(self):\n        return {'id': 1} @@ return Reply().json['id']",
            )
        ],
    ),
    Family(
        "table-users",
        "no such table: users",
        "The database has no users table yet. Apply the migrations before querying it.",
        [
            "import sqlite3 @@ sqlite3.connect('app.db').execute('select * from users')",
            "from sqlite3 import connect @@ with connect('dev.sqlite3') as db:\n"
            "    db.executemany('insert into users values (?)', [('ana',)])",
            "import sqlite3\n\ndef scalar(sql):\n"
            "    return sqlite3.connect('site.db').cursor().execute(sql).fetchone() @@ "
            "return scalar('select count(*) from users')",
        ],
        [
            Unseen(
                "sqlite-unique",
                "UNIQUE constraint failed: users",
                "import sqlite3 @@ db = sqlite3.connect('app.db')\ndb.execute('create table users (email unique)')\n"
                "db.execute('insert into users values (1), (1)')",
            ),
            Unseen(
                "sqlite-unquoted-value",
                "no such column: ana",
                "import sqlite3 @@ db = sqlite3.connect('app.db')\ndb.execute('create table users (name)')\n"
                "db.execute('select * from users where name = ana')",
            ),
        ],
    ),
    Family(
        "bytes-to-text-file",
        "must be str, not bytes",
        "Bytes are written to a file that is open in text mode. Open it with 'wb'.",
        [
            "import pickle @@ with open('model.pkl', 'w') as sink:\n    pickle.dump({}, sink)",
            "import zlib @@ packed = zlib.compress(b'rows')\nopen('rows.z', 'w').write(packed)",
            "import io, shutil @@ with open('logo.png', 'w') as image:\n"
            "    shutil.copyfileobj(io.BytesIO(b'PNG'), image)",
        ],
        [
            Unseen(
                "dict-to-text-file",
                "must be str, not dict",
                "with open('state.json', 'w') as sink:\n    sink.write({'page': 2})",
            )
        ],
    ),
    Family(
        "dataclass-mutable-default",
        "mutable default",
        "A dataclass field has a mutable default. Use field(default_factory=...).",
        [
            "from dataclasses import dataclass\n\n@dataclass\nclass Order:\n    lines: list = [] @@ return Order()",
            "import dataclasses\n\n@dataclasses.dataclass(frozen=True)\nclass Request:\n    url: str\n"
            "    headers: dict = {} @@ return Request('/')",
            "from dataclasses import dataclass @@ @dataclass\nclass Post:\n    title: str = ''\n"
            "    tags: list[str] = ['new']",
        ],
        [
            Unseen(
                "dataclass-field-order",
                "follows default",
                "from dataclasses import dataclass\n\n@dataclass\nclass Order:\n    paid: bool = False\n"
                "    lines: list @@ return Order",
            )
        ],
    ),
    Family(
        "import-optional",
        "name 'Optional' is not defined",
        "Add `from typing import Optional`.",
        [
            "def find(key) -> Optional[int]:\n    pass @@ return find(1)",
            "from typing import Any\n\nclass Profile:\n    extra: Any\n    phone: Optional[str] = None @@ "
            "return Profile()",
            "def retry(job, limit: Optional[float] = None):\n    pass\nreturn retry",
        ],
        [
            Unseen("import-path", "name 'Path' is not defined", "def find(key) -> Path:\n    pass @@ return find(1)"),
            Unseen("json-literal", "name 'null' is not defined", "return {'parent': null}"),
        ],
    ),
    Family(
        "command-as-one-string",
        "No such file or directory: '\\w+ ",
        "subprocess takes the whole string for the program's name. Pass a list of arguments, such as "
        "shlex.split(command).",
        [
            "import subprocess @@ subprocess.run('git status --short', check=True)",
            "from subprocess import check_output @@ return check_output('ls -la dist', text=True)",
            "import subprocess\n\ndef launch(line):\n    return subprocess.Popen(line).wait() @@ "
            "launch('npm run build')",
        ],
        [
            Unseen(
                "missing-ffmpeg",
                "directory: 'ffmpeg'",
                "import subprocess @@ subprocess.run(['ffmpeg', '-version'], check=True)",
            )
        ],
    ),
    Family(
        "httpx-proxies",
        "keyword argument 'proxies'",
        "httpx 0.28 removed `proxies`. Pass proxy= or mounts=, or pin httpx below 0.28.",
        [
            "import httpx @@ return httpx.Client(proxies=None)",
            "from httpx import AsyncClient @@ return AsyncClient(timeout=5, proxies={})",
            Case(
                "import chat_sdk @@ return chat_sdk.Chat()",
                {
                    "chat_sdk.py": "import httpx\n\nclass Chat:\n    def __init__(self):\n"
                    "        self.http = httpx.Client(http2=False, proxies={})\n"
                },
            ),
        ],
        [
            Unseen("httpx-app", "keyword argument 'app'", "import httpx @@ return httpx.Client(app=object())"),
            Unseen(
                "pydantic-required",
                "Field required",
                "from pydantic import BaseModel\n\nclass User(BaseModel):\n    email: str @@ return User()",
                alike=False,
            ),
        ],
    ),
    around(
        "json-datetime",
        Unseen("json-uuid", "type UUID is not", "import json, uuid @@ return json.dumps({'id': uuid.uuid4()})"),
    ),
    around(
        "env-database-url",
        Unseen("env-redis-url", "KeyError: 'REDIS_URL'", "import os @@ url = os.environ['REDIS_URL']"),
    ),
    around(
        "dict-resized",
        Unseen("unpack-too-many", "too many values", "for key, value in {'name': 1}:\n    print(key)", alike=False),
    ),
]
