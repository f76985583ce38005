"""One Chromium, the built book, and a small site of specimens for what no chapter should ever do."""

import os
from functools import partial

import pytest

from tests.browser import jupyterlab, specimens
from tests.browser.reader import SITE, Reader
from web.browser import chromium, serve
from web.live import tools

PREFIX = "/a/sub-path/"


@pytest.fixture(scope="package")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="package")
def book():
    assert (SITE / "index.html").exists(), f"there is no site in {SITE}: run `python run.py build` first"
    with serve(SITE, PREFIX) as host:
        yield host


# Workers go to and fro between packages, so whatever is slow to make lasts for the session.
@pytest.fixture(scope="session")
def specimen_site(tmp_path_factory):
    """Built by the first worker that needs it."""
    own = tmp_path_factory.getbasetemp()
    folder = (own.parent if "PYTEST_XDIST_WORKER" in os.environ else own) / "specimens 견본"
    with tools.lock("shared-specimens"):
        if not (folder / "built").exists():
            folder.mkdir(exist_ok=True)
            specimens.build(folder, specimens.pages())
            (folder / "built").touch()
    with serve(folder / "_build" / "html", PREFIX) as host:
        yield host


@pytest.fixture(scope="session")
def lab(tmp_path_factory):
    with jupyterlab.started(tmp_path_factory.mktemp("lab"), tmp_path_factory.getbasetemp()) as lab:
        yield lab


@pytest.fixture
def read(browser):
    """read(host, **options) gives a new reader, with a browser context of their own."""
    readers = []

    def start(host, **options):
        readers.append(Reader(browser.new_context(**options), host.url))
        return readers[-1]

    yield start
    for reader in readers:
        reader.page.context.close()


@pytest.fixture
def read_specimens(read, specimen_site):
    return partial(read, specimen_site)
