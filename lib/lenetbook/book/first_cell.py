"""The cell at the top of a published notebook, which installs the library."""

import importlib.metadata
import re

LATEST = "wheel/requirements.txt"  # on the site: an address that lasts, for a wheel whose name does not
SETUP = """\
# @title Installs the book's library, if this computer lacks it or has an older one
def install_the_library(requirement={requirement}, needed={needed}):
    import importlib.metadata
    import importlib.util
    import os
    import re
    import subprocess
    import sys

    def version(name):
        for found in importlib.metadata.distributions(name=name):
            return [int(number) for number in re.findall(r"\\d+", found.version)]
        return []

    before = {{name: version(name) for name in ("lenetbook", "numpy", "matplotlib", "anywidget")}}
    origin = getattr(importlib.util.find_spec("lenetbook"), "origin", None)
    if origin and "-packages" not in origin:  # a clone is never replaced
        if [] < before["lenetbook"] < needed:
            print("This notebook is newer than your clone. Run `git pull` there, then `python run.py lab`.")
        return
    if before["lenetbook"] >= needed and all(before.values()):
        return

    print("Installing the book's library. This can take a minute.")
    command = [sys.executable, "-m", "pip", "install", "--quiet", *requirement]
    pip = subprocess.run(command, capture_output=True, text=True, errors="replace")
    if pip.returncode:
        raise RuntimeError(f"The library could not be installed from {{requirement[-1]}}\\n{{pip.stderr}}")
    importlib.invalidate_caches()
    print("Installed.")
    if not before["anywidget"] and "google.colab" not in sys.modules and "VSCODE_PID" not in os.environ:
        print("To see the widgets, restart Jupyter itself, not just the kernel: quit it and start again.")
    if any(name in sys.modules and version(name) != before[name] for name in before):
        raise RuntimeError("An older version is still loaded. Restart the kernel, and run this again.")


install_the_library()"""


def setup_cell(address: str, version: str = "") -> str:
    """`address` is a wheel's, or a site's LATEST. By default the notebook asks for our own `version`."""
    requirement = ["-r", address] if address.endswith(".txt") else [wheel_requirement(address)]
    version = version or importlib.metadata.version("lenetbook")
    return SETUP.format(requirement=requirement, needed=list(map(int, re.findall(r"\d+", version))))


def wheel_requirement(address: str) -> str:
    """Never the bare name, which is not ours on PyPI, nor `torch`, which on Linux brings all of CUDA."""
    return f"lenetbook[plots] @ {address}"
