"""Everyday errors of Python programs. The labels are model-labelled."""

from benchmarks.error_cases.model import Case, Family, Unseen

FAMILIES = [
    Family(
        "dotenv-missing",
        "No module named 'dotenv'",
        "The dotenv module comes from the python-dotenv package: pip install python-dotenv and "
        "add it to the requirements.",
        [
            "from dotenv import load_dotenv @@ load_dotenv()",
            "import dotenv\nsettings = dotenv.dotenv_values('.env.local')",
            Case(
                "import siteconf @@ print(siteconf.DEBUG)",
                {
                    "siteconf.py": (
                        "import os\nfrom dotenv import find_dotenv, load_dotenv\n\nload_dotenv(find_dotenv())\n"
                        "DEBUG = os.getenv('DEBUG')\n"
                    ),
                },
            ),
        ],
        [
            Unseen("psycopg2-missing", "named 'psycopg2'", "import psycopg2 @@ print(psycopg2.__version__)"),
            Unseen(
                "own-module-renamed",
                "named 'envconf'",
                Case("from envconf import load_env @@ load_env()", {"env_conf.py": "def load_env():\n    pass\n"}),
            ),
        ],
    ),
    Family(
        "pandas-missing",
        "No module named 'pandas'",
        "pandas was not installed in the virtualenv. Ran pip install pandas and declared it in pyproject.toml.",
        [
            "import pandas as pd @@ frame = pd.read_csv('sales.csv')",
            "from pandas import DataFrame\nprint(DataFrame({'a': [1]}))",
            "import importlib @@ backend = importlib.import_module('pandas')",
        ],
        [],
    ),
    Family(
        "database-url-unset",
        "KeyError: 'DATABASE_URL'",
        "DATABASE_URL was not exported in this shell. Load the env file first (set -a; . ./.env; "
        "set +a) or export DATABASE_URL.",
        [
            "import os @@ dsn = os.environ['DATABASE_URL']",
            "from os import environ\n\nclass Settings:\n    db = environ['DATABASE_URL'] @@ print(Settings.db)",
            "import os\n\ndef require(name):\n    return os.environ[name].strip() @@ engine = "
            "{'url': require('DATABASE_URL'), 'pool': 5}",
        ],
        [
            Unseen("signing-key-unset", "KeyError: 'SIGNING_KEY'", "import os @@ key = os.environ['SIGNING_KEY']"),
            Unseen(
                "config-key-nested",
                "KeyError: 'database_url'",
                'import json @@ config = json.loads(\'{"prod": {"database_url": "sqlite://"}}\')\ndsn = '
                "config['database_url']",
            ),
        ],
    ),
    Family(
        "json-datetime",
        "type datetime is not JSON",
        "json cannot encode datetime values. Convert them with .isoformat(), or pass default=lambda d: d.isoformat().",
        [
            "import json\nfrom datetime import datetime @@ print(json.dumps({'created': datetime.now()}))",
            "import datetime as dt\nimport json @@ rows = [{'id': 1, 'seen': dt.datetime(2025, 3, "
            "1)}]\nwith open('out.json', 'w') as out:\n    json.dump(rows, out, indent=2)",
            "import json\nfrom dataclasses import asdict, dataclass\nfrom datetime import datetime\n"
            "\n@dataclass\nclass Event:\n    at: datetime @@ payload = "
            "json.dumps(asdict(Event(datetime.today())), sort_keys=True).encode()",
        ],
        [
            Unseen("json-set", "type set is not JSON", "import json @@ print(json.dumps({'tags': {'new', 'sale'}}))"),
            Unseen(
                "json-int64",
                "type int64 is not JSON",
                "import json\nimport numpy as np @@ print(json.dumps({'total': np.arange(4).sum()}))",
            ),
        ],
    ),
    Family(
        "naive-and-aware",
        "offset-naive and offset-aware",
        "One datetime had no time zone. Use datetime.now(timezone.utc) instead of utcnow() or "
        "now(), so that both sides are aware.",
        [
            "from datetime import datetime @@ expires = "
            "datetime.fromisoformat('2026-01-01T00:00:00+00:00')\nif expires < datetime.utcnow():\n  "
            "  print('expired')",
            "import datetime as dt @@ born = dt.datetime.fromtimestamp(1700000000, dt.timezone.utc)\n"
            "age = dt.datetime.now() - born",
            "from datetime import datetime\nfrom dateutil import parser @@ stamps = "
            "[parser.parse('2025-05-02T10:00Z')]\nfresh = [s for s in stamps if s >= datetime.now()]",
        ],
        [
            Unseen(
                "datetime-and-date",
                "can't compare datetime.datetime to datetime.date",
                "from datetime import date, datetime @@ expires = "
                "datetime.fromisoformat('2026-01-01T00:00:00')\nif expires < date.today():\n    "
                "print('expired')",
            )
        ],
    ),
    Family(
        "csv-not-utf8",
        "'utf-8' codec can't decode byte",
        "The file is a Windows-1252 export, not UTF-8. Read it with encoding='cp1252'.",
        [
            "from pathlib import Path @@ Path('clients.csv').write_bytes(b'name\\nRen\\xe9e\\n')\n"
            "text = open('clients.csv', encoding='utf-8').read()",
            "import csv\nfrom pathlib import Path @@ "
            "Path('towns.csv').write_bytes(b'id,town\\n1,Bern\\n2,Z\\xfcrich\\n')\nwith "
            "open('towns.csv', encoding='utf8') as source:\n    rows = list(csv.DictReader(source))",
            "from pathlib import Path @@ menu = Path('menu.txt')\nmenu.write_bytes(b'Opening hours "
            "of the caf\\xe9 upstairs')\nlines = menu.read_text('utf-8').splitlines()",
        ],
        [
            Unseen(
                "gzip-read-as-text",
                "byte 0x8b in position 1",
                "import gzip\nfrom pathlib import Path @@ "
                "Path('events.csv.gz').write_bytes(gzip.compress(b'a,b'))\ntext = open('events.csv.gz', "
                "encoding='utf-8').read()",
            )
        ],
    ),
    Family(
        "redis-down",
        "16379",
        "The local Redis on port 16379 was not running. Start it with docker compose up -d redis.",
        [
            "import redis @@ redis.Redis(host='127.0.0.1', port=16379).ping()",
            "from redis import from_url @@ cache = from_url('redis://127.0.0.1:16379/2')\ncache.get('session:41')",
            "import redis @@ pool = redis.ConnectionPool(host='127.0.0.1', port=16379)\n"
            "redis.StrictRedis(connection_pool=pool).lpush('jobs', 'resize')",
        ],
        [
            Unseen(
                "mail-catcher-down",
                "Connection refused",
                "import smtplib @@ smtplib.SMTP('127.0.0.1', 11025, local_hostname='localhost')",
            )
        ],
        "deep",
    ),
    Family(
        "yaml-loader",
        "required positional argument: 'Loader'",
        "PyYAML 6 requires a Loader for yaml.load. Call yaml.safe_load instead.",
        [
            Case("import yaml @@ config = yaml.load(open('config.yml'))", {"config.yml": "debug: true\n"}),
            "from yaml import load @@ meta = load('title: Hello')",
            "import yaml\n\ndef front_matter(page):\n    return yaml.load(page.split('---')[1]) @@ "
            "front_matter('---\\ndraft: no\\n---\\nbody')",
        ],
        [
            Unseen(
                "own-load-argument",
                "required positional argument: 'path'",
                "class Loader:\n    def load(self, path):\n        return path @@ config = Loader.load('config.yml')",
            )
        ],
    ),
    Family(
        "collections-abc",
        "Mapping",
        "Python 3.10 removed the ABC aliases from collections. Take Mapping, MutableMapping and "
        "the like from collections.abc.",
        [
            "from collections import Mapping @@ print(isinstance({}, Mapping))",
            "import collections @@ if isinstance({}, collections.Mapping):\n    print('nested')",
            Case(
                "from vendor.attrdict import AttrDict @@ AttrDict()",
                {
                    "vendor/attrdict.py": (
                        "from collections import MutableMapping, OrderedDict\n\nclass AttrDict(MutableMapping):\n"
                        "    pass\n"
                    ),
                },
            ),
        ],
        [
            Unseen(
                "batched-too-new",
                "cannot import name 'batched'",
                "from itertools import batched @@ print(list(batched(range(9), 3)))",
            ),
            Unseen(
                "getargspec-removed",
                "no attribute 'getargspec'",
                "import inspect @@ print(inspect.getargspec(len))",
                False,
            ),
        ],
    ),
    Family(
        "circular-import",
        "partially initialized module",
        "Two modules import each other at the top level. Move one of the imports into the function that needs it.",
        [
            Case(
                "import models @@ print(models.User)",
                {
                    "models.py": "from db import session\n\nclass User:\n    pass\n",
                    "db.py": "from models import User\n\nsession = {}\n\ndef user():\n    return User()\n",
                },
            ),
            Case(
                "from shop.cart import Cart @@ Cart()",
                {
                    "shop/__init__.py": "",
                    "shop/cart.py": "from .tax import rate\n\nclass Cart:\n    pass\n",
                    "shop/tax.py": "from .cart import Cart\n\ndef rate():\n    return Cart()\n",
                },
            ),
            Case(
                "import webapp",
                {
                    "webapp.py": "from views import index\n\nregistry = []\n",
                    "views.py": "from webapp import registry\n\ndef index():\n    return registry\n",
                },
            ),
        ],
        [
            Unseen(
                "script-shadows-library",
                "partially initialized module 'redis'",
                Case("pass", {"redis.py": "import redis\n\nclient = redis.Redis\n"}, "python redis.py"),
            ),
            Unseen(
                "imported-name-removed",
                "cannot import name 'Account'",
                Case("from models import Account @@ Account()", {"models.py": "class User:\n    pass\n"}),
            ),
        ],
    ),
    Family(
        "regex-no-match",
        "'NoneType' object has no attribute 'group",
        "The pattern did not match, so re returned None. Check the match before reading its "
        "groups and handle input that does not match.",
        [
            "import re @@ version = re.search(r'v(\\d+)', 'nightly').group(1)",
            "import re\nLINE = re.compile(r'(\\w+)=(\\w+)') @@ for line in ['a=1', '']:\n    key, "
            "value = LINE.match(line).groups()",
            "import re @@ found = re.fullmatch(r'[A-Z]+-(?P<n>\\d+)', 'main')\nticket = int(found.group('n'))",
        ],
        [
            Unseen(
                "sort-returns-none",
                "'NoneType' object has no attribute 'pop'",
                "scores = [3, 1].sort()\nbest = scores.pop()",
            ),
            Unseen(
                "empty-yaml-file",
                "'NoneType' object has no attribute 'get'",
                "import yaml @@ groups = yaml.safe_load('').get('groups')",
            ),
        ],
    ),
    Family(
        "sqlite-one-parameter",
        "Incorrect number of bindings",
        "A bare string was passed as the SQL parameters, so each character counted as one. Pass "
        "a one-element tuple: (value,).",
        [
            "import sqlite3 @@ db = sqlite3.connect(':memory:')\ndb.execute('create table users "
            "(name)')\nname = 'amelia'\ndb.execute('select * from users where name = ?', (name))",
            "import sqlite3 @@ cur = sqlite3.connect('stock.db').cursor()\ncur.execute('create table "
            "skus (code)')\ncur.execute('insert into skus values (?)', 'AB-1200-XL')",
            "from sqlite3 import connect @@ with connect(':memory:') as conn:\n    "
            "conn.execute('create table jobs (id)')\n    conn.execute('delete from jobs where id = "
            "?', str(412))",
        ],
        [
            Unseen(
                "sqlite-column-left-out",
                "uses 3, and there are 2",
                "import sqlite3 @@ db = sqlite3.connect(':memory:')\ndb.execute('create table users (a, "
                "b, c)')\ndb.execute('insert into users values (?, ?, ?)', ('amelia', 31))",
            ),
            Unseen(
                "sqlite-not-migrated",
                "no such table",
                "import sqlite3 @@ sqlite3.connect('app.db').execute('select * from orders')",
                False,
            ),
        ],
    ),
    Family(
        "output-folder-missing",
        "FileNotFoundError",
        "The folder of the output file did not exist. Create it before writing: "
        "Path(path).parent.mkdir(parents=True, exist_ok=True).",
        [
            "with open('output/summary.csv', 'w') as out:\n    out.write('total')",
            "from pathlib import Path @@ Path('dist/site/index.html').write_text('<p>')",
            "import json @@ with open('results/run-7/metrics.json', 'w') as sink:\n    json.dump({'loss': 0.2}, sink)",
        ],
        [
            Unseen(
                "input-file-missing",
                "FileNotFoundError",
                "with open('input/summary.csv') as source:\n    rows = source.readlines()",
            ),
            Unseen("subprocess-string", "FileNotFoundError", "import subprocess @@ subprocess.run('ls -l output/')"),
        ],
    ),
    Family(
        "await-missing",
        "'coroutine' object",
        "An async function was called without await, so the code got the coroutine instead of "
        "its result. Await the call.",
        [
            "import asyncio\n\nasync def fetch_user():\n    return {'id': 1}\n\nasync def main():\n  "
            "  user = fetch_user()\n    return user['id'] @@ asyncio.run(main())",
            "import asyncio\n\nasync def list_rows():\n    return []\n\nasync def export():\n    for "
            "row in list_rows():\n        print(row) @@ asyncio.run(export())",
            "import asyncio\n\nclass Store:\n    async def read(self):\n        return {}\n\nasync "
            "def serve():\n    return Store().read()['theme'] @@ asyncio.run(serve())",
        ],
        [
            Unseen(
                "method-not-called",
                "'method' object is not subscriptable",
                "class Reply:\n    def json(self):\n        return {'id': 1} @@ user = Reply().json\nprint(user['id'])",
            ),
            Unseen(
                "nested-event-loop",
                "running event loop",
                "import asyncio\n\nasync def outer():\n    asyncio.run(asyncio.sleep(0)) @@ asyncio.run(outer())",
                False,
            ),
        ],
    ),
    Family(
        "base-settings-moved",
        "`BaseSettings` has been moved",
        "Pydantic 2 moved BaseSettings out: pip install pydantic-settings and use from "
        "pydantic_settings import BaseSettings.",
        [
            "from pydantic import BaseSettings @@ BaseSettings()",
            "import pydantic @@ class Options(pydantic.BaseSettings):\n    debug: bool = False",
            Case(
                "from conf.env import Env @@ Env()",
                {
                    "conf/env.py": (
                        "from pydantic import BaseSettings, Field\n\nclass Env(BaseSettings):\n    workers: int "
                        "= Field(2)\n"
                    ),
                },
            ),
        ],
        [
            Unseen(
                "pydantic-regex-removed",
                "`regex` is removed",
                "from pydantic import BaseModel, Field @@ class Settings(BaseModel):\n    zone: str = "
                "Field(regex='^eu')",
            ),
            Unseen("mixed-indent", "IndentationError", "total = 0\n  total += 1", False),
        ],
    ),
]
