"""How long the book takes to build: from cold, unchanged, and after an edit to one chapter or one module.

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

EDITS = {
    "a chapter's code": ("chapters/part2/10-s2.md", "```{code-cell}\n1 + 1\n```"),
    "the grader": ("lib/lenetbook/coursework/grading.py", "# Edited."),
    "one widget": ("lib/lenetbook/widgets/s2.py", "# Edited."),
}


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
        print(f"From cold (target: under 300): {timed_build(project):.0f} s", flush=True)
        print(f"With no change: {timed_build(project):.0f} s", flush=True)
        for what, (name, addition) in EDITS.items():
            with (project / name).open("a", encoding="utf-8") as file:
                file.write(f"\n{addition}\n")
            print(f"After editing {what}: {timed_build(project):.0f} s", flush=True)


if __name__ == "__main__":
    main()
