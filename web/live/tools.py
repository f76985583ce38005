"""Node, npm and a build cache that several builds can share at once."""

import hashlib
import shutil
import subprocess
import time
from collections.abc import Callable, Mapping
from pathlib import Path

from filelock import FileLock

HERE = Path(__file__).resolve().parent
WEB = HERE.parent
NODE_MODULES = WEB / "node_modules"
CACHE = WEB.parent / "_build" / "live"
UNUSED_SECONDS = 3600  # an older version is deleted once no build has used it for this long

Files = Mapping[str, bytes]


def run(program: str, *arguments: str | Path, stdin: str = "") -> str:
    """Run a program in web/ and return what it printed."""
    executable = shutil.which(program)
    if executable is None:
        raise RuntimeError(f"building the website needs Node.js with npm, but {program} is not on PATH")
    done = subprocess.run(
        [executable, *arguments],
        cwd=WEB,
        input=stdin,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )
    if done.returncode:
        raise RuntimeError(f"{program} {' '.join(map(str, arguments))} failed:\n{done.stderr[-3000:]}")
    return done.stdout


def npm_install() -> None:
    """Make node_modules match the lock file."""
    wanted = (WEB / "package-lock.json").read_bytes()
    installed = NODE_MODULES / ".installed-lock.json"
    with lock("npm"):
        if not installed.exists() or installed.read_bytes() != wanted:
            run("npm", "ci", "--ignore-scripts", "--no-audit", "--no-fund")
            installed.write_bytes(wanted)


def lock(name: str) -> FileLock:
    CACHE.mkdir(parents=True, exist_ok=True)
    return FileLock(CACHE / f"{name}.lock")


def read(root: Path, *patterns: str) -> dict[str, bytes]:
    """The matching files under `root`, by relative path."""
    paths = sorted(path for pattern in patterns for path in root.glob(pattern))
    return {
        path.relative_to(root).as_posix(): path.read_bytes()
        for path in paths
        if path.is_file() and "__pycache__" not in path.parts
    }


def write(root: Path, files: Files) -> None:
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content)


def digest(files: Files) -> str:
    total = hashlib.sha256()
    for name, content in sorted(files.items()):
        total.update(name.encode() + hashlib.sha256(content).digest())
    return total.hexdigest()[:12]


def version_of(modules: list[str], sources: Files) -> str:
    """A digest of those modules' files among `sources`."""
    paths = [module.replace(".", "/") + end for module in modules for end in (".py", "/__init__.py")]
    return digest({path: sources[path] for path in paths if path in sources})


def cached(kind: str, inputs: Files, build: Callable[[Path], None]) -> Path:
    """A folder named after the hash of `inputs`. `build` fills it, unless an earlier build has."""
    folder = CACHE / f"{kind}-{digest(inputs)}"
    with lock(kind):
        if not folder.exists():
            draft = CACHE / f"draft-{kind}"
            shutil.rmtree(draft, ignore_errors=True)
            draft.mkdir()
            build(draft)
            draft.rename(folder)
        folder.touch()
        for other in CACHE.glob(f"{kind}-*"):
            if time.time() - other.stat().st_mtime > UNUSED_SECONDS:
                shutil.rmtree(other)
    return folder
