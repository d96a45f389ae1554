"""More Python cases."""

from benchmarks.error_cases.model import Case, Family, Unseen, around

FAMILIES = [
    Family(
        "missing-matplotlib",
        "No module named 'matplotlib'",
        "Install matplotlib and add it to the requirements.",
        [
            "import matplotlib.pyplot as plt @@ plt.plot([1, 2])",
            "from matplotlib.figure import Figure\nreturn Figure(figsize=(4, 3))",
            Case(
                "from charts.theme import PALETTE @@ return PALETTE",
                {"charts/theme.py": "import os\nimport matplotlib as mpl\n\nPALETTE = mpl.colormaps\n"},
            ),
        ],
        [
            Unseen("missing-sklearn", "named 'sklearn'", "from sklearn.cluster import KMeans @@ return KMeans(3)"),
            Unseen("missing-plotly", "named 'plotly'", "import plotly.express as px @@ px.line([1, 2])"),
        ],
    ),
    Family(
        "global-not-declared",
        "cannot access local variable",
        "The function assigns to a module-level name, which makes the name local. Declare it `global` at the top of "
        "the function.",
        [
            "counter = 0 @@ counter += 1",
            "TOTAL_BYTES = 0\n\ndef record(chunk):\n    TOTAL_BYTES += len(chunk) @@ record(b'abc')",
            "_next_id = 100\n\nclass Ticket:\n    def __init__(self):\n        _next_id = _next_id + 1 @@ "
            "return [Ticket() for _ in range(2)]",
        ],
        [
            Unseen(
                "assigned-in-one-branch",
                "cannot access local variable",
                "for row in []:\n    newest = row\nreturn newest",
            ),
        ],
    ),
    Family(
        "datetime-module-for-class",
        "module 'datetime' has no attribute",
        "`datetime` is the module here, not the class. Use `from datetime import datetime`, or go through "
        "datetime.datetime.",
        [
            "import datetime @@ started = datetime.now()",
            "import datetime, os\n\ndef stamp(name):\n    return f'{name}-{datetime.now():%Y%m%d}' @@ "
            "return os.path.join('out', stamp('report'))",
            "import datetime @@ days = [datetime.strptime(cell, '%Y-%m-%d') for cell in ['2026-01-05']]",
        ],
        [
            Unseen(
                "datetime-class-for-module",
                "has no attribute 'timedelta'",
                "from datetime import datetime @@ return datetime.now() - datetime.timedelta(days=1)",
            ),
            Unseen("time-has-no-now", "module 'time' has no attribute", "import time @@ started = time.now()"),
        ],
    ),
    Family(
        "json-lines",
        "Extra data: line 2",
        "The input is JSON Lines, one document a line. Parse each line with json.loads instead of the whole at once.",
        [
            Case(
                "import json @@ with open('events.jsonl') as source:\n    return json.load(source)",
                {"events.jsonl": '{"kind": "login"}\n{"kind": "logout"}\n'},
            ),
            Case(
                "from json import loads\nfrom pathlib import Path @@ "
                "samples = loads(Path('data/train.jsonl').read_text())",
                {"data/train.jsonl": '{"text": "a fine film", "label": 1}\n' * 3},
            ),
            Case(
                "import json\n\ndef read_dump(path):\n    return json.loads(open(path, 'rb').read()) @@ "
                "print(len(read_dump('export.ndjson')))",
                {"export.ndjson": '{"id": 1}\n{"id": 2}\n{"id": 3}\n'},
            ),
        ],
        [
            Unseen(
                "json-single-quotes",
                "Expecting property name",
                "import json @@ return json.loads(str({'kind': 'login'}))",
            ),
            Unseen(
                "json-raw-newline",
                "Invalid control character",
                Case(
                    "import json @@ with open('note.json') as source:\n    return json.load(source)",
                    {"note.json": '{"text": "first\nsecond"}\n'},
                ),
            ),
        ],
    ),
    Family(
        "unhashable-list",
        "unhashable type: 'list'",
        "A list is used as a dict key or a set member. Convert it to a tuple first.",
        [
            "seen = set()\nfor row in [[1, 'a'], [1, 'a']]:\n    seen.add(row)",
            "from collections import Counter @@ words = 'a b a b'.split()\n"
            "pairs = Counter(words[n:n + 2] for n in range(3))",
            "CACHE = {}\n\ndef remember(tags, page):\n    CACHE[sorted(tags)] = page @@ remember({'new', 'sale'}, 1)",
        ],
        [
            Unseen("slice-of-dict", "unhashable type: 'slice'", "reply = {'items': [1, 2]}\nreturn reply[:10]"),
            Unseen(
                "dataclass-not-frozen",
                "unhashable type: 'Point'",
                "from dataclasses import dataclass\n\n@dataclass\nclass Point:\n    x: int @@ seen = set()\n"
                "seen.add(Point(1))",
            ),
        ],
    ),
    Family(
        "hash-of-str",
        "must be encoded before hashing",
        "hashlib takes bytes. Call .encode() on the string before hashing it.",
        [
            "import hashlib @@ password = 'example'\nreturn hashlib.sha256(password).hexdigest()",
            "import json\nfrom hashlib import md5\n\ndef etag(doc):\n    return md5(json.dumps(doc)).hexdigest() @@ "
            "etag({'id': 1})",
            "import hashlib @@ digest = hashlib.sha1()\nfor name in ['a.py', 'b.py']:\n    digest.update(name)",
        ],
        [
            Unseen(
                "hash-of-file-object",
                "buffer API required",
                "import hashlib @@ with open(__file__, 'rb') as source:\n    return hashlib.sha256(source).hexdigest()",
            ),
            Unseen(
                "base64-padding",
                "Incorrect padding",
                "import base64 @@ return base64.b64decode('eyJpZCI6MX0')",
                alike=False,
            ),
        ],
    ),
    Family(
        "array-as-condition",
        "truth value of an array with more than one",
        "A NumPy array is used as a condition. Reduce it with .any() or .all().",
        [
            "import numpy as np @@ scores = np.array([1, 5])\nif scores > 3:\n    print('high')",
            "from numpy import isnan, zeros\n\ndef check(grid):\n    assert not isnan(grid) @@ check(zeros((2, 2)))",
            "import numpy @@ old, new = numpy.zeros(4), numpy.ones(4)\nwhile old != new:\n    old = new",
        ],
        [
            Unseen(
                "abstract-instance",
                "instantiate abstract class",
                "from collections.abc import Sequence @@ rows = Sequence()",
                alike=False,
            ),
        ],
    ),
    Family(
        "sqlite-bare-parameter",
        "statement uses 1, and there are",
        "The parameter is passed as a bare string, so each character counts as a binding. Wrap it in a one-element "
        "tuple, as in (value,).",
        [
            "import sqlite3 @@ db, name = sqlite3.connect(':memory:'), 'marta'\n"
            "db.execute('create table staff (name)')\n"
            "db.execute('select * from staff where name = ?', (name))",
            "from sqlite3 import connect\n\ndef add_tag(cursor, tag):\n"
            "    cursor.execute('insert into tags values (?)', tag) @@ "
            "add_tag(connect(':memory:').execute('create table tags (tag)'), 'clearance')",
            "import sqlite3 @@ with sqlite3.connect('links.db') as store:\n"
            "    store.execute('create table links (slug)')\n"
            "    for slug in ['spring-sale-2026']:\n        store.execute('delete from links where slug = ?', (slug))",
        ],
        [
            Unseen(
                "sqlite-value-left-out",
                "uses 3, and there are 2",
                "import sqlite3 @@ db = sqlite3.connect(':memory:')\n"
                "db.execute('create table staff (id, name, team)')\n"
                "db.execute('insert into staff values (?, ?, ?)', (1, 'marta'))",
            ),
            Unseen(
                "sqlite-percent-placeholder",
                'near "%"',
                "import sqlite3 @@ db = sqlite3.connect(':memory:')\ndb.execute('create table staff (name)')\n"
                "db.execute('select * from staff where name = %s', ('marta',))",
            ),
        ],
    ),
    Family(
        "folder-exists",
        "FileExistsError",
        "The folder is left from an earlier run. Create it with os.makedirs or Path.mkdir and exist_ok=True.",
        [
            Case("import os @@ os.makedirs('output')", {"output/last.txt": ""}),
            Case(
                "from pathlib import Path @@ target = Path('runs') / 'checkpoints'\ntarget.mkdir(parents=True)",
                {"runs/checkpoints/0.bin": ""},
            ),
            Case(
                "from os import mkdir\n\ndef scaffold(*folders):\n    for folder in folders:\n        mkdir(folder) @@ "
                "scaffold('thumbs', 'uploads')",
                {"uploads/a.txt": ""},
            ),
        ],
        [
            Unseen(
                "rmdir-not-empty",
                "Directory not empty",
                Case("import os @@ os.rmdir('output')", {"output/last.txt": ""}),
            ),
            Unseen(
                "closed-file",
                "closed file",
                "with open(__file__) as source:\n    pass\nreturn source.read()",
                alike=False,
            ),
        ],
    ),
    Family(
        "pickle-local-function",
        "Can't pickle local object",
        "A lambda or nested function cannot be pickled for a worker process. Define the function at module level.",
        [
            "from multiprocessing import Pool @@ with Pool(1) as pool:\n    return pool.map(lambda n: n * n, [1, 2])",
            "from concurrent.futures import ProcessPoolExecutor @@ def resize(path):\n    return path\n"
            "with ProcessPoolExecutor(1) as workers:\n    workers.submit(resize, 'a.png').result()",
            "import multiprocessing as mp\n\ndef spawn_all():\n    def consume():\n        pass\n"
            "    mp.get_context('spawn').Process(target=consume).start() @@ spawn_all()",
        ],
        [
            Unseen(
                "pickle-lock",
                "cannot pickle '_thread.lock'",
                "import threading\nfrom multiprocessing import Pool @@ with Pool(1) as pool:\n"
                "    return pool.map(str, [threading.Lock()])",
            ),
        ],
    ),
    around(
        "coroutine-not-awaited",
        Unseen("index-dict-keys", "'dict_keys' object is not subscriptable", "row = {'id': 1}\nreturn row.keys()[0]"),
    ),
    around(
        "env-database-url",
        Unseen("env-aws-region", "KeyError: 'AWS_REGION'", "import os @@ region = os.environ['AWS_REGION']"),
    ),
]
