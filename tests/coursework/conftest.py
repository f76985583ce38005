import pytest

from lenetbook.cli import main
from tests.coursework.making import QUICK_START, SEED, SOURCES

exec(QUICK_START)


@pytest.fixture(scope="session")
def course(tmp_path_factory):
    out = tmp_path_factory.mktemp("course") / "강의 자료"
    assert main(["assignments", str(SOURCES), str(out), "--seed", str(SEED), "--no-verify"]) == 0
    return out
