import pytest

from tests.slow.released.versions import SEED, unpack


@pytest.fixture(scope="session")
def released(tmp_path_factory):
    return unpack(tmp_path_factory.mktemp("released"))


@pytest.fixture(scope="session")
def old_notebooks(released, tmp_path_factory):
    folder = tmp_path_factory.mktemp("notebooks")
    released.lenetbook("notebooks", folder)
    return folder


@pytest.fixture(scope="session")
def old_course(released, tmp_path_factory):
    folder = tmp_path_factory.mktemp("course")
    released.lenetbook("assignments", released.root / "assignments", folder, "--seed", SEED, "--no-verify")
    return folder
