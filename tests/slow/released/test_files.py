"""Weights and curves that the released version shipped or saved mean the same today."""

import shutil

import numpy as np
import pytest

from tests.slow.released.versions import TODAY

DATA = "lib/lenetbook/data"
SHORT = ["--passes", "1", "--examples", "2000"]
SAVE = """
import numpy as np
from lenetbook import LeNet5

LeNet5(seed=3, init="modern").save("untrained.npz")
net = LeNet5.pretrained("best").astype(np.float64)
net.params["F6.bias"] += 1e-12
net.info["note"] = ["노트", {"rate": 0.5}]
net.save("edited.npz")
"""
READ_WEIGHTS = """
import sys
from lenetbook import LeNet5, mnist

images, answer = mnist.sample("test")[0], {}
for path in sys.argv[1:]:
    net = LeNet5.load(path)
    params = {k: [v.dtype.name, v.tolist()] for k, v in net.params.items()}
    answer[path] = [params, net.info, net.predict(images).tolist(), net.penalties(images).tolist()]
"""
READ_CURVES = """
import dataclasses, sys
from lenetbook import curves

answer = {path: dataclasses.asdict(curves.read(path)) for path in sys.argv[1:]}
"""


@pytest.fixture(scope="module")
def saved(released, tmp_path_factory):
    folder = tmp_path_factory.mktemp("saved")
    (folder / "data").mkdir()
    for path in released.root.glob(f"{DATA}/mnist/sample-*"):
        shutil.copy(path, folder / "data" / path.name.removeprefix("sample-"))
    runs = {"paper": ["--validate"], "fast": ["--data", "data"], "best": ["--seed", "2"]}
    for recipe, options in runs.items():
        options += ["--recipe", recipe, "--curve", f"{recipe}.json", *SHORT]
        released.lenetbook("train", *options, cwd=folder)
    released.python(SAVE, cwd=folder)
    return folder


def test_weights_keep_their_parameters_notes_and_answers(released, saved):
    paths = [*released.root.glob(f"{DATA}/weights/*.npz"), *saved.glob("*.npz")]
    then, now = (version.ask(READ_WEIGHTS, *paths) for version in (released, TODAY))
    assert len(then) == 8
    for path, (*exact, penalties) in then.items():
        assert now[path][:-1] == exact, path
        np.testing.assert_allclose(now[path][-1], penalties, rtol=1e-4, atol=1e-3)


def test_evaluate_gives_the_same_error(released, saved):
    for arguments in (["paper-seed0.npz"], ["fast-seed0.npz", "--data", "data"], ["paper"]):
        then, now = (version.lenetbook("evaluate", *arguments, cwd=saved) for version in (released, TODAY))
        assert now == then


def test_curves_keep_every_field(released, saved):
    paths = [*released.root.glob(f"{DATA}/curves/*.json"), *saved.glob("*.json")]
    then, now = (version.ask(READ_CURVES, *paths) for version in (released, TODAY))
    assert len(then) == 25
    assert now == then
