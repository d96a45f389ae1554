"""Held-out pytest cases."""

from benchmarks.error_cases.model import Case, Family, Unseen, around
from benchmarks.error_cases.pytest import options

PASSING = "def TEST():\n    pass"


def twins(command: str, *paths: str) -> Case:
    return Case(PASSING, dict.fromkeys(paths, "def test_ok():\n    pass\n"), command)


FAMILIES = [
    Family(
        "fixture-httpx-mock",
        "fixture 'httpx_mock' not found",
        "The httpx_mock fixture comes from pytest-httpx. Install it.",
        [
            "def TEST(httpx_mock):\n    httpx_mock.add_response()",
            "@pytest.fixture\ndef api(httpx_mock):\n    return httpx_mock\n\ndef TEST(api):\n    assert api",
            "class TestWebhook:\n    def TEST(self, caplog, httpx_mock):\n        httpx_mock.reset()",
        ],
        [
            Unseen(
                "fixture-requests-mock",
                "'requests_mock' not found",
                "def TEST(requests_mock):\n    requests_mock.reset()",
            )
        ],
    ),
    Family(
        "same-basename",
        "import file mismatch",
        "Two test files share a name. Add __init__.py to their folders, or use --import-mode=importlib.",
        [
            twins("pytest", "tests/unit/test_api.py", "tests/e2e/test_api.py"),
            twins("python -m pytest -q", "packages/auth/tests/test_utils.py", "packages/mail/tests/test_utils.py"),
            twins("pytest -ra v1 v2", "v1/schema_test.py", "v2/schema_test.py"),
        ],
        [Unseen("collect-indentation", "IndentationError", "def TEST():\npass", alike=False)],
    ),
    Family(
        "float-equality",
        r"assert .*(00000000|99999999)",
        "The floats differ only by rounding. Compare them with pytest.approx.",
        [
            "def TEST():\n    total = sum([0.1, 0.2])\n    assert total == 0.3",
            "def gross(net):\n    return net * 1.1\n\ndef TEST():\n    assert gross(100) == 110.0",
            "class TestWeights:\n    def TEST(self):\n        share = 0.7 + 0.1\n        assert share == 0.8",
        ],
        [Unseen("wrong-scale", "assert 30.0 == 0.3", "def TEST():\n    rate = 100 * 3 / 10\n    assert rate == 0.3")],
    ),
    Family(
        "parametrize-width",
        "the number of names",
        "A parametrize row has another length than the list of names. Give each row one value for each name.",
        [
            "@pytest.mark.parametrize('text,size', [('a', 1), ('b',)])\ndef TEST(text, size):\n    pass",
            "@pytest.mark.parametrize(('role', 'path', 'status'), [('admin', 200)])\ndef TEST(role, path, status):\n"
            "    pass",
            "class TestRange:\n    @pytest.mark.parametrize('low, high', [(1, 2, 3)])\n"
            "    def TEST(self, low, high):\n        pass",
        ],
        [
            Unseen(
                "parametrize-unused",
                "uses no argument",
                "@pytest.mark.parametrize('text,size', [('a', 1)])\ndef TEST(text):\n    pass",
            )
        ],
    ),
    Family(
        "option-xdist",
        "unrecognized arguments: -n",
        "The -n option comes from pytest-xdist. Install it, or drop the option.",
        [
            options("-n auto"),
            options("-q -n4 --dist=loadfile", "tox.ini"),
            Case(PASSING, command="python -m pytest tests -n 2"),
        ],
        [Unseen("option-timeout", "arguments: --timeout", options("--timeout=60"))],
    ),
    around(
        "fixture-mocker", Unseen("fixture-freezer", "'freezer' not found", "def TEST(freezer):\n    freezer.tick()")
    ),
    around(
        "fixture-called",
        Unseen(
            "mock-not-called",
            "Called 0 times",
            "from unittest.mock import Mock\n\ndef TEST():\n    Mock(name='send').assert_called_once()",
            alike=False,
        ),
    ),
]
