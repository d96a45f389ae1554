"""Held-out Python cases."""

from benchmarks.error_cases.model import Case, Family, Unseen, around

CLOSED_PORTS = (18200, 19000)

FAMILIES = [
    Family(
        "missing-pandas",
        "No module named 'pandas'",
        "Install pandas and add it to the requirements.",
        [
            "import pandas as pd @@ return pd.DataFrame()",
            "from pandas import read_csv @@ return read_csv('sales.csv')",
            Case(
                "from frames.io import load @@ return load()",
                {"frames/io.py": "import json\nimport pandas.api.types\n"},
            ),
        ],
        [Unseen("missing-polars", "named 'polars'", "import polars as pl @@ return pl.DataFrame()")],
    ),
    Family(
        "circular-import",
        "cannot import name .* partially initialized",
        "Two modules import each other. Move one import into the function that uses it, or the shared names to a "
        "third module.",
        [
            Case(
                "from models import User @@ return User",
                {
                    "models.py": "from views import render\nUser = 1\n",
                    "views.py": "from models import User\nrender = 1\n",
                },
            ),
            Case(
                "import shop.orders @@ return shop",
                {
                    "shop/orders.py": "from .payments import charge\nOrder = 1\n",
                    "shop/payments.py": "import os\nfrom .orders import Order\ncharge = 1\n",
                },
            ),
            Case(
                "from web import db\nreturn db",
                {
                    "web/__init__.py": "from web.auth import login\ndb = 1\n",
                    "web/auth.py": "from web import db\nlogin = 1\n",
                },
            ),
        ],
        [
            Unseen(
                "shadowed-package",
                "partially initialized module 'requests'",
                Case(
                    "import requests @@ return requests",
                    {"requests.py": "import requests\n\nsession = requests.Session()\n"},
                ),
            )
        ],
    ),
    Family(
        "yaml-loader",
        "argument: 'Loader'",
        "PyYAML 6 requires a Loader. Call yaml.safe_load instead of yaml.load.",
        [
            "import yaml @@ return yaml.load('debug: true')",
            "import io\nfrom yaml import load @@ with io.StringIO('- a') as stream:\n    steps = load(stream)",
            "import yaml\n\ndef read_all(texts):\n    return [yaml.load(text) for text in texts] @@ read_all(['a: 1'])",
        ],
        [Unseen("json-dump-no-file", "argument: 'fp'", "import json @@ return json.dump({'debug': True})")],
    ),
    Family(
        "sqlite-locked",
        "database is locked",
        "Another connection holds an open write transaction. Commit or close it first, and set a busy timeout.",
        [
            "import sqlite3 @@ first = sqlite3.connect('app.db')\nfirst.execute('begin immediate')\n"
            "sqlite3.connect('app.db', timeout=0).execute('create table jobs (id)')",
            "from sqlite3 import connect @@ writer, other = connect('q.db'), connect('q.db', timeout=0.1)\n"
            "writer.executescript('create table t (n); begin; insert into t values (1)')\nwith other:\n"
            "    other.executemany('insert into t values (?)', [(2,)])",
            "import sqlite3\n\ndef migrate(path):\n"
            "    sqlite3.connect(path, 0).cursor().executescript('pragma user_version = 2') @@ "
            "held = sqlite3.connect('state.db')\nheld.execute('begin exclusive')\nmigrate('state.db')",
        ],
        [Unseen("sqlite-no-folder", "unable to open database", "import sqlite3 @@ sqlite3.connect('var/data/app.db')")],
    ),
    Family(
        "nested-asyncio-run",
        "cannot be called from a running event loop",
        "asyncio.run is called inside a coroutine. Await the inner coroutine instead.",
        [
            "import asyncio\n\nasync def main():\n    asyncio.run(asyncio.sleep(0)) @@ asyncio.run(main())",
            "import asyncio\n\nasync def fetch():\n    return 1\n\ndef fetch_sync():\n"
            "    return asyncio.run(fetch())\n\nasync def view():\n    return fetch_sync() @@ "
            "asyncio.new_event_loop().run_until_complete(view())",
            "import anyio\nfrom asyncio import Event, run\n\nasync def consume():\n    ready = run(Event().wait()) @@ "
            "anyio.run(consume)",
        ],
        [
            Unseen(
                "run-uncalled-coroutine",
                "a coroutine was expected",
                "import asyncio\n\nasync def main():\n    pass @@ asyncio.run(main)",
            )
        ],
        dialect="deep",
    ),
    Family(
        "refused-18200",
        "port=18200",
        "The development Vault on port 18200 is down. Start it with `docker compose up -d vault`.",
        [
            "import requests @@ requests.get('http://127.0.0.1:18200/v1/sys/health')",
            "import urllib3 @@ urllib3.PoolManager(retries=0).request('GET', 'http://127.0.0.1:18200/v1/kv/app')",
            "from urllib3 import HTTPConnectionPool @@ "
            "HTTPConnectionPool('127.0.0.1', 18200).urlopen('PUT', '/v1/sys/unseal', retries=1)",
        ],
        [
            Unseen(
                "refused-19000",
                "port=19000",
                "import requests @@ requests.get('http://127.0.0.1:19000/minio/health/live')",
            )
        ],
        dialect="deep",
    ),
    Family(
        "pydantic-settings",
        "BaseSettings. has been moved",
        "Install pydantic-settings and import BaseSettings from pydantic_settings.",
        [
            "from pydantic import BaseSettings @@ return BaseSettings",
            "import pydantic\n\nclass Config(pydantic.BaseSettings):\n    debug: bool = False @@ return Config()",
            "from pydantic import BaseModel, BaseSettings, Field\nreturn BaseModel, BaseSettings, Field",
        ],
        [Unseen("pydantic-regex", "`regex` is removed", "from pydantic import Field @@ return Field(regex='^a')")],
    ),
    Family(
        "numpy-float",
        "no attribute 'float'",
        "NumPy removed the np.float alias. Use float or np.float64.",
        [
            "import numpy as np @@ return np.zeros(3, dtype=np.float)",
            "import numpy\nEPSILON = numpy.finfo(numpy.float).eps @@ return EPSILON",
            "import numpy as np @@ scores = [np.float(cell) for cell in '1 2'.split()]",
        ],
        [
            Unseen("numpy-misspelt", "no attribute 'arrange'", "import numpy as np @@ return np.arrange(3)"),
            Unseen(
                "numpy-shapes",
                "could not be broadcast",
                "import numpy as np @@ return np.zeros(3) + np.zeros(4)",
                alike=False,
            ),
        ],
    ),
    around(
        "json-datetime",
        Unseen(
            "json-decimal",
            "type Decimal is not",
            "import json\nfrom decimal import Decimal @@ return json.dumps({'price': Decimal(1)})",
        ),
    ),
    around(
        "env-database-url",
        Unseen("env-smtp-host", "KeyError: 'SMTP_HOST'", "import os @@ host = os.environ['SMTP_HOST']"),
    ),
    around(
        "match-none",
        Unseen(
            "xml-find-none",
            "no attribute 'text'",
            "from xml.etree import ElementTree @@ return ElementTree.fromstring('<a/>').find('title').text",
        ),
    ),
    around(
        "latin1-file",
        Unseen(
            "utf16-file",
            "byte 0xff in position 0",
            "from pathlib import Path @@ Path('export.csv').write_text('id', 'utf-16')\n"
            "return Path('export.csv').read_text(encoding='utf-8')",
        ),
    ),
]
