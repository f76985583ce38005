"""The files that the site offers: the wheel, the notebooks, the assignments and a zip of them."""

import subprocess
import sys
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from lenetbook.book.notebook import convert, setup_cell
from lenetbook.book.source import read
from lenetbook.coursework.handouts import student_notebooks
from web import address
from web.execute import ROOT, Outputs


def wheel(folder: Path) -> Path:
    command = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", str(folder)]
    subprocess.run(command, cwd=ROOT, check=True, capture_output=True)
    (built,) = folder.glob("*.whl")
    return built


def write(site: Path, chapters: dict[Path, Outputs]) -> None:
    url, name = address.site(), wheel(site / "wheel").name
    wheel_url = f"{url}/wheel/{name}" if url else ""
    notebooks = site / "notebooks"
    notebooks.mkdir()
    for chapter, outputs in chapters.items():
        text = convert(read(chapter), outputs, url, wheel_url)
        (notebooks / f"{chapter.stem}.ipynb").write_text(text, encoding="utf-8")
    first_cell = setup_cell(wheel_url, {"plots": "matplotlib"}) if url else None
    assignments = student_notebooks(ROOT / "assignments", site / "assignments", first_cell)
    with ZipFile(site / address.ZIP, "w", ZIP_DEFLATED) as archive:
        for path in [*sorted(notebooks.iterdir()), *assignments]:
            archive.write(path, path.relative_to(site))
