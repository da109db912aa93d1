import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).parents[1]
PACKAGES = ("crawlers", "crf", "pipeline", "schemas")


def test_the_wheel_holds_every_file_and_its_metadata(tmp_path):
    for package in PACKAGES:
        shutil.copytree(ROOT / package, tmp_path / package, ignore=shutil.ignore_patterns("__pycache__"))
    sources = {path.relative_to(tmp_path).as_posix() for path in tmp_path.rglob("*") if path.is_file()}
    for name in ("setup.cfg", "pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, tmp_path)
    (tmp_path / "crf/__pycache__").mkdir()
    (tmp_path / "crf/__pycache__/compiled.nbc").touch()
    command = [sys.executable, "-m", "build", "--wheel", "--no-isolation"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)

    with zipfile.ZipFile(next(tmp_path.glob("dist/*.whl"))) as wheel:
        assert {name for name in wheel.namelist() if ".dist-info" not in name} == sources
        details = "".join(wheel.read(name).decode() for name in wheel.namelist() if ".dist-info" in name)
    for line in (
        "Requires-Dist: luigi",
        'extra == "postgres"',
        "chaintree = pipeline.cli.main:main",
        "CC BY-SA",
    ):
        assert line in details


def test_the_shipped_models_stay_within_15_mb():
    assert sum(path.stat().st_size for path in (ROOT / "pipeline/models").iterdir()) <= 15e6


def test_help_and_planning_import_no_heavy_library():
    code = "import sys, pipeline.cli.main, pipeline.results; print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], check=True, capture_output=True, text=True).stdout
    assert not {"numpy", "luigi", "sqlalchemy", "scrapy"} & set(modules.split())
