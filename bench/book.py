"""How long the book takes to build: from cold, unchanged, and after an edit to one chapter.

It works on a copy of the project. Packages from pip and npm are already downloaded.
"""

import os
import shutil
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from web.execute import ROOT

EDITED = "chapters/part2/10-s2.md"


def timed_build(project: Path) -> float:
    variables = os.environ | {"PYTHONPATH": str(project / "lib")}
    start = time.perf_counter()
    subprocess.run(
        [sys.executable, "-m", "web.build"], cwd=project, env=variables, check=True, capture_output=True
    )
    return time.perf_counter() - start


def main() -> None:
    with TemporaryDirectory() as folder:
        project = Path(folder) / "book"
        shutil.copytree(
            ROOT, project, symlinks=True, ignore=shutil.ignore_patterns(".venv", ".git", "_build")
        )
        print(f"Build from cold:          {timed_build(project):5.0f} s (target: under 300)", flush=True)
        print(f"Build with no change:     {timed_build(project):5.0f} s", flush=True)
        with (project / EDITED).open("a", encoding="utf-8") as chapter:
            chapter.write("\n```{code-cell}\n1 + 1\n```\n")
        print(f"Build after editing code: {timed_build(project):5.0f} s (target: under 30)")


if __name__ == "__main__":
    main()
