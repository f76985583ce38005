"""The loop, the recipes and the commands, on small data."""

from dataclasses import replace

import numpy as np
import pytest

from lenetbook import (
    RBF,
    Conv,
    Dense,
    Dropout,
    LeNet5,
    MaxPool,
    Network,
    ReLU,
    Sigmoid,
    Tanh,
    curves,
    mnist,
    optim,
    toy,
    train,
)
from lenetbook.cli import main
from lenetbook.curvature import diagonal_curvature
from lenetbook.datasets.splitting import mixed
from lenetbook.recipes import RECIPES

TRAINING, TEST = mnist.sample("train"), mnist.sample("test")


@pytest.mark.parametrize("name", ["paper", "paper-distorted", "fast", "best"])
def test_every_recipe_learns_and_one_seed_gives_one_result(name, tmp_path):
    recipe = replace(RECIPES[name], passes=2)
    runs = [train.Run(recipe, seed, TRAINING, TEST) for seed in (1, 1, 2)]
    first, again, other = (run.train() for run in runs)
    assert runs[0].curve.test_error[-1] < 0.35
    assert all((again.params[key] == value).all() for key, value in first.params.items())
    assert (other.params["C1.weight"] != first.params["C1.weight"]).all()
    assert first.dtype == np.float32 and (first.info["recipe"], first.info["seed"]) == (name, 1)
    first.save(tmp_path / "w.npz")  # which checks that C3 still follows Table I


def test_a_run_reads_fractions_as_it_reads_bytes_and_may_end_within_a_pass():
    recipe = replace(RECIPES["paper-distorted"], passes=1.5)
    images, labels = TRAINING[0][:200], TRAINING[1][:200]
    runs = [train.Run(recipe, 0, (values, labels), TEST) for values in (images, images / 255)]
    first, second = (run.train() for run in runs)
    assert (first.params["C1.weight"] == second.params["C1.weight"]).all()
    assert (runs[0].curve.patterns_seen, len(runs[0].curve.test_error)) == (300, 2)


@pytest.mark.parametrize(("init", "diverges"), [("literal", True), ("sqrt", False)])
def test_small_weights_hide_the_curvature_and_f6_saturates(init, diverges):
    """The cause that docs/training.md gives: only the initialisation differs here."""
    images, labels = TRAINING
    net = LeNet5(0, init)
    optimiser = optim.DiagonalLM(0.0005, diagonal_curvature(net, images[-500:], literal=True))
    assert (np.median(optimiser.curvature["C5.weight"]) < optimiser.mu / 100) == diverges
    steps = [train.train_step(net, optimiser, images[i], labels[i]) for i in range(200)]
    assert (np.mean([step.loss for step in steps[20:]]) > 2 * steps[0].loss) == diverges
    assert (np.mean(np.abs(net.feature_maps(images[0])["F6"]) > 1.7) > 0.8) == diverges


def test_the_papers_schedule():
    recipe = RECIPES["paper-literal"]
    rates = [recipe.rate(done * 60_000 / 1_200_000) for done in range(20)]
    assert rates == [5e-4] * 2 + [2e-4] * 3 + [1e-4] * 3 + [5e-5] * 4 + [1e-5] * 8


def test_diagonal_lm_by_hand():
    params = {"w": np.ones(2)}
    optim.DiagonalLM(0.0005, {"w": np.array([0.0, 0.98])}).step(params, {"w": np.full(2, 2.0)})
    assert params["w"] == pytest.approx([0.95, 0.999])


def test_orthogonalise_evens_out_the_singular_values():
    matrix = np.random.default_rng(0).normal(size=(6, 25)) * np.arange(1, 7)[:, None]
    strengths = np.linalg.svd(optim.orthogonalise(matrix), compute_uv=False)
    assert strengths.min() > 0.6 and strengths.max() < 1.25


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_a_step_on_broken_weights_says_so():
    net = LeNet5()
    net.params["F6.bias"][0] = np.nan
    with pytest.raises(train.Diverged):
        train.train_step(net, optim.SGD(0.1), TEST[0][:2], TEST[1][:2])


def test_train_then_evaluate(command, small_data, capsys):
    assert command("--seed", "3", "--curve", "c.json") == 0
    curve = curves.read("c.json")
    assert (curve.recipe, curve.seed, curve.status, curve.examples) == ("paper", 3, "finished", 2000)
    capsys.readouterr()
    assert main(["evaluate", "paper-seed3.npz", "--data", str(small_data)]) == 0
    assert f"test error {curve.test_error[-1]:.2%}" in capsys.readouterr().out


def test_validation_never_reads_the_test_set(command, small_data):
    for path in small_data.glob("t10k-*"):
        path.unlink()
    assert command("--validate", "--curve", "c.json") == 0
    assert (curves.read("c.json").held_out, curves.read("c.json").examples) == ("validation", 1666)


def test_the_literal_settings_diverge_and_training_stops(command, tmp_path, capsys):
    assert command("--recipe", "paper-literal", "--passes", "20", "--curve", "c.json") == 1
    assert "diverged" in capsys.readouterr().err
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["c.json"]
    assert (curves.read("c.json").status, curves.read("c.json").patterns_seen) == ("diverged", 2000)


def test_ctrl_c_keeps_the_work_and_spares_older_work(command, monkeypatch):
    def interrupt(optimiser, params, grads):
        params["F6.bias"] += 1
        params["C3.weight"] += 1  # half-way through a step, before Table I is applied again
        raise KeyboardInterrupt

    assert command("--out", "old.npz", "--curve", "old.json") == 0
    monkeypatch.setattr(optim.DiagonalLM, "step", interrupt)
    assert command("--out", "new.npz") == command("--out", "old.npz", "--curve", "old.json", "--force") == 130
    for name in ("new.npz", "old.interrupted.npz"):
        kept = LeNet5.load(name)
        assert kept.info["status"] == "interrupted" and kept.params["F6.bias"].any()
    assert LeNet5.load("old.npz").info["status"] == curves.read("old.json").status == "finished"
    assert curves.read("old.interrupted.json").status == "interrupted"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--recipe", "quick"], "choose from paper"),
        (["--seed", "-1"], "--seed"),
        (["--passes", "0"], "at least one pass"),
        (["--examples", "2001"], "from 1 to 2,000"),
        (["--out", "missing/w.npz"], "cannot write in the folder missing"),
        (["--out", "."], "is a folder"),
        (["--out", "mine.npz"], "already exists"),
        (["--out", "same", "--curve", "same"], "different files"),
        (["--data", "nowhere"], "no file or folder nowhere"),
    ],
)
def test_bad_options_get_one_line_before_any_training(command, tmp_path, capsys, options, message):
    (tmp_path / "out" / "mine.npz").write_bytes(b"mine")
    assert command(*options) == 1
    printed = capsys.readouterr()
    assert printed.out == "" and message in printed.err and printed.err.count("\n") == 1
    assert (tmp_path / "out" / "mine.npz").read_bytes() == b"mine"


@pytest.mark.parametrize("options", [["--validate"], ["--examples", "1000"]])
def test_data_sorted_by_class_is_mixed_before_it_is_cut(command, small_data, options):
    order = np.argsort(TRAINING[1], kind="stable")
    for name, values in zip(("images-idx3", "labels-idx1"), TRAINING, strict=True):
        header = bytes([0, 0, 8, values.ndim]) + np.array(values.shape, ">u4").tobytes()
        (small_data / f"train-{name}-ubyte.gz").write_bytes(header + values[order].astype("u1").tobytes())
    assert command(*options, "--passes", "3", "--curve", "c.json") == 0
    assert curves.read("c.json").test_error[-1] < 0.3


def test_mnist_is_mixed_already():
    assert (mixed(mnist.load("train")[1]) == np.arange(60_000)).all()


@pytest.mark.parametrize(
    "make",
    [
        LeNet5,
        lambda: Network((1, 28, 28), [Conv(8, 3, padding="same"), ReLU(), MaxPool(2), Dense(10)]),
        lambda: Network((784,), [Dense(50), Sigmoid(), Dropout(0.1), Dense(10), Sigmoid()]),
        lambda: Network((1, 32, 32), [Conv(6, 5, 2), Tanh(), Dense(30), Tanh(), RBF(10)]),
    ],
)
def test_fit_needs_no_settings(make, capsys):
    net = make()
    curve = train.fit(net, *TRAINING, validation=TEST)
    assert curve.status == "finished" and curve.test_error[-1] == net.error_rate(*TEST) < 0.16
    assert f"pass {len(curve.loss)}: {curve.describe()}" in capsys.readouterr().out
    assert len(repr(curve)) < 200


def test_fit_on_points_and_on_a_handful():
    X, labels = toy.points("spirals", 400)
    net = Network((2,), [Dense(32), ReLU(), Dense(32), ReLU(), Dense(2)])
    train.fit(net, X, labels, ["out", "in"], progress=False)
    assert net.error_rate(*toy.points("spirals", 400, seed=1)) < 0.1 and net.info["classes"] == ["out", "in"]
    net = LeNet5()
    train.fit(net, TRAINING[0][:3], TRAINING[1][:3], passes=1, progress=False)
    assert (net.params["F6.bias"] != 0).all()


def test_fit_goes_on_from_trained_weights_without_crying_divergence():
    net = LeNet5.pretrained("best")
    noisy = np.where(np.arange(2000) % 10, TRAINING[1], 0)
    assert train.fit(net, TRAINING[0], noisy, passes=2, progress=False).status == "finished"
    assert net.error_rate(*TEST) < 0.05


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"names": 3}, "as many names"),
        ({"passes": 0}, "at least one pass"),
        ({"batch": 0}, "batch"),
        ({"rate": -1}, "above 0"),
        ({"optimiser": optim.SGD}, r"SGD\(0.01\)"),
        ({"validation": (255 - TEST[0], TEST[1])}, "background"),
        ({"validation": (TEST[0], TEST[1][:5])}, "labels"),
    ],
)
def test_bad_settings_are_refused_before_any_training(settings, message):
    net = LeNet5()
    with pytest.raises(ValueError, match=message):
        train.fit(net, *TRAINING, **settings)
    assert not net.params["F6.bias"].any()
