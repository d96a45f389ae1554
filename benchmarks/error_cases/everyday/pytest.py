"""Everyday errors of pytest runs. The labels are model-labelled."""

from benchmarks.error_cases.model import Case, Family, Unseen

FAMILIES = [
    Family(
        "src-not-on-path",
        "No module named 'storefront'",
        "The storefront package lives under src/ and was not installed. Run pip install -e on "
        "its checkout, or add its src folder to pythonpath in the pytest settings.",
        [
            Case(
                "from storefront.cart import total\n\ndef TEST():\n    assert total([]) == 0",
                {"src/storefront/cart.py": "total = sum\n"},
            ),
            Case(
                "def TEST():\n    import storefront\n    assert storefront.VERSION",
                {"libs/storefront/src/storefront/__init__.py": "VERSION = '1'\n"},
            ),
            Case(
                "def TEST():\n    pass",
                {
                    "tests/conftest.py": "from storefront import create_app\n",
                    "src/storefront/__init__.py": "create_app = dict\n",
                },
            ),
        ],
        [
            Unseen(
                "freezegun-missing",
                "named 'freezegun'",
                "from freezegun import freeze_time\n\ndef TEST():\n    assert freeze_time",
            ),
            Unseen(
                "submodule-renamed",
                "named 'storefront.basket'",
                Case(
                    "from storefront.basket import total\n\ndef TEST():\n    assert total([]) == 0",
                    {
                        "src/storefront/__init__.py": "",
                        "src/storefront/cart.py": "total = sum\n",
                        "pytest.ini": "[pytest]\npythonpath = src\n",
                    },
                ),
            ),
        ],
    ),
    Family(
        "mocker-missing",
        "fixture 'mocker' not found",
        "The mocker fixture comes from pytest-mock. Install it and list it in the dev dependencies.",
        [
            "def TEST(mocker):\n    mocker.patch('os.getcwd')",
            "@pytest.fixture\ndef clock(mocker):\n    return mocker.patch('time.time')\n\ndef "
            "TEST(clock):\n    assert clock",
            "class TestMailer:\n    def TEST(self, tmp_path, mocker):\n        send = mocker.Mock()\n"
            "        assert not send.called",
        ],
        [
            Unseen(
                "benchmark-plugin-missing",
                "fixture 'benchmark' not found",
                "def TEST(benchmark):\n    benchmark(sorted, [2, 1])",
            ),
            Unseen(
                "fixture-not-decorated",
                "fixture 'mock_db' not found",
                "def mock_db():\n    return {}\n\ndef TEST(mock_db):\n    assert mock_db == {}",
            ),
        ],
    ),
    Family(
        "cov-plugin-missing",
        "unrecognized arguments: --cov",
        "The --cov options need the pytest-cov plugin: pip install pytest-cov.",
        [
            Case("def TEST():\n    pass", command="pytest --cov=app tests"),
            Case(
                "def TEST():\n    pass",
                {"pyproject.toml": "[tool.pytest.ini_options]\naddopts = '--cov=src --cov-report=term-missing'\n"},
            ),
            Case(
                "def TEST():\n    pass",
                {"Makefile": "test:\n\tpython -m pytest -q --cov --cov-fail-under=85\n"},
                "make test",
            ),
        ],
        [
            Unseen(
                "html-plugin-missing",
                "unrecognized arguments: --html",
                Case("def TEST():\n    pass", command="pytest --html=report.html tests"),
            ),
            Unseen(
                "rerun-plugin-missing",
                "unrecognized arguments: --reruns",
                Case(
                    "def TEST():\n    pass", {"pyproject.toml": "[tool.pytest.ini_options]\naddopts = '--reruns=2'\n"}
                ),
            ),
        ],
    ),
    Family(
        "async-plugin-missing",
        "async def functions are not natively supported",
        "Async tests need a plugin. Install pytest-asyncio and set asyncio_mode = auto.",
        [
            "async def TEST():\n    assert True",
            "import asyncio\n\n@pytest.mark.asyncio\nasync def TEST():\n    await asyncio.sleep(0)",
            "class TestQueue:\n    @pytest.mark.parametrize('size', [1, 8])\n    async def "
            "TEST(self, size):\n        assert size",
        ],
        [
            Unseen(
                "nothing-raised",
                "DID NOT RAISE",
                "def TEST():\n    with pytest.raises(ValueError):\n        int('12')",
                False,
            )
        ],
    ),
    Family(
        "float-equality",
        "assert ",
        "The test compared floats with ==, and they differ by rounding. Compare with pytest.approx(expected).",
        [
            "def TEST():\n    total = 0.1 + 0.2\n    assert total == 0.3",
            "def gross(net):\n    return net * 1.1\n\ndef TEST():\n    assert gross(100) == 110.0",
            "def TEST():\n    weights = [0.1] * 10\n    assert sum(weights) == 1.0",
        ],
        [
            Unseen(
                "discount-applied-twice", "assert ", "def TEST():\n    total = 0.5 * 0.8 * 0.8\n    assert total == 0.4"
            ),
            Unseen(
                "number-is-text",
                "assert ",
                "def TEST():\n    total = 'total,0.3'.split(',')[1]\n    assert total == 0.3",
            ),
        ],
        "deep",
    ),
    Family(
        "same-test-basename",
        "import file mismatch",
        "Two test files share a basename in folders without __init__.py. Add __init__.py to the "
        "test folders, or use --import-mode=importlib.",
        [
            Case(
                "def TEST():\n    pass", {"tests/unit/test_api.py": "", "tests/integration/test_api.py": ""}, "pytest"
            ),
            Case(
                "def TEST():\n    pass",
                {"billing/tests/test_models.py": "", "users/tests/test_models.py": ""},
                "python -m pytest -q",
            ),
            Case(
                "def TEST():\n    pass",
                {"tests/v1/test_utils.py": "", "tests/v2/test_utils.py": ""},
                "pytest -ra tests",
            ),
        ],
        [
            Unseen(
                "parametrize-arity",
                "number of names",
                "@pytest.mark.parametrize('text,count', [('a', 1, True)])\ndef TEST(text, count):\n    pass",
                False,
            )
        ],
    ),
    Family(
        "fixture-called",
        "called directly",
        "A fixture was called like a function. Name it as a parameter of the test or fixture instead.",
        [
            "@pytest.fixture\ndef client():\n    return {}\n\ndef TEST():\n    assert client() == {}",
            "@pytest.fixture\ndef user():\n    return 'ada'\n\n@pytest.fixture\ndef order():\n    "
            "return [user()]\n\ndef TEST(order):\n    assert order",
            "@pytest.fixture(scope='module')\ndef sample_rows():\n    return [1]\n\nclass "
            "TestExport:\n    def TEST(self):\n        rows = sample_rows()\n        assert rows",
        ],
        [
            Unseen(
                "fixture-scope-mismatch",
                "ScopeMismatch",
                "@pytest.fixture(scope='session')\ndef client(tmp_path):\n    return {}\n\ndef "
                "TEST(client):\n    assert client == {}",
                False,
            )
        ],
    ),
]
