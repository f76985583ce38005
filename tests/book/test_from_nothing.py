"""Chapter 23: what its checks and widgets say to a reader's right, wrong, borrowed and slow code."""

import builtins
import linecache
import random
import re
from html import unescape
from itertools import count

import numpy as np
import pytest

from lenetbook import LeNet5, Network, mnist
from lenetbook.book.cells import guarded
from lenetbook.book.source import chapter_files, code_cells, read
from lenetbook.exercises import check
from lenetbook.exercises.authorship import written
from lenetbook.widgets import your_code
from lenetbook.widgets.your_code import YourPad, YourTraining
from tests.book.test_widgets import assert_sound

(CHAPTER,) = (path for path in chapter_files() if path.stem.startswith("23"))
CELLS = list(code_cells(read(CHAPTER)))
SOLUTIONS = {
    re.search(r"def (\w+)", cell.source)[1]: cell.source.partition("\ncheck(")[0].removeprefix("@borrowed\n")
    for cell in CELLS
    if cell.source.startswith("@borrowed")
}
(START,) = (
    cell.source.partition("\ntrain_images")[0] for cell in CELLS if "def first_weights" in cell.source
)
SEVEN = [[[0.25, 0.2], [0.75, 0.2], [0.45, 0.85]]]
FILES = count()


def run(code, names):
    """As a notebook does, so that the code's lines can be quoted."""
    file = f"<cell {next(FILES)}>"
    linecache.cache[file] = len(code), None, code.splitlines(keepends=True), file
    exec(compile(code, file, "exec"), names)


def reader(**changes):
    """The names of a reader who wrote every step as printed, but for an (old, new) in some."""
    names = {"__name__": "__main__"}
    run(CELLS[0].source + "\n" + START, names)
    for step, code in SOLUTIONS.items():
        old, new = changes.get(step, ("", ""))
        assert old in code
        run(code.replace(old, new, 1), names)
    return names


def verdict(step, **changes):
    return check(f"from_nothing.{step}", reader(**changes)[step])


def pad(**changes):
    names = reader(**changes)
    return YourPad(names["forward"], names["paper"])


def trainer(digits=2_000, **changes):
    names = reader(**changes)
    data = (part[:digits] for part in mnist.sample("train"))
    return YourTraining(names["train"], names["forward"], names["first_weights"](0), *data)


def words(widget):
    assert_sound(widget)
    return unescape(re.sub("<[^>]*>", "", widget.html))


def train_on(widget):
    widget.act("play")
    while widget.playing:
        widget.step()
    widget.refresh()


def test_every_step_starts_blank_and_every_solution_is_labelled(capsys):
    stubs = [cell.source for cell in CELLS if cell.is_exercise and "def " in cell.source]
    assert len(stubs) == len(SOLUTIONS) == 15
    for stub, step in zip(stubs, SOLUTIONS, strict=True):
        run(stub, names := {})
        assert not written(names[step])
        assert capsys.readouterr().out == f"Not written yet: {step}.\n"


@pytest.mark.parametrize(
    ("step", "change", "said"),
    [
        (
            "forward",
            ('["S4"] = squash(a)', '["S4"] = a'),
            ["S2 and C3. The first layer that differs is S4", "sums"],
        ),
        (
            "forward",
            ('states["S2"], kernels', 'states["S2"], params["C3.weight"]'),
            ["is C3", "`keep_links`"],
        ),
        ("forward", ('params["C5.bias"]', 'paper["C5.bias"]'), ["other weights", "differs is C5"]),
        ("forward", ("    kernels = ", "    return states\n    kernels = "), ['`states["C3"]` is missing']),
        ("forward", ("return states", 'return states["output"]'), ["should return a dictionary"]),
        ("forward", ('(states["C3"], params', '(states["S2"], params'), ["Line 14", "inside `subsample`"]),
        (
            "backward",
            ('squash_backward(dx, states["S4"])', "dx"),
            ["F6 and C5. The first layer that differs is S4"],
        ),
        ("backward", ("keep_links(dkernels, TABLE_I)", "dkernels"), ["differs is C3", "twice"]),
        ("backward", ('keep_links(params["C3.weight"], TABLE_I)', 'params["C3.weight"]'), ["is S2", "twice"]),
        ("train", ("-=", "+="), ["uphill"]),
        ("train", ("    return", "        return"), ["after the first digit"]),
        ("train", ("return params, answers", "return params"), ["a pair"]),
    ],
)
def test_a_slip_is_named_at_the_first_layer_that_it_changes(step, change, said):
    result = verdict(step, **{step: change})
    assert not result and all(part in result.message for part in said), result


@pytest.mark.parametrize(
    ("step", "earlier", "change", "layer"),
    [
        ("forward", "subsample", (" + bias[:, None, None]", ""), "S2"),
        ("backward", "convolve_backward", ("+= copies", "= copies"), "S2"),
        ("train", "squash_backward", ("S / A", "S"), ""),
    ],
)
def test_a_fault_in_an_earlier_step_is_traced_to_it(step, earlier, change, layer):
    message = verdict(step, **{earlier: change}).message
    assert f"It uses `{earlier}`, which does not pass" in message
    assert not layer or f"differs is {layer}" in message


@pytest.mark.parametrize("slip", ["weight *= table.T[:, :, None, None]", "weight[~table.T] = 0"])
def test_masking_the_networks_own_kernels_is_refused(slip):
    change = "return weight * table.T[:, :, None, None]", f"{slip}\n    return weight.copy()"
    result = verdict("keep_links", keep_links=change)
    assert not result and "changes the `weight` that it was given" in result.message


@pytest.mark.parametrize(("seconds", "digits"), [(0.001, 7), (0.6, 4)])
def test_slow_code_gets_short_frames_and_advice(monkeypatch, seconds, digits):
    """The clock is a counter: each frame takes `seconds`."""
    monkeypatch.setattr(your_code, "perf_counter", count(0, seconds).__next__)
    widget = trainer()
    for control in ("play", "tick", "tick", "tick", "tick"):
        widget.act(control)
    assert len(widget.wrong) == digits
    advice = re.search("about 30 minutes. The next section, “(.*)”", words(widget))
    assert bool(advice) == (seconds > your_code.SLOW)
    assert not advice or f"\n## {advice[1]}\n" in CHAPTER.read_text(encoding="utf-8")


def test_the_pad_waits_for_the_readers_own_digit_and_reads_it():
    widget = pad()
    assert "Waiting for a digit" in words(widget)
    widget.act("strokes", SEVEN)
    assert "Your code reads 7" in words(widget) and "Every layer agrees" in words(widget)


def test_the_pad_shows_what_the_readers_code_computes_even_if_it_is_wrong():
    widget = pad(rbf=("return ", "return -"))
    assert "Your code reads 4" in words(widget) and "differs is output" in words(widget)


@pytest.mark.parametrize(
    ("change", "said", "layers"),
    [
        (("    kernels = ", "    return states\n    kernels = "), "is missing", 3),
        (('["C5"] = squash(a)', '["C5"] = a * np.nan'), "differs is C5", 5),
        (('["C5"] = squash(a)', '["C5"] = squash(a).ravel()'), "Store C5 as maps", 7),
        (("return states", "raise ValueError('<img src=x>')"), "<img src=x>", 0),
        (("return states", "return 'seven'"), "a dictionary", 0),
    ],
)
def test_the_pad_draws_the_layers_that_it_can_and_explains_the_rest(change, said, layers):
    widget = pad(forward=change)
    text = unescape(widget.html)
    assert "No answer yet" in text and said in text and len(widget.states) == layers
    assert "<img src=x>" not in widget.html


def test_a_partly_borrowed_network_is_not_called_the_readers():
    names = reader(convolve=("def ", "@borrowed\ndef "))
    widget = YourPad(names["forward"], names["paper"])
    widget.act("strokes", SEVEN)
    assert "Your code and ours read 7" in words(widget) and "with convolve borrowed" in words(widget)


def test_run_all_with_nothing_answered_says_whose_code_it_runs(monkeypatch, capsys):
    monkeypatch.setattr(builtins, "display", print, raising=False)
    names = {"__name__": "__main__"}
    for code in guarded(CELLS):
        if "YourPad(" in code:
            break
        run(code, names)
    assert "This is the book's solution running, not your code." in capsys.readouterr().out
    text = words(YourPad(names["forward"], names["paper"]))
    assert "Our code reads 7" in text and "Your code" not in text


def test_the_widget_trains_as_the_readers_loop_does_and_the_pad_reads_with_the_result(tmp_path):
    widget, names = trainer(), reader()
    widget.act("strokes", [[[0.5, 0.15], [0.5, 0.85]]])
    assert "Your code reads 1" not in words(widget)
    train_on(widget)
    assert "Your code reads 1" in words(widget) and "after 2,000 digits" in words(widget)

    images, labels = mnist.sample("train")
    params, answers = names["train"](names["first_weights"](0), images, labels, 0.0005)
    assert all(np.allclose(widget.params[name], params[name]) for name in params)
    assert f"{np.mean(answers[-500:] != labels[-500:]):.1%} error" in words(widget)
    LeNet5.from_params(params).save(tmp_path / "mine.npz")  # as the chapter advises
    assert Network.load(tmp_path / "mine.npz").error_rate(*mnist.sample("test")) < 0.2

    widget.act("restart")
    assert np.array_equal(widget.params["F6.weight"], names["first_weights"](0)["F6.weight"])


def test_a_run_pauses_at_the_chapters_length_and_can_go_on(monkeypatch):
    monkeypatch.setattr(your_code, "RUN", 40)
    widget = trainer(100)
    for seen in (40, 80, 100):
        train_on(widget)
        assert len(widget.wrong) == seen
    assert "play" not in widget.controls


def test_a_loop_that_fails_later_stops_and_keeps_its_weights(monkeypatch):
    monkeypatch.setattr(your_code, "perf_counter", lambda: 0)
    widget = trainer(train=("    answers = []", "    answers = []\n    assert len(images) < 3, 'too many'"))
    train_on(widget)
    assert "too many" in words(widget) and len(widget.wrong) == 25
    assert np.isfinite(widget.params["C1.weight"]).all()


def test_a_wrong_loop_is_explained_before_it_is_run():
    assert "uphill" in words(trainer(train=("-=", "+=")))


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("make", [pad, trainer])
def test_the_controls_in_any_order(make):
    widget, chance = make(), random.Random(0)
    for _ in range(50):
        name = chance.choice(list(widget.controls))
        widget.act(name, chance.choice(widget.controls[name].extremes))
        assert_sound(widget)
