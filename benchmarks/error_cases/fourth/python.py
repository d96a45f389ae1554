"""More Python cases."""

from benchmarks.error_cases.model import Case, Family, Unseen, around

FAMILIES = [
    Family(
        "missing-flask",
        "No module named 'flask'",
        "Install Flask and add it to the requirements.",
        [
            "from flask import Flask @@ return Flask(__name__)",
            "import flask\nreturn flask.Blueprint('admin', __name__)",
            Case(
                "from portal.views import index @@ return index()",
                {"portal/views.py": "import os\nfrom flask.views import MethodView\n"},
            ),
        ],
        [
            Unseen("missing-flask-cors", "named 'flask_cors'", "from flask_cors import CORS @@ return CORS()"),
            Unseen("missing-fastapi", "named 'fastapi'", "from fastapi import FastAPI @@ return FastAPI()"),
        ],
    ),
    Family(
        "env-secret-key",
        "KeyError: 'SECRET_KEY'",
        "SECRET_KEY is not exported. For local runs, generate one with `openssl rand -hex 32` and export it.",
        [
            "import os\n\nSECRET_KEY = os.environ['SECRET_KEY'] @@ return len(SECRET_KEY)",
            "import hmac\nfrom os import environ @@ return hmac.new(environ['SECRET_KEY'].encode(), b'cart', 'sha256')",
            "import os\n\nclass Settings:\n    def __init__(self, *names):\n"
            "        self.values = {name: os.environ[name] for name in names} @@ Settings('LANG', 'SECRET_KEY')",
        ],
        [
            Unseen(
                "env-stripe-secret-key",
                "KeyError: 'STRIPE_SECRET_KEY'",
                "import os\n\nSTRIPE_SECRET_KEY = os.environ['STRIPE_SECRET_KEY'] @@ return len(STRIPE_SECRET_KEY)",
            )
        ],
    ),
    Family(
        "dict-key-as-attribute",
        "'dict' object has no attribute",
        "The value is a plain dict, so its keys are not attributes. Read them with brackets, as in row['key'].",
        [
            'import json @@ user = json.loads(\'{"email": "a@example.com"}\')\nreturn user.email',
            "import tomllib @@ config = tomllib.loads('timeout = 5')\nprint('waiting', config.timeout)",
            "def total(lines):\n    return sum(line.price for line in lines) @@ total([{'price': 4}])",
        ],
        [
            Unseen(
                "dict-iteritems",
                "no attribute 'iteritems'",
                "user = {'id': 1}\nfor key, value in user.iteritems():\n    print(key)",
            ),
            Unseen("empty-braces-for-set", "no attribute 'add'", "seen = {}\nseen.add('ana')"),
        ],
    ),
    Family(
        "text-compared-with-number",
        "not supported between instances of 'str' and 'int'",
        "A number that was read as text is compared with an int. Convert it with int() first.",
        [
            "import os @@ workers = os.getenv('WORKERS', '4')\nif workers > 1:\n    print('parallel')",
            "import csv @@ rows = csv.DictReader(['age', '31'])\nreturn [row for row in rows if row['age'] >= 18]",
            "from urllib.parse import parse_qsl\n\ndef allowed(query):\n"
            "    return dict(parse_qsl(query))['limit'] < 100 @@ allowed('limit=20')",
        ],
        [
            Unseen(
                "none-compared-with-number",
                "'NoneType' and 'int'",
                "workers = {}.get('workers')\nif workers > 1:\n    print('parallel')",
            ),
            Unseen("sort-dicts-without-key", "'dict' and 'dict'", "return sorted([{'age': 31}, {'age': 18}])"),
        ],
    ),
    Family(
        "true-division-as-count",
        "'float' object cannot be interpreted as an integer",
        "/ gives a float where a whole number is needed. Divide with // instead.",
        [
            "rows = list('abcdef')\nfor page in range(len(rows) / 2):\n    print(page)",
            "def pad(cells, width):\n    cells.insert(width / 2, '|') @@ pad(['a', 'b'], 2)",
            "import secrets @@ bits = 128\nnonce = secrets.token_bytes(bits / 8)",
        ],
        [
            Unseen(
                "range-of-list",
                "'list' object cannot be interpreted",
                "rows = list('abcdef')\nfor page in range(rows):\n    print(page)",
            )
        ],
    ),
    Family(
        "loads-of-file",
        "JSON object must be str, bytes or bytearray, not (TextIOWrapper|BufferedReader)",
        "json.loads is given an open file. Use json.load for a file.",
        [
            Case(
                "import json @@ with open('config.json') as source:\n    return json.loads(source)",
                {"config.json": "{}"},
            ),
            Case(
                "from json import loads\nfrom pathlib import Path @@ labels = loads(Path('data/labels.json').open())",
                {"data/labels.json": "[]"},
            ),
            Case(
                "import json\n\ndef restore(path):\n    return json.loads(open(path, 'rb'))['page'] @@ "
                "restore('state.json')",
                {"state.json": '{"page": 2}'},
            ),
        ],
        [
            Unseen(
                "loads-of-dict",
                "bytearray, not dict",
                "import json @@ event = {'body': {'id': 1}}\nreturn json.loads(event['body'])",
            )
        ],
    ),
    Family(
        "join-numbers",
        "expected str instance, (int|float) found",
        "str.join takes only strings. Convert the items first, as in ','.join(map(str, items)).",
        [
            "ids = [4, 8]\nreturn ','.join(ids)",
            "def as_line(*cells):\n    return '\\t'.join(cells) @@ print(as_line('tea', 'box', 12))",
            "point = {'name': 'depot', 'lat': 48.1}\nlabel = ' '.join(point.values())",
        ],
        [Unseen("join-of-none", "can only join an iterable", "names = ['b', 'a']\nreturn ','.join(names.reverse())")],
    ),
    Family(
        "tabs-and-spaces",
        "TabError",
        "The file mixes tabs and spaces in its indentation. Convert the tabs to spaces.",
        [
            Case(
                "import helpers @@ return helpers",
                {"helpers.py": "def clean(text):\n        text = text.strip()\n\treturn text\n"},
            ),
            Case(
                "from jobs.mail import Outbox\nreturn Outbox()",
                {"jobs/mail.py": "class Outbox:\n    def send(self):\n        count = 0\n\tself.sent = count\n"},
            ),
            Case(
                "",
                {
                    "tools/count.py": "import sys\n\nfor name in sys.argv:\n\tsize = len(name)\n"
                    "        print(name, size)\n"
                },
                "python tools/count.py a b",
            ),
        ],
        [
            Unseen(
                "print-statement",
                "Missing parentheses",
                Case("import helpers @@ return helpers", {"helpers.py": "def show(text):\n    print 'got', text\n"}),
                alike=False,
            ),
            Unseen(
                "bracket-never-closed",
                "was never closed",
                Case(
                    "import helpers @@ return helpers",
                    {"helpers.py": "def clean(text):\n    return len(text.strip()\n"},
                ),
                alike=False,
            ),
        ],
    ),
    Family(
        "url-without-scheme",
        "No scheme supplied",
        "The URL has a host but no scheme. Put https:// in front of it.",
        [
            "import requests @@ requests.Request('GET', 'api.example.com/v1/users').prepare()",
            "from requests import Request, Session\nHOST = 'hooks.example.org' @@ "
            "Session().prepare_request(Request('POST', f'{HOST}/notify', json={}))",
            "from requests.models import PreparedRequest\n\ndef with_query(link, **query):\n"
            "    PreparedRequest().prepare_url(link, query) @@ with_query('www.example.net/search', q='tea')",
        ],
        [
            Unseen(
                "url-without-host",
                "No host supplied",
                "import os, requests @@ host = os.getenv('API_HOST', '')\n"
                "requests.Request('GET', f'https://{host}/v1/users').prepare()",
            )
        ],
    ),
    Family(
        "write-in-narrow-encoding",
        "codec can't encode character",
        "The file is written in an encoding that lacks the character. Open it with encoding='utf-8'.",
        [
            "with open('report.txt', 'w', encoding='cp1252') as sink:\n    sink.write('checks passed \\u2713')",
            "import csv @@ with open('cities.csv', 'w', encoding='cp1252', newline='') as table:\n"
            "    csv.writer(table).writerow([1, '\\u0141eba'])",
            "from pathlib import Path @@ Path('notes.md').write_text('draft \\u2192 final', encoding='ascii')",
        ],
        [
            Unseen(
                "lone-surrogate",
                "surrogates not allowed",
                "import json @@ with open('report.txt', 'w', encoding='utf-8') as sink:\n"
                "    sink.write(json.loads('\"cut \\\\ud83d\"'))",
            )
        ],
    ),
    around(
        "json-datetime",
        Unseen(
            "json-ndarray",
            "type ndarray is not",
            "import json\nimport numpy as np @@ return json.dumps({'vector': np.zeros(3)})",
        ),
    ),
    around(
        "dict-resized",
        Unseen(
            "assign-into-tuple", "does not support item assignment", "size = (640, 480)\nsize[0] = 800", alike=False
        ),
        Unseen("max-of-nothing", "empty sequence", "return max(score for score in [1, 2] if score > 5)", alike=False),
        Unseen(
            "thread-started-twice",
            "only be started once",
            "from threading import Thread @@ poller = Thread()\npoller.start()\npoller.start()",
            alike=False,
        ),
    ),
]
