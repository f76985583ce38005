"""The released version and today's, each run in a process that has only that version's library."""

import io
import json
import os
import subprocess
import sys
import tarfile
from dataclasses import dataclass
from pathlib import Path

import pytest

COMMIT = "4f6f2eb"  # version 0.1.0
SEED = 482913  # the one in its guide for instructors
ROOT = Path(__file__).resolve().parents[3]
COMMAND = "from lenetbook.cli import main; raise SystemExit(main())"


@dataclass(frozen=True)
class Version:
    root: Path

    @property
    def proof(self):
        """A line of Python that fails on any other copy of the library."""
        path = str(self.root / "lib" / "lenetbook" / "__init__.py")
        return f"import lenetbook, os; assert os.path.samefile(lenetbook.__file__, {path!r}), 'other library'"

    @property
    def variables(self):
        return os.environ | {"PYTHONPATH": str(self.root / "lib"), "PYTHONUTF8": "1"}

    def attempt(self, code, *arguments, cwd=None):
        command = [sys.executable, "-c", f"{self.proof}\n{code}", *map(str, arguments)]
        return subprocess.run(command, cwd=cwd, env=self.variables, capture_output=True, encoding="utf-8")

    def python(self, code, *arguments, cwd=None):
        """What the code prints."""
        run = self.attempt(code, *arguments, cwd=cwd)
        assert run.returncode == 0, f"{code}\n{arguments}\n{run.stdout[-2000:]}{run.stderr[-3000:]}"
        return run.stdout

    def ask(self, code, *arguments, cwd=None):
        """The value that the code leaves in `answer`."""
        printed = self.python(f"{code}\nimport json; print(json.dumps(answer))", *arguments, cwd=cwd)
        return json.loads(printed.splitlines()[-1])

    def lenetbook(self, *arguments, cwd=None):
        return self.python(COMMAND, *arguments, cwd=cwd)


TODAY = Version(ROOT)


def git(*arguments):
    run = subprocess.run(["git", *arguments], cwd=ROOT, capture_output=True)
    if run.returncode:
        pytest.fail(
            f"These tests read commit {COMMIT} from git's history. In a shallow clone, run "
            f"`git fetch --unshallow`; in place of a download, make a clone.\n{run.stderr.decode()}",
            pytrace=False,
        )
    return run.stdout


def released_names(folder):
    """The Markdown files that a folder had, without their endings."""
    paths = git("ls-tree", "-r", "--name-only", COMMIT, folder).decode().splitlines()
    return sorted(Path(path).stem for path in paths if path.endswith(".md"))


def unpack(folder):
    with tarfile.open(fileobj=io.BytesIO(git("archive", COMMIT))) as archive:
        archive.extraction_filter = getattr(tarfile, "data_filter", None)  # Python 3.11.4 and later
        archive.extractall(folder)
    return Version(folder)
