"""Errors of pytest itself: fixtures, marks, options and collection."""

from benchmarks.error_cases.model import Case, Family, Files, Project, Tool, Unseen


def layout(p: Project) -> tuple[Files, str]:
    filler = p.filler("def test_case_#():\n    assert # >= 0")
    path = f"tests/{p.folder}/test_{p.module}.py"
    source = f"import pytest\n\n{filler}{p.body.replace('TEST', 'test_' + p.function)}\n"
    return {path: source}, p.way("pytest", "python -m pytest -q", f"pytest -x --tb=short {path}", "pytest -ra tests")


def options(line: str, file: str = "pytest.ini") -> Case:
    section = "tool:pytest" if file == "setup.cfg" else "pytest"
    return Case("def TEST():\n    pass", {file: f"[{section}]\naddopts = {line}\n"})


def strict(code: str) -> Case:
    return Case(code, options("--strict-markers").files)


FAMILIES = [
    Family(
        "fixture-mocker",
        "fixture 'mocker' not found",
        "The mocker fixture comes from pytest-mock. Install it with the test dependencies.",
        [
            "def TEST(mocker):\n    mocker.patch('os.getcwd')",
            "@pytest.fixture\ndef clock(mocker):\n    return mocker.Mock()\n\ndef TEST(clock):\n    assert clock",
            "class TestRetry:\n    def TEST(self, monkeypatch, mocker):\n        mocker.stub()",
        ],
        [
            Unseen("fixture-benchmark", "'benchmark' not found", "def TEST(benchmark):\n    benchmark(list)"),
            Unseen("fixture-db-session", "'db_session' not found", "def TEST(db_session):\n    db_session.flush()"),
        ],
    ),
    Family(
        "option-cov",
        "unrecognized arguments: --cov",
        "The --cov options come from pytest-cov. Install it, or take them out of addopts.",
        [
            options("--cov=src"),
            options("-ra --cov=app --cov-report=term-missing", "setup.cfg"),
            options("--cov --cov-fail-under=85", "tox.ini"),
        ],
        [
            Unseen("option-reruns", "arguments: --reruns", options("--reruns=2")),
            Unseen("option-html", "arguments: --html", options("--html=report.html", "tox.ini")),
        ],
    ),
    Family(
        "async-test",
        "async def functions are not natively",
        "Install pytest-asyncio and set asyncio_mode = auto, so that async tests are run.",
        [
            "async def TEST():\n    assert True",
            "import asyncio\n\nclass TestFeed:\n    async def TEST(self):\n        await asyncio.sleep(0)",
            "@pytest.mark.parametrize('size', [1, 2])\nasync def TEST(size):\n    assert size",
        ],
        [
            Unseen(
                "did-not-raise",
                "DID NOT RAISE",
                "def TEST():\n    with pytest.raises(ValueError):\n        int('4')",
                alike=False,
            )
        ],
    ),
    Family(
        "fixture-called",
        "called directly",
        "A fixture is called like a function. Name it as a parameter of the test or fixture that needs it.",
        [
            "@pytest.fixture\ndef client():\n    return 1\n\ndef TEST():\n    assert client()",
            "@pytest.fixture\ndef sample_rows():\n    return []\n\n@pytest.fixture\ndef table():\n"
            "    return sample_rows()\n\ndef TEST(table):\n    pass",
            "@pytest.fixture\ndef settings():\n    return {}\n\nDEFAULTS = settings()",
        ],
        [
            Unseen(
                "assert-total",
                "assert 107 == 110",
                "def TEST():\n    total = sum([100, 7])\n    assert total == 110",
                alike=False,
            )
        ],
    ),
    Family(
        "scope-mismatch",
        "ScopeMismatch.*monkeypatch",
        "monkeypatch is function scoped. In a wider fixture, use `with pytest.MonkeyPatch.context() as mp:` instead.",
        [
            "@pytest.fixture(scope='session')\ndef app(monkeypatch):\n    monkeypatch.setenv('MODE', 'test')\n\n"
            "def TEST(app):\n    pass",
            "@pytest.fixture(scope='module')\ndef fake_home(monkeypatch):\n    monkeypatch.chdir('.')\n\n"
            "def TEST(fake_home):\n    pass",
            "@pytest.fixture(scope='session')\ndef frozen(request, monkeypatch):\n    yield\n\nclass TestClock:\n"
            "    def TEST(self, frozen):\n        pass",
        ],
        [
            Unseen(
                "scope-tmp-path",
                "ScopeMismatch.*tmp_path",
                "@pytest.fixture(scope='session')\ndef app(tmp_path):\n    return tmp_path\n\ndef TEST(app):\n    pass",
            )
        ],
    ),
    Family(
        "marker-slow",
        "'slow' not found in `markers`",
        "Register the slow mark under `markers` in the pytest configuration.",
        [
            strict("@pytest.mark.slow\ndef TEST():\n    pass"),
            strict("pytestmark = [pytest.mark.slow]\n\ndef TEST():\n    pass"),
            strict("@pytest.mark.slow\nclass TestImport:\n    def TEST(self):\n        pass"),
        ],
        [Unseen("marker-django-db", "'django_db' not found", strict("@pytest.mark.django_db\ndef TEST():\n    pass"))],
    ),
]

TOOL = Tool("pytest", layout, FAMILIES)
