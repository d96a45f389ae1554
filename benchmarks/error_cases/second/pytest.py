"""More pytest cases."""

from benchmarks.error_cases.model import Case, Family, Unseen, around


def bare(module: str, test: str, code: str, command: str) -> Case:
    return Case("def TEST():\n    pass", {module: "run = 1\n", test: code}, command)


FAMILIES = [
    Family(
        "root-not-on-path",
        "No module named 'src'",
        "The project root is not on sys.path. Set `pythonpath = .` in the pytest configuration, or run `python -m "
        "pytest`.",
        [
            bare("src/cart.py", "tests/test_cart.py", "from src.cart import run\n", "pytest"),
            bare(
                "src/api/auth.py",
                "tests/unit/test_login.py",
                "import os\nimport src.api.auth\n",
                "pytest -q tests/unit",
            ),
            bare("src/db.py", "tests/conftest.py", "import pytest\n\nfrom src import db\n", "pytest -x tests"),
        ],
        [Unseen("missing-freezegun", "named 'freezegun'", "from freezegun import freeze_time")],
    ),
    Family(
        "await-magic-mock",
        "Mock can't be used in 'await'",
        "An async function is replaced by a plain mock. Use AsyncMock.",
        [
            "import asyncio\nfrom unittest.mock import MagicMock\n\nasync def load(db):\n"
            "    return await db.fetch()\n\ndef TEST():\n    asyncio.run(load(MagicMock()))",
            "import asyncio\nfrom unittest import mock\n\n@pytest.fixture\ndef mailer():\n"
            "    return mock.MagicMock()\n\ndef TEST(mailer):\n    async def notify():\n"
            "        await mailer.send('hi')\n    asyncio.run(notify())",
            "import asyncio\nfrom unittest.mock import Mock\n\nasync def close(socket):\n    await socket.drain()\n\n"
            "class TestSocket:\n    def TEST(self):\n        asyncio.run(close(Mock()))",
        ],
        [
            Unseen(
                "await-plain-value",
                "dict can't be used in 'await'",
                "import asyncio, json\n\nasync def load():\n    return await json.loads('{}')\n\ndef TEST():\n"
                "    asyncio.run(load())",
            )
        ],
    ),
    Family(
        "match-not-escaped",
        "Regex pattern did not match",
        "`match` is a regular expression, and the message has special characters. Wrap it in re.escape().",
        [
            "def TEST():\n    with pytest.raises(ValueError, match='bad size (0)'):\n"
            "        raise ValueError('bad size (0)')",
            "def pick():\n    raise LookupError('rows[3] is empty')\n\ndef TEST():\n"
            "    with pytest.raises(LookupError, match='rows[3] is empty'):\n        pick()",
            "class TestFee:\n    def TEST(self):\n        text = 'fee exceeds $5'\n"
            "        with pytest.raises(RuntimeError, match=text):\n            raise RuntimeError(text)",
        ],
        [
            Unseen(
                "match-other-message",
                "Regex pattern did not match",
                "def TEST():\n    with pytest.raises(ValueError, match='must be positive'):\n"
                "        raise ValueError('size is required')",
            )
        ],
    ),
    Family(
        "patch-argument-missing",
        "takes \\d positional arguments? but",
        "@patch passes its mock to the test. Give the test one parameter for each @patch.",
        [
            "from unittest.mock import patch\n\n@patch('time.sleep')\ndef TEST():\n    pass",
            "from unittest import mock\n\n@mock.patch('shutil.copy')\ndef TEST():\n    assert True",
            "import random\nfrom unittest.mock import patch\n\n@patch.object(random, 'choice')\ndef TEST():\n"
            "    random.choice([1])",
        ],
        [
            Unseen(
                "patch-no-attribute",
                "does not have the attribute",
                Case(
                    "from unittest.mock import patch\n\n@patch('time.wait')\ndef TEST(wait):\n    pass",
                    command="pytest --tb=short",
                ),
            )
        ],
    ),
    around("fixture-mocker", Unseen("fixture-page", "'page' not found", "def TEST(page):\n    page.reload()")),
    around(
        "float-equality",
        Unseen(
            "status-404", "assert 404 == 200", "def TEST():\n    status = 404\n    assert status == 200", alike=False
        ),
        Unseen("list-order", "At index 0 diff", "def TEST():\n    assert sorted('ba') == ['b', 'a']", alike=False),
    ),
]
