import shutil
import subprocess
import sys
import zipfile
from importlib.metadata import distributions

from packaging.specifiers import SpecifierSet

from tests.support import ROOT

FOLDERS = {"bus": "mindbus", "projections": "mindbus/projections", "workers": "mindbus/workers", "cli": "mindbus/cli"}


def test_the_wheel_holds_every_source_file_under_one_package(tmp_path):
    for folder in FOLDERS:
        shutil.copytree(ROOT / folder, tmp_path / folder, ignore=shutil.ignore_patterns("__pycache__"))
    for file in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / file, tmp_path)
    expected = {
        f"{package}/{path.relative_to(tmp_path / folder)}"
        for folder, package in FOLDERS.items()
        for path in (tmp_path / folder).rglob("*")
        if path.is_file()
    }
    subprocess.run(
        [sys.executable, "-m", "build", "--wheel", "--no-isolation"], cwd=tmp_path, check=True, capture_output=True
    )
    with zipfile.ZipFile(next((tmp_path / "dist").glob("*.whl"))) as wheel:
        assert {name for name in wheel.namelist() if ".dist-info/" not in name} == expected


def test_the_pinned_versions_install_on_the_oldest_python():
    pinned = [line.partition("==")[0] for line in (ROOT / "constraints.txt").read_text().split()]
    needs = {each.name: each.metadata.get("Requires-Python") or "" for each in distributions() if each.name in pinned}
    assert "fastembed" in needs
    assert [name for name, versions in needs.items() if "3.11.0" not in SpecifierSet(versions)] == []
