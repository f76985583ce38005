"""Chapter 22's widget and picture: right gradients, the chapter's mistakes, and text that is never run."""

import random
import re

import pytest
import torch

from lenetbook.exercises import engine
from lenetbook.widgets.gates import MISTAKES, Gates
from lenetbook.widgets.parts.formula import Formula
from lenetbook.widgets.parts.graph import HEIGHT, WIDTH, Box, Graph
from lenetbook.widgets.recorded import draw_graph
from tests.book.test_widgets import assert_sound

TWO_PATHS = "p = a * b; q = p + c; E = p * q"
IN_TORCH = {name: getattr(torch, name) for name in ["tanh", "sigmoid", "exp", "log", "relu"]}


def at_the_end(widget):
    widget.act("step", 99)
    moment, _ = widget.backwards(widget.formula.forward(widget.given)[1])
    return {value.name: grad for value, grad in zip(widget.formula.values, moment.grads, strict=True)}


@pytest.mark.parametrize(
    "formula",
    [
        TWO_PATHS,
        "o = sigmoid(w * x - b); E = (o - y)^2",
        "z = tanh(w * x); E = (w * z - y)^2 / 2",
        "E = -log(sigmoid(a / b)) + exp(-a)",
        "E = max(a, b) * relu(a - c) + relu(c)^-1.5",
        "E = a * a * a",
    ],
)
def test_the_gradients_are_pytorchs(formula):
    widget = Gates()
    widget.act("typed", formula)
    inputs = {name: torch.tensor(value, requires_grad=True) for name, value in widget.given.items()}
    exec(formula.replace("^", "**"), names := IN_TORCH | {"max": torch.maximum} | inputs)
    names["E"].backward()
    for step in range(2 * len(widget.formula.gates) + 2):
        widget.act("step", step)
        assert_sound(widget)
    found = at_the_end(widget)
    assert [found[name] for name in inputs] == pytest.approx([x.grad.item() for x in inputs.values()], 1e-3)
    assert "Nudging each input gives the same" in widget.html


@pytest.mark.parametrize(
    ("mistake", "p", "a"), [("none", 16, 48), ("replace", 6, 18), ("early", 16, 30), ("stale", 38, 162)]
)
def test_each_mistake_gives_the_chapters_numbers_and_nudging_finds_it(mistake, p, a):
    widget = Gates(TWO_PATHS)
    widget.act("mistake", list(MISTAKES.values()).index(mistake))
    found = at_the_end(widget)
    assert (found["p"], found["a"]) == (p, a)
    assert ("Nudging disagrees" in widget.html) == (mistake != "none")


def test_pointing_at_a_gate_shows_its_work_in_the_present_pass():
    widget = Gates(TWO_PATHS)
    widget.hover("gate2")
    assert "p = a × b = <b>6</b>" in widget.html and widget.step == 3
    widget.set(step=4, gate2=True)
    assert "a.grad = 0 + 16 × 3 = <b>48</b>" in widget.html


def test_a_corner_is_explained():
    widget = Gates()
    widget.act("at_c", 0)
    widget.act("step", 99)
    assert "has a corner here" in widget.html


@pytest.mark.parametrize(
    ("typed", "words"),
    [
        ("", "Type a formula"),
        ("print(1)", "print is not a gate"),
        ("import os", "Give each part one name"),
        ("a.real", "cannot be drawn"),
        ("<b>a</b>", "cannot hold &lt;"),
        ("2a + b", "as in 2 * a"),
        ("(a + b", "brackets do not match"),
        ("a +", "Is a sign or a value missing?"),
        ("a * 0,5", "Use a point"),
        ("e^a", "write exp(a)"),
        ("max(a)", "max(a, b)"),
        ("a = a + 1", "already has a value"),
        ("p = a * b; E = a + b", "E does not use p"),
        ("a", "needs at least one gate"),
        ("1 + 2", "from 1 to 6 inputs"),
        ("+".join("a" * 12), "room for 8"),
    ],
)
def test_what_cannot_be_drawn_is_explained_and_the_last_formula_stays(typed, words, capsys):
    widget = Gates()
    widget.act("typed", typed)
    assert words in widget.html and "E = s × m" in widget.html
    assert not capsys.readouterr().out


@pytest.mark.parametrize("typed", ["log(-a)", "a / (a - 2)", "exp(exp(exp(a)))", "(-a)^0.5"])
def test_a_value_that_does_not_exist_is_named(typed):
    widget = Gates(typed)
    widget.act("step", 99)
    assert re.search("E = .* at these inputs", widget.html)


def test_any_text_gives_a_picture_or_advice():
    chance, widget, drawn = random.Random(0), Gates(), set()
    pieces = [*"aabbc02", *"+-*/^", "+a", "*b", "-c", "tanh(a)", "log(", "max(a,", ")", "(", "p=", ";", "."]
    for _ in range(1500):
        widget.act("typed", "".join(chance.choices(pieces, k=chance.randint(1, 6))))
        widget.act("step", chance.randrange(12))
        drawn.add(tuple(widget.formula.values))
        assert_sound(widget)
    assert len(drawn) > 50


@pytest.mark.parametrize("upright", [False, True])
def test_no_box_covers_another(upright):
    values = Formula("p = a * b; q = tanh(p + c) * a; E = max(p, q) + b * q").values
    centres = Graph([Box("", "", "", value.inputs) for value in values], upright).centres
    for n, (x, y) in enumerate(centres):
        assert all(abs(x - a) > WIDTH or abs(y - b) > HEIGHT for a, b in centres[:n])


def test_a_recorded_graph_is_drawn_with_the_readers_names_as_text():
    a = engine.Tracked(3.0)
    engine.backward(E := a * a)
    html = draw_graph(E, **{"<i>": a}).html
    assert "grad 6" in html and "&lt;i&gt;" in html and "<i>" not in html
    with pytest.raises(ValueError, match="not its value"):
        draw_graph(E.value)
    with pytest.raises(ValueError, match="room for 20"):
        draw_graph(sum([a] * 30))
