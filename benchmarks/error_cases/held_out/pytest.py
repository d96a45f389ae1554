"""Held-out errors from pytest."""

from benchmarks.error_cases.model import Case, Family, Unseen

FAMILIES = [
    Family(
        "mocker-fixture-missing",
        "fixture 'mocker' not found",
        "The mocker fixture comes from pytest-mock: pip install pytest-mock and add it to the dev dependencies.",
        [
            "def TEST(mocker):\n    mocker.patch('os.getcwd')",
            "@pytest.fixture\ndef clock(mocker):\n    return mocker.patch('time.time', return_value=0)\n\n"
            "def TEST(clock):\n    assert clock() == 0",
            "class TestUpload:\n    def TEST(self, tmp_path, mocker):\n        assert mocker.Mock()",
        ],
        [
            Unseen(
                "httpx-mock-fixture-missing",
                "fixture 'httpx_mock' not found",
                "def TEST(httpx_mock):\n    httpx_mock.add_response()",
            ),
            Unseen(
                "fixture-without-decorator",
                "fixture 'mock_db' not found",
                "def mock_db():\n    return {}\n\ndef TEST(mock_db):\n    assert mock_db == {}",
            ),
        ],
    ),
    Family(
        "async-test-without-plugin",
        "async def functions are not natively supported",
        "Install pytest-asyncio and set asyncio_mode = auto in the pytest configuration, so that async tests are run.",
        [
            "async def TEST():\n    assert True",
            "import asyncio\n\n@pytest.mark.asyncio\nasync def TEST():\n    await asyncio.sleep(0)",
            "class TestSocket:\n    async def TEST(self):\n        pass\n\n    async def "
            "test_closes(self):\n        pass",
        ],
        [
            Unseen(
                "fixture-called-directly",
                "called directly",
                "@pytest.fixture\ndef user():\n    return 1\n\ndef TEST():\n    assert user() == 1",
                False,
            )
        ],
    ),
    Family(
        "float-rounding",
        r"assert .*(0000000|9999999)",
        "The values differ only by floating-point rounding. Compare with pytest.approx instead of ==.",
        [
            "def TEST():\n    total = 0.1 + 0.2\n    assert total == 0.3",
            "def gross(net):\n    return net * 1.1\n\ndef TEST():\n    assert gross(100) == 110.0",
            "def TEST():\n    shares = [0.1] * 10\n    assert sum(shares) == 1.0",
        ],
        [
            Unseen(
                "discount-applied-twice",
                "assert 0.25 == 0.5",
                "def TEST():\n    total = 1.0 * 0.5 * 0.5\n    assert total == 0.5",
            ),
            Unseen(
                "number-left-as-text",
                "assert '0.3' == 0.3",
                "def TEST():\n    total = 'sum=0.3'.split('=')[1]\n    assert total == 0.3",
            ),
        ],
    ),
    Family(
        "cov-plugin-missing",
        "unrecognized arguments: --cov",
        "The --cov options need pytest-cov, which was not installed: pip install pytest-cov.",
        [
            Case("def TEST():\n    pass", command="pytest --cov=src"),
            Case("def TEST():\n    pass", {"pytest.ini": "[pytest]\naddopts = --cov=app --cov-report=term-missing\n"}),
            Case(
                "def TEST():\n    pass",
                {"pyproject.toml": '[tool.pytest.ini_options]\naddopts = "--cov --cov-fail-under=85"\n'},
            ),
        ],
        [
            Unseen(
                "html-plugin-missing",
                "unrecognized arguments: --html",
                Case("def TEST():\n    pass", command="pytest --html=report.html"),
            ),
            Unseen(
                "rerun-plugin-missing",
                "unrecognized arguments: --reruns",
                Case("def TEST():\n    pass", {"pytest.ini": "[pytest]\naddopts = --reruns=2\n"}),
            ),
        ],
    ),
    Family(
        "same-test-basename",
        "import file mismatch",
        "Two test files share a basename in folders that are not packages. Use "
        "--import-mode=importlib, or rename one of them.",
        [
            Case(
                "def TEST():\n    pass",
                {
                    "tests/unit/test_api.py": "def test_a():\n    pass\n",
                    "tests/integration/test_api.py": "def test_b():\n    pass\n",
                },
                "pytest",
            ),
            Case(
                "def TEST():\n    pass",
                {
                    "billing/tests/test_models.py": "def test_a():\n    pass\n",
                    "auth/tests/test_models.py": "def test_b():\n    pass\n",
                },
                "python -m pytest -q",
            ),
            Case(
                "def TEST():\n    pass",
                {
                    "tests/v1/test_utils.py": "def test_a():\n    pass\n",
                    "tests/v2/test_utils.py": "def test_b():\n    pass\n",
                },
                "pytest -ra tests",
            ),
        ],
        [
            Unseen(
                "relative-import-in-test",
                "attempted relative import",
                "from .helpers import build\n\ndef TEST():\n    build()",
            )
        ],
    ),
    Family(
        "marker-not-registered",
        "not found in `markers`",
        "Strict markers are on and the custom marker was not registered. List it under markers in the "
        "pytest configuration.",
        [
            Case(
                "@pytest.mark.slow\ndef TEST():\n    pass",
                {"pytest.ini": "[pytest]\naddopts = --strict-markers\n"},
                "pytest --strict-markers",
            ),
            Case(
                "pytestmark = pytest.mark.integration\n\ndef TEST():\n    pass",
                command="python -m pytest -q --strict-markers",
            ),
            Case(
                "@pytest.mark.slow\nclass TestExport:\n    def TEST(self):\n        pass",
                {"pyproject.toml": '[tool.pytest.ini_options]\nmarkers = ["smoke"]\n'},
                "pytest --strict-markers -ra tests",
            ),
        ],
        [
            Unseen(
                "parametrize-name-unused",
                "uses no argument",
                "@pytest.mark.parametrize('size', [1])\ndef TEST():\n    pass",
                False,
            )
        ],
    ),
    Family(
        "scope-mismatch",
        "ScopeMismatch.*tmp_path",
        "A fixture of wider scope asked for the function-scoped tmp_path. Use tmp_path_factory.mktemp() in it instead.",
        [
            "@pytest.fixture(scope='session')\ndef database(tmp_path):\n    return tmp_path / 'db'\n\ndef "
            "TEST(database):\n    pass",
            "@pytest.fixture(scope='module')\ndef repo(tmp_path):\n    return tmp_path\n\ndef TEST(repo):\n"
            "    assert repo.exists()",
            Case(
                "def TEST():\n    pass",
                {
                    "conftest.py": "import pytest\n\n@pytest.fixture(scope='session', autouse=True)\ndef "
                    "cache_dir(tmp_path):\n   "
                    " yield tmp_path\n"
                },
                "pytest -x -q",
            ),
        ],
        [
            Unseen(
                "scope-mismatch-monkeypatch",
                "ScopeMismatch.*monkeypatch",
                "@pytest.fixture(scope='session')\ndef settings(monkeypatch):\n    monkeypatch.setenv('MODE', "
                "'test')\n\ndef TEST(settings):\n    pass",
            ),
            Unseen(
                "did-not-raise",
                "DID NOT RAISE",
                "def TEST():\n    with pytest.raises(ValueError):\n        int('12')",
                False,
            ),
        ],
    ),
]
