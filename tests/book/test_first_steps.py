"""The widgets of chapters 0, 1, 3 and 4 show the right numbers."""

import re
from itertools import product

import numpy as np
import pytest

from lenetbook import mlp
from lenetbook.exercises import backpropagation
from lenetbook.gradcheck import numeric_gradient
from lenetbook.widgets import descent
from lenetbook.widgets.backprop import STEPS, WEIGHTS, BackpropSteps, step_of
from lenetbook.widgets.hidden_space import CAPTIONS, HiddenSpace
from lenetbook.widgets.perceptron import LearningPerceptron, Perceptron
from lenetbook.widgets.shapes import SHAPES, Shapes


def words(widget):
    return re.sub(r"<[^>]*>", "", widget.html.replace("</div>", "\n"))


def evaluate(arithmetic):
    return eval(arithmetic.translate(str.maketrans({"×": "*", "−": "-", "²": "**2", ",": ""})))


@pytest.mark.parametrize("operator", [0, 1], ids=["add", "multiply"])
def test_shapes_agrees_with_numpy_for_every_pair(operator):
    widget, shapes = Shapes(), list(SHAPES.values())
    widget.act("operator", operator)
    for a, b in product(range(len(shapes)), repeat=2):
        widget.act("first", a)
        widget.act("second", b)
        try:
            result = (np.add, np.matmul)[operator](np.ones(shapes[a]), np.ones(shapes[b]))
        except ValueError:
            assert "ValueError" in words(widget)
            continue
        assert f"A {widget.operator} B, {result.shape}" in words(widget)
        for cell in [name for name in widget.controls if name.startswith("cell")]:
            widget.act(cell)
            left, right = words(widget).strip().splitlines()[-1].split(" = ")
            assert evaluate(left) == evaluate(right)


def test_the_perceptron_solves_and_and_or_but_not_xor():
    widget = Perceptron()
    assert "4 of 4" in words(widget)
    widget.act("task", 1)
    assert "2 of 4" in words(widget)
    widget.act("u0", -0.5)
    assert "4 of 4" in words(widget)
    widget.act("task", 2)
    assert "3 of 4" in words(widget)


def test_a_pattern_on_the_line_gives_0_despite_rounding():
    widget = Perceptron()
    for name, value in [("u0", -0.3), ("u1", 0.1), ("u2", 0.2)]:
        widget.act(name, value)
    assert "3 of 4" in words(widget)


def test_pointing_at_a_place_works_out_its_sum():
    widget = Perceptron()
    widget.hover("probe", (1, 4))
    assert "s = −1.5 + 1×0.25 + 1×1.5 = 0.25, so o&nbsp;=&nbsp;1" in words(widget)
    assert "lw-marked" not in widget.html
    widget.act("probe-left")  # from C, where it rests
    assert "x = (0.75, 0)" in words(widget)


def test_pointing_at_a_place_shows_where_the_hidden_layer_takes_it():
    widget = HiddenSpace().set(activation="tanh", solve=True, probe=(4, 4))  # midway between the patterns
    assert "x = (0.5, 0.5) gives the hidden sums (1, −1), and lands on z = (0.76, −0.76)" in words(widget)
    assert "= 0.52, so o&nbsp;=&nbsp;1" in words(widget)


def played(widget, most):
    widget.act("play")
    while "tick" in widget.controls and len(widget.history) <= most:
        widget.act("tick")
    return words(widget)


def test_the_rule_makes_the_correction_that_the_chapter_works_out_and_settles_on_or():
    widget = LearningPerceptron()
    widget.act("next")
    assert "nothing changes" in words(widget)
    widget.act("next")
    assert "u = (−0.5, 1, −1) + (1, 0, 1) = (0.5, 1, 0)" in words(widget)
    assert "At x = (0, 1)" in words(widget)
    assert "Finished" in played(widget, 12) and widget.u.tolist() == [-0.5, 1, 1]
    assert not widget.playing and "next" not in widget.controls
    widget.act("restart")
    assert widget.html == LearningPerceptron().html


@pytest.mark.parametrize(("task", "ending"), [(0, "Finished"), (1, "Finished"), (2, "A cycle")])
def test_from_any_start_the_rule_settles_on_and_and_or_and_cycles_on_xor(task, ending):
    widget = LearningPerceptron()
    widget.act("task", task)
    for start in [*product([-3, 3], repeat=3), (0.1, 0.2, -0.3), (0, 0, 0)]:
        for i, value in enumerate(start):
            widget.act(f"u{i}", value)
        assert ending in (played(widget, 80) if "play" in widget.controls else words(widget))
        assert np.abs(widget.u).max() <= widget.reach


def test_raising_one_bias_separates_xor():
    widget = HiddenSpace()
    assert "B, C, D" in words(widget) and "3 of 4" in words(widget)
    widget.act("u0", -1.5)
    assert "B, C, D" not in words(widget) and "4 of 4" in words(widget)


@pytest.mark.parametrize("caption", CAPTIONS)
def test_every_activation_has_a_solution_unless_there_is_none(caption):
    widget = HiddenSpace()
    widget.act("activation", list(CAPTIONS).index(caption))
    if caption == "none":
        assert "solve" not in widget.controls
    else:
        widget.act("solve")
        assert "4 of 4" in words(widget)


def test_descent_begins_with_the_step_that_the_chapter_works_out():
    shown = words(descent.Descent())
    assert "(−2.000) = 0.200" in shown and "(−4.000) = 0.400" in shown
    assert "from 2.500 to 0.920" in shown


def test_descent_crawls_converges_and_diverges():
    widget = descent.Descent()
    widget.act("rate", 0.01)
    assert widget.losses[-1] > 0.15 and (np.diff(widget.losses) < 0).all()
    widget.act("rate", 0.3)
    assert "After 40 steps, E is 0.100" in words(widget)
    widget.act("rate", 0.48)
    assert (np.diff(widget.losses) > 0).all()
    widget.act("rate", 0.6)
    assert "Diverged" in words(widget)


def test_one_pattern_at_a_time_reaches_the_valley_but_does_not_settle():
    widget = descent.Descent()
    widget.act("batch", 2)
    assert widget.losses[20:].max() < 0.5 and np.ptp(widget.losses[20:]) > 0.02


def test_descent_starts_where_it_is_told_and_its_rings_are_level():
    widget = descent.Descent()
    widget.act("start", (0, 0))
    assert widget.path[0].tolist() == [-0.8, 2.2]
    assert np.allclose(descent.loss(descent.contour(0.5)), 0.5)
    u = widget.path[0]
    assert np.allclose(widget.gradients[0], numeric_gradient(lambda: descent.loss(u), u))


@pytest.mark.parametrize("edits", [{}, {"y1": 0, "y2": 0.5}, {"x1": 0, "x2": 1}, {"x1": 3, "weight": 1.125}])
def test_each_line_of_backpropagation_adds_up_and_matches_nudging(edits):
    widget = BackpropSteps()
    for name, value in edits.items():
        widget.act(name, value)
    for step, (kind, *_) in enumerate(STEPS, 1):
        widget.act("step", step)
        (line,) = re.findall(r"(?m)^(?:∂E/∂u\d+ = .*?)?= (.*)", words(widget))
        working, result = re.split("[=≈] ", line)
        assert evaluate(working) == pytest.approx(evaluate(result), abs=0.002)
        if kind == "gradient":
            assert re.search(r"places, (\S+)\. Nudging the weight gives \1\.", words(widget))


def test_play_sends_values_forwards_and_then_deltas_backwards():
    widget, ways = BackpropSteps(), []
    for event in ["play", *["tick"] * (len(STEPS) - 2)]:
        widget.act(event)
        moves = re.findall(r"--from:translate\(([\d.]+)px[^;]*;transform:translate\(([\d.]+)px", widget.html)
        ways.append({"→" if float(start) < float(end) else "←" for start, end in moves})
        kind, layer, j, _ = STEPS[widget.step - 1]
        arrived = sum(flow.after for flow in widget.working()[1])
        if kind == "value":
            assert arrived == pytest.approx(widget.trace.sums[layer - 1][j - 1])
        elif (kind, layer) == ("delta", 1):
            slope = 1 - widget.trace.values[1][j - 1] ** 2
            assert arrived * slope == pytest.approx(widget.deltas[0][j - 1])
    assert ways[:3] == [{"→"}] * 3 and ways[11:13] == [{"←"}] * 2
    assert not widget.playing and "update" in widget.controls


def test_the_inputs_that_chapter_4_tries_give_zero_gradients_and_small_deltas():
    assert not BackpropSteps().set(x1=0, x2=1).dU[0][:, 1].any()
    usual, flat = (np.abs(one.deltas[0]) for one in (BackpropSteps(), BackpropSteps().set(x1=3, x2=3)))
    assert flat.max() < usual.max() / 5


def test_a_hidden_node_whose_outgoing_weights_are_edited_to_0_has_no_delta():
    widget = BackpropSteps()
    widget.act("step", step_of("delta", 1, 1))
    widget.act("edit201")
    widget.act("weight", 0)
    widget.act("chosen", list(WEIGHTS).index("u²₂₁"))
    widget.act("weight", 0)
    assert widget.U[1][:, 1].tolist() == [0, 0] and " = 0.000\n" in words(widget)


@pytest.mark.parametrize("entry", ["", 10])
def test_an_entry_that_cannot_be_used_changes_nothing(entry):
    widget = BackpropSteps()
    widget.act("x1", entry)
    assert widget.x.tolist() == [2, -1] and "so it is still 2" in words(widget)


def test_the_update_waits_for_every_gradient():
    widget = BackpropSteps()
    widget.act("step", step_of("delta", 2, 1))
    assert "update" not in widget.controls and words(widget).count("?") == 12
    widget.act("step", 99)
    assert "?" not in words(widget)
    widget.act("update")
    assert "0.4241 → 0.2855" in words(widget)
    widget.act("reset")
    assert widget.html == BackpropSteps().html


def test_the_faulty_step_of_the_exercise_still_lowers_the_loss():
    U, x, y = mlp.example()
    after = backpropagation.step(*U, x, y, 0.5, early=True, twice=True)
    assert mlp.loss(mlp.forward(after, x), y) < mlp.loss(mlp.forward(U, x), y)
