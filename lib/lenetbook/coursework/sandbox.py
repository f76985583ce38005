"""The command that starts Python inside bubblewrap, where it sees the Python installation and one job."""

import os
import shutil
import site
import subprocess
import sys
from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1]
SCRATCH_BYTES = 256 * 2**20
SYSTEM = ["/bin", "/lib", "/lib64", "/usr/bin", "/usr/lib", "/usr/lib64", "/usr/local/lib"]
SYSTEM += ["/etc/ld.so.cache", "/etc/alternatives"]

NO_SANDBOX = """\
students' code is run only inside a sandbox, and {reason}
Ways forward, which all give the same CSV:
  Linux             install bubblewrap: sudo apt install bubblewrap
  Windows           run this command in WSL2, with bubblewrap installed there
  macOS or Windows  run it in a Linux container (the instructor's guide shows how)
  trusted work      add --no-sandbox: each notebook can then read and change your files"""


def require_sandbox() -> None:
    if sys.platform != "linux" or not shutil.which("bwrap"):
        raise OSError(NO_SANDBOX.format(reason="this computer has no bubblewrap."))
    trial = subprocess.run([*_bubblewrap(), sys.executable, "-c", ""], capture_output=True, text=True)
    if trial.returncode != 0:
        reason = f"bubblewrap cannot start one here ({trial.stderr.strip()})."
        raise OSError(NO_SANDBOX.format(reason=reason))


def python_command(job: Path, sandboxed: bool) -> tuple[list[str], dict[str, str]]:
    """The command and the environment that run `runner` on the files in `job`."""
    runner = [sys.executable, "-X", "utf8", "-P", "-m", "lenetbook.coursework.runner"]
    settings = {"PYTHONHASHSEED": "0", "MPLBACKEND": "Agg", "OMP_NUM_THREADS": "1"}
    settings |= {"OPENBLAS_NUM_THREADS": "1", "VECLIB_MAXIMUM_THREADS": "1"}
    if not sandboxed:
        scratch = dict.fromkeys(["TMPDIR", "IPYTHONDIR"], str(job))
        return [*runner, str(job)], {**os.environ, **settings, **scratch}

    (job / "hosts").write_text("127.0.0.1 localhost\n", encoding="utf-8")  # Otter logs over loopback
    mounts = ["--ro-bind", str(job), "/job", "--ro-bind", str(job / "hosts"), "/etc/hosts"]
    search_path = os.pathsep.join(["/library", *_site_packages()])
    settings |= {"HOME": "/tmp", "PATH": "/usr/bin:/bin", "LANG": "C.UTF-8", "PYTHONPATH": search_path}
    return [*_bubblewrap(*mounts), *runner, "/job"], settings


def _site_packages() -> list[str]:
    personal = [site.getusersitepackages()] if site.ENABLE_USER_SITE else []
    return personal + site.getsitepackages()


def _bubblewrap(*mounts: str) -> list[str]:
    command = [str(shutil.which("bwrap")), "--unshare-all", "--cap-drop", "ALL"]
    command += ["--die-with-parent", "--new-session", "--proc", "/proc", "--dev", "/dev"]
    for scratch in ("/tmp", "/dev/shm"):
        command += ["--size", str(SCRATCH_BYTES), "--tmpfs", scratch]

    # Only parts of each prefix: `python -m venv .` makes the whole course folder a prefix.
    python = [Path(prefix, part) for prefix in (sys.base_prefix, sys.prefix) for part in ("bin", "lib")]
    python += [Path(sys.base_prefix, "lib64"), Path(sys.prefix, "lib64"), Path(sys.prefix, "pyvenv.cfg")]
    python.append(Path(getattr(sys, "_base_executable", sys.executable)).resolve().parent)
    for path in dict.fromkeys([*SYSTEM, *map(str, python), *_site_packages()]):
        command += ["--ro-bind-try", path, path]
    command += ["--ro-bind", str(PACKAGE), "/library/lenetbook", *mounts]
    return [*command, "--remount-ro", "/dev", "--remount-ro", "/", "--chdir", "/tmp"]
