"""More pytest cases."""

from benchmarks.error_cases.model import Case, Family, Unseen, around
from benchmarks.error_cases.pytest import options

FAMILIES = [
    Family(
        "fixture-snapshot",
        "fixture 'snapshot' not found",
        "The snapshot fixture comes from syrupy. Install it with the test dependencies.",
        [
            "def TEST(snapshot):\n    assert {'id': 1} == snapshot",
            "@pytest.fixture\ndef golden(snapshot):\n    return snapshot(name='page')\n\ndef TEST(golden):\n"
            "    assert '<p>' == golden",
            Case(
                "class TestUsage:\n    def TEST(self, capsys, snapshot):\n"
                "        assert capsys.readouterr().out == snapshot",
                command="pytest -q --tb=short",
            ),
        ],
        [
            Unseen("fixture-qtbot", "'qtbot' not found", "def TEST(qtbot):\n    qtbot.wait(1)"),
            Unseen("self-outside-class", "'self' not found", "def TEST(self):\n    assert 1 + 1 == 2"),
        ],
    ),
    Family(
        "side-effect-used-up",
        "StopIteration",
        "The mock is called more often than its side_effect list has items. Give it one item for each call.",
        [
            Case(
                "from unittest.mock import Mock\n\ndef TEST():\n    fetch = Mock(side_effect=['a', 'b'])\n"
                "    assert [fetch(page) for page in range(3)]",
                command="pytest --tb=short",
            ),
            Case(
                "import time\nfrom unittest import mock\n\ndef elapsed():\n    start = time.process_time()\n"
                "    return time.process_time() - start\n\ndef TEST():\n"
                "    with mock.patch('time.process_time', side_effect=[10.0]):\n        assert elapsed() == 2",
                command="python -m pytest -q --tb=short",
            ),
            Case(
                "from unittest.mock import MagicMock\n\n@pytest.fixture\ndef job():\n    job = MagicMock()\n"
                "    job.status.side_effect = ['queued', 'running']\n    return job\n\nclass TestPolling:\n"
                "    def TEST(self, job):\n        while job.status() != 'done':\n            pass",
                command="pytest -x -ra --tb=short tests",
            ),
        ],
        [
            Unseen(
                "next-without-match",
                "StopIteration",
                "def TEST():\n    admin = next(name for name in ['guest'] if name == 'admin')\n    assert admin",
            ),
            Unseen(
                "dict-differs",
                "Differing items",
                "def TEST():\n    assert dict(role='guest', id=1) == {'role': 'admin', 'id': 1}",
                alike=False,
            ),
        ],
    ),
    Family(
        "input-under-capture",
        "reading from stdin while output is captured",
        "The code under test calls input(). Replace builtins.input with monkeypatch, so that it returns the answer.",
        [
            Case(
                "def confirm():\n    return input('Continue? ') == 'y'\n\ndef TEST():\n    assert confirm()",
                command="pytest",
            ),
            "class Wizard:\n    def __init__(self):\n        self.name = input('Project name: ').strip()\n\n"
            "@pytest.fixture\ndef wizard():\n    return Wizard()\n\ndef TEST(wizard):\n    assert wizard.name",
            "class TestMenu:\n    def TEST(self):\n        choice = int(input())\n        assert choice in range(4)",
        ],
        [
            Unseen(
                "stdin-without-descriptor",
                "has no fileno",
                "import os, sys\n\ndef TEST():\n    assert not os.isatty(sys.stdin.fileno())",
            ),
        ],
    ),
    Family(
        "argparse-reads-pytest-arguments",
        "unrecognized arguments",
        "parse_args() reads pytest's own command line. Pass it an explicit list of arguments, or patch sys.argv.",
        [
            Case(
                "import argparse\n\ndef TEST():\n    parser = argparse.ArgumentParser()\n"
                "    parser.add_argument('--limit', default=5)\n    assert parser.parse_args().limit == 5",
                command="pytest --tb=short tests",
            ),
            Case(
                "from cli import main\n\ndef TEST():\n    assert main() == 0",
                {
                    "cli.py": "from argparse import ArgumentParser\n\n\ndef main():\n"
                    "    ArgumentParser(prog='sync').parse_args()\n    return 0\n"
                },
                "python -m pytest -q -x --tb=short",
            ),
            Case(
                "import argparse\n\n@pytest.fixture\ndef flags():\n    reader = argparse.ArgumentParser('train')\n"
                "    reader.add_argument('--epochs', type=int)\n    return reader.parse_args()\n\n"
                "class TestDefaults:\n    def TEST(self, flags):\n        assert flags.epochs is None",
                command="pytest -ra --tb=short -k Defaults",
            ),
        ],
        [
            Unseen(
                "argparse-bad-choice",
                "invalid choice",
                Case(
                    "import argparse\n\ndef TEST():\n    parser = argparse.ArgumentParser()\n"
                    "    parser.add_argument('--format', choices=['csv', 'json'])\n"
                    "    assert parser.parse_args(['--format', 'xml'])",
                    command="pytest --tb=short tests",
                ),
            ),
        ],
    ),
    Family(
        "plain-mock-in-with",
        "'Mock' object does not support the context manager",
        "A plain Mock has no __enter__ or __exit__. Use MagicMock for an object that is used in a with statement.",
        [
            Case(
                "from unittest.mock import Mock\n\ndef count(db):\n    with db.cursor() as cursor:\n"
                "        return cursor.fetchone()\n\ndef TEST():\n    assert count(Mock())",
                command="python -m pytest tests",
            ),
            "from unittest import mock\n\n@pytest.fixture\ndef lock():\n    return mock.Mock()\n\ndef TEST(lock):\n"
            "    with lock:\n        pass",
            "import tarfile\nfrom unittest.mock import Mock\n\nclass TestBackup:\n    def TEST(self, monkeypatch):\n"
            "        monkeypatch.setattr(tarfile, 'open', Mock())\n        with tarfile.open('a.tar') as archive:\n"
            "            archive.getnames()",
        ],
        [
            Unseen(
                "generator-in-with",
                "'generator' object does not support",
                "def transaction():\n    yield 1\n\ndef TEST():\n    with transaction() as cursor:\n"
                "        assert cursor",
            ),
            Unseen(
                "fixture-cycle",
                "recursive dependency",
                "@pytest.fixture\ndef user(team):\n    return 1\n\n@pytest.fixture\ndef team(user):\n    return 2\n\n"
                "def TEST(user):\n    pass",
                alike=False,
            ),
        ],
    ),
    Family(
        "skip-at-module-level",
        "Using pytest.skip outside of a test",
        "pytest.skip is called while the module is imported. Pass allow_module_level=True to skip the whole file.",
        [
            "import os\n\nif not os.getenv('RUN_E2E'):\n    pytest.skip('end-to-end only')\n\ndef TEST():\n    pass",
            "try:\n    import winreg\nexcept ImportError:\n    pytest.skip('needs Windows')\n\nclass TestRegistry:\n"
            "    def TEST(self):\n        assert winreg",
            "from pathlib import Path\n\nSAMPLES = list(Path('samples').glob('*.wav'))\nif not SAMPLES:\n"
            "    pytest.skip(reason='no samples')\n\ndef TEST():\n    assert SAMPLES",
        ],
        [
            Unseen(
                "skipif-without-reason",
                "specify reason=STRING",
                "import os\n\n@pytest.mark.skipif(not os.getenv('RUN_E2E'))\ndef TEST():\n    pass",
            ),
            Unseen("yield-in-test", "'yield' keyword is allowed in fixtures", "def TEST():\n    yield 1", alike=False),
        ],
    ),
    around("option-cov", Unseen("option-alluredir", "arguments: --alluredir", options("--alluredir=results"))),
]
