"""More pytest cases."""

from benchmarks.error_cases.model import Case, Family, Unseen, around
from benchmarks.error_cases.pytest import PASSING, options, strict


def plugins(folder: str, line: str, command: str) -> Case:
    """A test folder whose conftest.py holds `line`."""
    files = {f"{folder}/conftest.py": f"{line}\n", f"{folder}/test_smoke.py": "def test_ok():\n    pass\n"}
    return Case(PASSING, files, command)


FAMILIES = [
    Family(
        "fixture-httpserver",
        "fixture 'httpserver' not found",
        "The httpserver fixture comes from pytest-httpserver. Install it with the test dependencies.",
        [
            "def TEST(httpserver):\n    httpserver.expect_request('/ping').respond_with_data('ok')",
            "@pytest.fixture\ndef base_url(httpserver):\n    return httpserver.url_for('/')\n\ndef TEST(base_url):\n"
            "    assert base_url",
            "class TestDownload:\n    def TEST(self, tmp_path, httpserver):\n        httpserver.check_assertions()",
        ],
        [
            Unseen(
                "fixture-aiohttp-client",
                "'aiohttp_client' not found",
                "def TEST(aiohttp_client):\n    assert aiohttp_client",
            ),
            Unseen("fixture-fs", "'fs' not found", "def TEST(fs):\n    fs.create_file('a.txt')"),
        ],
    ),
    Family(
        "marker-integration",
        "'integration' not found in `markers`",
        "Register the integration mark under `markers` in the pytest configuration.",
        [
            strict("@pytest.mark.integration\ndef TEST():\n    pass"),
            Case(
                "pytestmark = pytest.mark.integration\n\nclass TestQueue:\n    def TEST(self):\n        pass",
                command="pytest --strict-markers -q tests",
            ),
            strict(
                "@pytest.mark.parametrize('store', ['memory', pytest.param('disk', marks=pytest.mark.integration)])\n"
                "def TEST(store):\n    pass"
            ),
        ],
        [Unseen("marker-vcr", "'vcr' not found", strict("@pytest.mark.vcr()\ndef TEST():\n    pass"))],
    ),
    Family(
        "mock-as-json",
        "type (Magic)?Mock is not JSON serializable",
        "A mock's unset attribute or return value reaches json.dumps. Give it a real value in the test.",
        [
            Case(
                "import json\nfrom unittest.mock import MagicMock\n\ndef TEST():\n    user = MagicMock()\n"
                "    assert json.dumps({'id': user.id})",
                command="pytest --tb=short",
            ),
            Case(
                "from json import dumps\nfrom unittest import mock\n\ndef export(repo):\n"
                "    return dumps(repo.rows(), indent=2)\n\nclass TestExport:\n    def TEST(self):\n"
                "        assert export(mock.MagicMock())",
                command="python -m pytest -q --tb=short",
            ),
            Case(
                "import json\nfrom unittest.mock import Mock\n\n@pytest.fixture\ndef clock():\n    return Mock()\n\n"
                "def TEST(clock):\n    assert json.dumps(['started', clock.now()])",
                command="pytest -x -ra --tb=short tests",
            ),
        ],
        [
            Unseen(
                "path-as-json",
                "type PosixPath is not",
                Case(
                    "import json\nfrom pathlib import Path\n\ndef TEST():\n"
                    "    assert json.dumps({'out': Path('build')})",
                    command="pytest --tb=short",
                ),
            )
        ],
    ),
    Family(
        "delenv-unset",
        "delenv(.|\\n)*KeyError",
        "monkeypatch.delenv fails when the variable is not set. Pass raising=False.",
        [
            Case(
                "def TEST(monkeypatch):\n    monkeypatch.delenv('API_TOKEN')", command="python -m pytest -q --tb=short"
            ),
            "@pytest.fixture\ndef no_proxy(monkeypatch):\n    for name in ['HTTP_PROXY', 'HTTPS_PROXY']:\n"
            "        monkeypatch.delenv(name)\n\ndef TEST(no_proxy):\n    pass",
            Case(
                "class TestDefaults:\n    def TEST(self):\n        with pytest.MonkeyPatch.context() as mp:\n"
                "            mp.delenv('LOG_LEVEL')",
                command="pytest -ra --tb=short tests",
            ),
        ],
        [
            Unseen(
                "env-api-token",
                "KeyError: 'API_TOKEN'",
                Case(
                    "import os\n\ndef TEST():\n    assert os.environ['API_TOKEN']",
                    command="python -m pytest -q --tb=short",
                ),
            )
        ],
    ),
    Family(
        "nested-pytest-plugins",
        "non-top-level conftest",
        "pytest_plugins is set in a nested conftest.py. Move it to the conftest.py at the project root.",
        [
            plugins("tests/api", "pytest_plugins = ['pytester']", "pytest"),
            plugins("packages/cli/tests", "import pytest\n\npytest_plugins = 'pytester'", "python -m pytest -q"),
            plugins("src/shop/checks", "pytest_plugins = ('anyio.pytest_plugin',)", "pytest -ra src tests"),
        ],
        [
            Unseen(
                "unknown-hook",
                "unknown hook",
                Case(PASSING, {"conftest.py": "def pytest_setup(config):\n    pass\n"}, "pytest -q"),
                alike=False,
            )
        ],
    ),
    Family(
        "excinfo-for-exception",
        "'ExceptionInfo' object has no attribute",
        "pytest.raises gives an ExceptionInfo, not the exception. Read the attribute from its .value.",
        [
            "def TEST():\n    with pytest.raises(SystemExit) as caught:\n        raise SystemExit(2)\n"
            "    assert caught.code == 2",
            "class ApiError(Exception):\n    status_code = 404\n\nclass TestLookup:\n    def TEST(self):\n"
            "        with pytest.raises(ApiError) as exc_info:\n            raise ApiError\n"
            "        assert exc_info.status_code == 404",
            "def TEST():\n    with pytest.raises(ValueError) as e:\n        int('x')\n"
            "    assert 'literal' in e.args[0]",
        ],
        [
            Unseen(
                "request-without-param",
                "'SubRequest' object has no attribute",
                Case(
                    "@pytest.fixture\ndef backend(request):\n    return request.param\n\ndef TEST(backend):\n    pass",
                    command="pytest -ra",
                ),
            ),
            Unseen(
                "capture-without-stdout",
                "'CaptureResult' object has no attribute",
                "def TEST(capsys):\n    print('hi')\n    assert capsys.readouterr().stdout == 'hi'",
            ),
        ],
    ),
    around(
        "fixture-called",
        Unseen(
            "fixture-yields-twice",
            "more than one 'yield'",
            "@pytest.fixture\ndef role():\n    yield 'admin'\n    yield 'guest'\n\ndef TEST(role):\n    pass",
            alike=False,
        ),
    ),
    around("option-cov", Unseen("option-headed", "arguments: --headed", options("--headed --browser=firefox"))),
]
