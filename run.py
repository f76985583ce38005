"""Sets up .venv if need be, then runs one task: python run.py [TASK]

(none)        build the book and serve it on 127.0.0.1
build         write the site to _build/html
pdf           the same, with a PDF of the whole book
lab           open your own copies of the notebooks in JupyterLab
test          ruff, mypy, the strict build, nbval, unit tests and browser tests
test-install  slower checks: clean installs, other Pythons, an older ipywidgets
bench [NAME]  our figures beside the peers': network, pictures, page, grading or book
"""

import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
BENCHMARKS = ["network", "pictures", "page", "grading", "book"]

BUILD = ["web.build"]
PYTEST = ["pytest", "-n", "2", "--dist", "loadscope"]
TASKS = {
    "serve": [[*BUILD, "--serve"]],
    "build": [BUILD],
    "pdf": [[*BUILD, "--pdf"]],
    "lab": [["lenetbook", "notebooks", "my-notebooks"], ["jupyterlab", "--allow-root", "my-notebooks"]],
    "test": [
        ["ruff", "check"],
        ["ruff", "format", "--check"],
        ["mypy"],
        BUILD,
        [*PYTEST, "--nbval", "--nbval-current-env", "_build/html/notebooks"],
        ["web.browser"],
        [*PYTEST, "--ignore", "tests/install"],
    ],
    "test-install": [BUILD, ["pytest", "tests/install"]],
    "bench": [BUILD],
}


def run(*command: "str | Path") -> None:
    path = os.pathsep.join([str(PYTHON.parent), os.environ.get("PATH", "")])
    variables = {**os.environ, "PATH": path, "PYTHONUTF8": "1"}
    if "--nbval" in command:  # notebooks run side by side, so each keeps to one thread
        variables.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    process = subprocess.Popen(command, cwd=ROOT, env=variables)
    while process.returncode is None:
        try:
            process.wait()
        except KeyboardInterrupt:  # the command gets Ctrl-C too, and may have work to save
            continue
    if process.returncode:
        sys.exit(process.returncode)


def set_up() -> None:
    """Install the pinned environment, unless exactly this one is already there."""
    recipe = b"".join((ROOT / name).read_bytes() for name in ("requirements.txt", "pyproject.toml"))
    wanted, stamp = hashlib.sha256(recipe + bytes(ROOT)).hexdigest(), VENV / "installed"
    if PYTHON.exists() and stamp.exists() and stamp.read_text() == wanted:
        return
    print("Setting up .venv. This happens once, and takes a few minutes.", flush=True)
    if subprocess.run([sys.executable, "-m", "venv", VENV], stdout=subprocess.DEVNULL).returncode:
        sys.exit("Install Python's venv module (on Debian or Ubuntu: apt install python3-venv).")
    run(PYTHON, "-m", "pip", "install", "--quiet", "-r", "requirements.txt")
    run(PYTHON, "-m", "pip", "install", "--quiet", "--no-deps", "--no-build-isolation", "--editable", ".")
    stamp.write_text(wanted)


def need_sandbox() -> None:
    """The grading tests and benchmark run under bubblewrap, which only Linux has."""
    if sys.platform != "linux" or shutil.which("bwrap"):
        return
    if os.geteuid() != 0 or not shutil.which("apt-get"):
        sys.exit("Install bubblewrap (on Debian or Ubuntu: sudo apt install bubblewrap).")
    run("apt-get", "update")
    run("apt-get", "install", "--yes", "bubblewrap")


def main(task: str = "serve", *names: str) -> None:
    if task in ("-h", "--help"):
        print(__doc__)
        return
    if task not in TASKS or not set(names) <= set(BENCHMARKS if task == "bench" else []):
        sys.exit(__doc__)
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("Install Python 3.11 or newer, from https://www.python.org/downloads/")
    if task != "lab" and not (shutil.which("node") and shutil.which("npm")):
        sys.exit("Install Node.js with npm, from https://nodejs.org/ (python run.py lab works without it).")
    if task in ("test", "bench"):
        need_sandbox()
    set_up()
    benchmarks = [[f"bench.{name}"] for name in names or BENCHMARKS] if task == "bench" else []
    for step in TASKS[task] + benchmarks:
        run(PYTHON, "-m", *step)


if __name__ == "__main__":
    main(*sys.argv[1:])
