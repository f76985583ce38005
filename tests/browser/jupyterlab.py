"""A real JupyterLab, which serves every test's `tmp_path`."""

import json
import os
import secrets
import subprocess
import sys
import time
from contextlib import contextmanager

import nbformat
from playwright.sync_api import expect

from tests.browser.reader import WIDE, Reader

PYTHON = os.environ.get("LAB_PYTHON", sys.executable)  # to try another version of JupyterLab
# Nothing here may ask the internet for news, updates or extensions.
OPTIONS = [
    "--no-browser",
    "--allow-root",
    "--ip=127.0.0.1",
    "--port=0",
    "--LabApp.news_url=",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    "--LabApp.extension_manager=readonly",
]
SETTINGS = {
    "notebook-extension/tracker": {"windowingMode": "none"},
    "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
}


@contextmanager
def started(home, root):
    """It keeps its own files in `home`. Gives its address, its token and the `root` that it serves."""
    for plugin, values in SETTINGS.items():
        file = home / "JUPYTERLAB_SETTINGS_DIR" / "@jupyterlab" / f"{plugin}.jupyterlab-settings"
        file.parent.mkdir(parents=True)
        file.write_text(json.dumps(values), encoding="utf-8")
    folders = ["JUPYTERLAB_SETTINGS_DIR", "JUPYTERLAB_WORKSPACES_DIR", "IPYTHONDIR"]
    folders += [f"JUPYTER_{kind}_DIR" for kind in ("CONFIG", "DATA", "RUNTIME")]
    token = secrets.token_hex()
    variables = os.environ | {name: str(home / name) for name in folders} | {"JUPYTER_TOKEN": token}
    with subprocess.Popen([PYTHON, "-m", "jupyterlab", *OPTIONS], cwd=root, env=variables) as server:
        try:
            # The server writes this page after the file that holds its address.
            while not list(home.glob("*/jpserver-*-open.html")):
                assert server.poll() is None, "JupyterLab did not start"
                time.sleep(0.2)
            details = json.loads(next(home.glob("*/jpserver-*.json")).read_text(encoding="utf-8"))
            yield details["url"], token, root
        finally:
            server.terminate()


@contextmanager
def opened(browser, lab, notebook):
    """A page that shows it, in a workspace of its own."""
    url, token, root = lab
    address = f"lab/workspaces/{secrets.token_hex(4)}/tree/{notebook.relative_to(root).as_posix()}"
    with browser.new_context(viewport=WIDE) as context:
        yield Reader(context, url).open(f"{address}?token={token}")


@contextmanager
def run_in_lab(browser, lab, folder, codes):
    """Run All on a notebook of these cells. Gives their widgets."""
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    notebook = nbformat.v4.new_notebook(metadata=kernel, cells=list(map(nbformat.v4.new_code_cell, codes)))
    nbformat.write(notebook, folder / "widgets.ipynb")

    with opened(browser, lab, folder / "widgets.ipynb") as page:
        expect(page.locator("#jp-main-statusbar")).to_contain_text("Idle")
        page.get_by_role("menuitem", name="Run", exact=True).click()
        page.locator(".lm-Menu [data-command$=':run-all']").click()
        outputs = page.locator(".jp-OutputArea-output:has(.lw)")
        expect(outputs).to_have_count(len(codes))
        yield outputs
