"""The files that the site offers: the wheel, the notebooks, the assignments, their zip and the figures."""

import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, ZipFile

from lenetbook.book.first_cell import LATEST, setup_cell, wheel_requirement
from lenetbook.book.notebook import convert
from lenetbook.coursework.handouts import student_notebooks
from web import address, figures
from web.execute import ROOT, Outputs

SETTINGS = (ROOT / "pyproject.toml").read_text(encoding="utf-8")
VERSION = tomllib.loads(SETTINGS)["project"]["version"]
FIRST_VERSION = "0.1.0"  # its notebooks, which readers have saved, install its wheel by name


def wheel(folder: Path, version: str = VERSION) -> Path:
    """Today's library under any version, since pip refuses a wheel that has only been renamed."""
    with TemporaryDirectory() as temporary:
        project = Path(temporary)
        for name in ("lib", "chapters", "docs"):
            shutil.copytree(ROOT / name, project / name, ignore=shutil.ignore_patterns("__pycache__"))
        for name in ("README.md", "LICENSE", ".gitignore"):
            shutil.copy(ROOT / name, project)
        settings = re.sub(r'(?m)^version = ".*"', f'version = "{version}"', SETTINGS)
        (project / "pyproject.toml").write_text(settings, encoding="utf-8")
        hatch = [sys.executable, "-m", "hatchling", "build", "--target", "wheel"]
        subprocess.run([*hatch, "--directory", folder], cwd=project, check=True, capture_output=True)
    (built,) = folder.glob(f"*-{version}-*.whl")
    return built


def write(site: Path, chapters: dict[Path, Outputs], version: str = VERSION) -> None:
    url, latest, setup = address.site(), wheel(site / "wheel", version), ""
    if url:
        if version != FIRST_VERSION:
            wheel(site / "wheel", FIRST_VERSION)
        requirement = wheel_requirement(f"{url}/wheel/{latest.name}")
        (site / LATEST).write_text(f"{requirement}\n", encoding="utf-8")
        setup = setup_cell(f"{url}/{LATEST}", version=version)
    notebooks = site / "notebooks"
    notebooks.mkdir()
    for chapter, outputs in chapters.items():
        text = convert(chapter, outputs, url or "..", version)
        (notebooks / f"{chapter.stem}.ipynb").write_text(text, encoding="utf-8")
    assignments = student_notebooks(ROOT / "assignments", site / "assignments", setup)
    with ZipFile(site / address.ZIP, "w", ZIP_DEFLATED) as archive:
        for path in [*sorted(notebooks.iterdir()), *assignments]:
            archive.write(path, path.relative_to(site))
    figures.write(site, chapters)
