"""What an installation gets."""

import ast
import re
import subprocess
import sys
import tarfile
import tomllib
import zipfile
from importlib.metadata import packages_distributions, version
from pathlib import Path

from hatchling.build import build_sdist, build_wheel
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

import scrubin

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
SOURCES = [path for path in (ROOT / "src").rglob("*.*") if path.is_file() and "__pycache__" not in path.parts]


def names(requirements):
    return {canonicalize_name(Requirement(each).name) for each in requirements}


def imported(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield node.module.partition(".")[0]


def test_a_wheel_built_from_the_sdist_has_every_file(tmp_path, monkeypatch):
    monkeypatch.chdir(ROOT)
    with tarfile.open(tmp_path / build_sdist(str(tmp_path))) as sdist:
        sdist.extractall(tmp_path / "source", filter="data")
    monkeypatch.chdir(next((tmp_path / "source").iterdir()))
    with zipfile.ZipFile(tmp_path / build_wheel(str(tmp_path))) as wheel:
        packed = {name for name in wheel.namelist() if ".dist-info/" not in name}
    assert packed == {path.relative_to(ROOT / "src").as_posix() for path in SOURCES}
    assert {"scrubin/web/static/index.html", "scrubin/packs/box-trainer/heads.safetensors"} < packed


def test_what_is_imported_is_declared_and_the_reverse():
    modules = {name for path in SOURCES if path.suffix == ".py" for name in imported(path)}
    optional = {"cotracker", "ray", "timm"}
    homes = packages_distributions()
    used = {canonicalize_name(homes[name][0]) for name in modules - sys.stdlib_module_names - optional - {"scrubin"}}
    assert used | {"num2words", "onnxscript"} == names(PROJECT["dependencies"])  # Other libraries import these for us.


def test_the_lock_fits_the_declared_ranges():
    locked = dict(re.findall(r"^([\w-]+)==(\S+)", (ROOT / "constraints.txt").read_text(), re.MULTILINE))
    for each in map(Requirement, PROJECT["dependencies"] + PROJECT["optional-dependencies"]["dev"]):
        assert each.name == "torch" or locked[canonicalize_name(each.name)] in each.specifier


def test_every_public_name_imports():
    assert all(getattr(scrubin, name) for name in scrubin.__all__)


def test_the_command_line_starts_without_its_heavy_libraries():
    command = [sys.executable, "-X", "importtime", "-m", "scrubin", "--version"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert result.stdout == f"scrubin {version('scrubin')}\n"
    assert not re.findall(r"\| +(numpy|av|torch)$", result.stderr, re.MULTILINE)
