"""Sets up .venv if need be, then runs one task: python run.py [TASK]

(none)        build the book and serve it on 127.0.0.1
build         write the site to _build/html
pdf           the same, with a PDF of the whole book
lab           open your own copies of the chapters and assignments in JupyterLab
test          ruff, mypy, the strict build, nbval, unit tests and browser tests
test-slow     slower checks: the last release's files, WebKit, the PDF, and those of test-install
test-install  clean installs, and other Pythons
bench [NAME]  our figures: network, pictures, datasets, page, frames, from_nothing, grading, scale or book
"""

import hashlib
import os
import re
import shutil
import sqlite3
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from itertools import count
from pathlib import Path

if sys.version_info < (3, 11):  # noqa: UP036
    sys.exit("Install Python 3.11 or newer, from https://www.python.org/downloads/")

import tomllib

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
PINS = "requirements.txt"
CPU_INDEX = "https://download.pytorch.org/whl/cpu"  # PyPI's PyTorch for Linux brings gigabytes of CUDA
BENCHMARKS = ["network", "pictures", "datasets", "page", "frames", "from_nothing", "grading", "scale", "book"]

BUILD = ["web.build"]
PYTEST = ["pytest", "-n", "2", "--dist", "loadscope"]
SLOW = ["tests/install", "tests/slow"]
TASKS = {
    "serve": [[*BUILD, "--serve"]],
    "build": [BUILD],
    "pdf": [[*BUILD, "--pdf"]],
    "test": [
        ["ruff", "check"],
        ["ruff", "format", "--check"],
        ["mypy"],
        BUILD,
        [*PYTEST, "--nbval", "--nbval-current-env", "_build/html/notebooks"],
        ["web.browser"],
        [*PYTEST, *(f"--ignore={folder}" for folder in SLOW)],
    ],
    "test-slow": [BUILD, ["pytest", *SLOW]],
    "test-install": [BUILD, ["pytest", "tests/install"]],
    "bench": [BUILD],
}

NO_TORCH = """\
PyTorch could not be installed, for the reason above. The usual causes:
  - It has no build for this computer (an Intel Mac, Windows on ARM) or for this version of Python.
  - On Windows, its file names are too long. Move this folder to a short path, such as C:\\book.
  - Its server cannot be reached. If pip is set to use a mirror, PyTorch comes from there.
Building the site needs it. `python run.py lab` does not, except for some cells of chapters 4, 21 and 24."""
NO_TOOLS = """\
The tools that build the site could not be installed, for the reason above. If this Python is newer than 3.14,
delete .venv and use an older one. `python run.py lab` works without them."""


def start(*command: "str | Path") -> subprocess.Popen[bytes]:
    path = os.pathsep.join([str(PYTHON.parent), os.environ.get("PATH", "")])
    variables = {**os.environ, "PATH": path, "PYTHONUTF8": "1"}
    if "--nbval" in command:  # notebooks run side by side, so each keeps to one thread
        variables.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    return subprocess.Popen(command, cwd=ROOT, env=variables)


def finish(process: subprocess.Popen[bytes]) -> None:
    while process.returncode is None:
        with suppress(KeyboardInterrupt):  # the command gets Ctrl-C too, and may have work to save
            process.wait()
    if process.returncode:
        sys.exit(process.returncode)


def run(*command: "str | Path") -> None:
    finish(start(*command))


def ask(*arguments: str) -> str:
    """What .venv's Python prints."""
    variables = {**os.environ, "PYTHONIOENCODING": "utf-8"}
    return subprocess.check_output([PYTHON, *arguments], env=variables, encoding="utf-8").strip()


def site_packages() -> Path:
    return Path(ask("-c", "import sysconfig; print(sysconfig.get_path('purelib'))"))


def pip(*arguments: str) -> bool:
    """Install, and say whether that worked. Compiling every module would take most of the time."""
    return start(PYTHON, "-m", "pip", "install", "--quiet", "--no-compile", *arguments).wait() == 0


def pinned_or_newest(install: Callable[..., bool]) -> bool:
    if install("--only-binary", ":all:", "--constraint", PINS):
        return True
    print(
        "The tested versions could not be installed. Trying the newest that suit this computer.", flush=True
    )
    return install("--prefer-binary")


def has_own_index() -> bool:
    """Whether a variable or a configuration file sends pip anywhere but PyPI."""
    setting = r"^(?:global|install|:env:)\.(?:index-url|extra-index-url|find-links|no-index)=['\"](.*).$"
    values = re.findall(setting, ask("-m", "pip", "config", "list"), re.MULTILINE)
    return any(
        value.rstrip("/").lower() not in ("", "0", "false", "https://pypi.org/simple") for value in values
    )


def install_library() -> bool:
    print("Installing the library and JupyterLab into .venv. This happens once.", flush=True)
    if subprocess.run([sys.executable, "-m", "venv", VENV], stdout=subprocess.DEVNULL).returncode:
        sys.exit("Install Python's venv module (on Debian or Ubuntu: apt install python3-venv).")
    for stamp in VENV.glob("*.done"):  # they may be another Python's
        stamp.unlink()
    folder = site_packages()
    installed = pinned_or_newest(lambda *options: pip(*options, "--editable", ".[lab]"))
    for link in folder.glob("*lenetbook.pth"):  # Python 3.11 misreads a path here that is not ASCII
        link.write_text(os.path.relpath(ROOT / "lib", folder))
    return installed


def install_torch() -> bool:
    print("Installing PyTorch, for chapters 4, 21 and 24.", flush=True)
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    torch = project["optional-dependencies"]["torch"]
    # The CPU index is asked alone: beside PyPI, its being out of reach would mean the CUDA build.
    index = ["--index-url", CPU_INDEX] if sys.platform == "linux" and not has_own_index() else []

    def install(*options: str) -> bool:
        try:
            return pip(*options, *index, "--no-deps", *torch) and pip(*options, *torch)
        finally:
            remove_broken_torch()

    remove_broken_torch()
    return pinned_or_newest(install)


def remove_broken_torch() -> None:
    """An install that stops halfway leaves a PyTorch that pip takes for whole, and that fails to import."""
    folder = site_packages()
    if not any(folder.glob("torch-*.dist-info/INSTALLER")):  # which pip writes after the wheel's own files
        for name in ("torch", "torchgen", "functorch", "torch-*.dist-info"):
            for path in folder.glob(name):
                shutil.rmtree(path, ignore_errors=True)


def install_tools() -> bool:
    print("Installing the tools that build and test the book.", flush=True)
    lines = (ROOT / PINS).read_text(encoding="utf-8").splitlines()
    if not pip(*(line for line in lines if line and not line.startswith(("#", "torch==")))):
        return False
    # Now, on every core, since the grading sandbox cannot keep what it compiles.
    start(PYTHON, "-W", "ignore", "-m", "compileall", "-qq", "-j0", site_packages()).wait()
    return True


@contextmanager
def turn_to_install() -> Iterator[None]:
    """Wait for any other run.py. SQLite has the standard library's only portable lock on a file."""
    VENV.mkdir(exist_ok=True)
    with closing(sqlite3.connect(VENV / "install.lock", timeout=1)) as lock:
        for attempt in count():
            try:
                lock.execute("BEGIN EXCLUSIVE")
                break
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                    raise
                if not attempt:
                    print("Waiting for another run.py to finish installing.", flush=True)
        yield


def once(install: Callable[[], bool]) -> bool:
    """Install one part, unless that has been done in this folder for exactly these requirements."""
    recipe = b"".join((ROOT / name).read_bytes() for name in (PINS, "pyproject.toml"))
    wanted, stamp = hashlib.sha256(recipe + bytes(ROOT)).hexdigest(), VENV / f"{install.__name__}.done"

    def done() -> bool:
        return PYTHON.exists() and stamp.exists() and stamp.read_text() == wanted

    if not done():
        with turn_to_install():
            if not done() and install():
                stamp.write_text(wanted)
    return done()


def lab() -> None:
    """PyTorch is most of the download and few chapters need it, so it arrives while JupyterLab runs."""
    run(PYTHON, "-m", "lenetbook", "notebooks", "my-notebooks")
    jupyter = start(PYTHON, "-m", "jupyterlab", "--allow-root", "my-notebooks")
    with suppress(KeyboardInterrupt):  # the next run tries again
        print("PyTorch is installed." if once(install_torch) else NO_TORCH, flush=True)
    finish(jupyter)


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
    if task not in (*TASKS, "lab") or not set(names) <= set(BENCHMARKS if task == "bench" else []):
        sys.exit(__doc__)
    if task != "lab" and not (shutil.which("node") and shutil.which("npm")):
        sys.exit("Install Node.js with npm, from https://nodejs.org/ (python run.py lab works without it).")
    if task.startswith(("test", "bench")):
        need_sandbox()
    if not once(install_library):
        sys.exit("The library could not be installed, for the reason above.")
    if task == "lab":
        return lab()
    if not once(install_torch):
        sys.exit(NO_TORCH)
    if not once(install_tools):
        sys.exit(NO_TOOLS)
    benchmarks = [[f"bench.{name}"] for name in names or BENCHMARKS] if task == "bench" else []
    for step in TASKS[task] + benchmarks:
        run(PYTHON, "-m", *step)


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit(130)
