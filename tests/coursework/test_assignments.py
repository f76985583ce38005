"""The six assignments: full marks for the solution, none for the blank, and the right loss for each slip."""

import shutil
import subprocess
import sys
import zipfile

import numpy as np
import pytest
from otter.test_files import ExceptionTestFile

from lenetbook.cli import main
from lenetbook.coursework import checks
from lenetbook.coursework.manifest import Manifest
from lenetbook.coursework.notebook import read_cells
from lenetbook.coursework.report import Ungradable
from lenetbook.coursework.source import read_source
from tests.coursework.making import HW1, NAMES, QUICK_START, SEED, SOURCES, grade, load, scores, solved


def test_there_are_six_and_each_mixes_the_three_kinds():
    assert len(NAMES) == 6
    for name in NAMES:
        questions = read_source(SOURCES / f"{name}.md", SEED).questions
        assert sum(question.points for question in questions) == 100
        for role in ("hand", "working", "answer", "rubric", "model"):
            assert any(question.text(role) for question in questions), (name, role)


RELEASED = {  # each assignment's editions for seeds 0 and 771203, and its questions' points
    "hw1-forward": ("8c086022", "ac341e4c", [12, 10, 16, 18, 14, 18, 12]),
    "hw2-backpropagation": ("d59160c8", "f64274ac", [12, 10, 14, 17, 15, 20, 12]),
    "hw3-training": ("3ea326ac", "b261106a", [10, 10, 9, 12, 11, 10, 24, 14]),
    "hw4-convolution": ("1647f422", "67c78d54", [12, 11, 14, 19, 16, 16, 12]),
    "hw5-backward": ("bff579c2", "e34df9e5", [10, 10, 10, 19, 13, 11, 15, 12]),
    "hw6-own-network": ("02041dfc", "e44c191d", [9, 8, 9, 17, 8, 21, 10, 18]),
}


@pytest.mark.parametrize("name", RELEASED)
def test_notebooks_that_students_hold_keep_their_numbers_and_points(name):
    public, other = (read_source(SOURCES / f"{name}.md", seed) for seed in (0, 771203))
    points = [question.points for question in public.questions]
    assert (public.stamp[-8:], other.stamp[-8:], points) == RELEASED[name]


@pytest.mark.parametrize("name", NAMES)
def test_the_solution_scores_everything_and_the_blank_nothing(course, tmp_path, name):
    (tmp_path / "class").mkdir()
    for kind in ("solutions", "student"):
        shutil.copy(course / kind / f"{name}.ipynb", tmp_path / "class" / f"{kind}.ipynb")
    rows = grade(course, tmp_path / "class", tmp_path / "grades.csv", "--no-sandbox", name=name)
    points = [
        question.points for question in Manifest.read(course / "autograders" / f"{name}.zip").autograded
    ]
    assert scores(rows["solutions.ipynb"]) == points
    assert scores(rows["student.ipynb"]) == [0] * len(points)
    assert [row["notes"] for row in rows.values()] == ["", ""]


def test_nbval_runs_every_solution(course):
    """Each ends by asserting that its visible checks passed."""
    script = f"{QUICK_START}; import pytest; sys.exit(pytest.main())"
    command = [sys.executable, "-c", script, "-v", "--nbval-lax", "--nbval-current-env", "."]
    run = subprocess.run(command, cwd=course / "solutions", capture_output=True, encoding="utf-8")
    assert run.returncode == 0, run.stdout[-3000:]
    assert all(name in run.stdout for name in NAMES)


def run_cells(notebook, with_checks=False):
    names = {"__name__": "__main__"}
    for cell in notebook["cells"]:
        wanted = with_checks or not cell["source"].startswith("@check")
        if cell["cell_type"] == "code" and "tags" not in cell["metadata"] and wanted:
            exec(cell["source"], names)
    return names


def score(course, name, question, *edits, last=""):
    """Otter's score for one question, without the cost of a process."""
    with zipfile.ZipFile(course / "autograders" / f"{name}.zip") as archive:
        test = ExceptionTestFile.from_string(archive.read(f"tests/q{question}.py").decode())
    checks.measured.clear()
    test.run(run_cells(solved(course, *edits, last=last, name=name)))
    return test.score


# (assignment, question, the right code, a slip, the points that are left)
SLIPS = [
    (1, 3, "[seen, tau_h(seen @ weights.T)]", "[tau_h(seen @ weights.T), seen]", 3),
    (1, 3, "return seen @ U[-1].T", "return tau_h(seen @ U[-1].T)", 3),
    (1, 4, "if layer < len(U) - 1:", "if layer == 0:", 13),
    (1, 4, "U1[:, 0] - weight @ mean", "U1[:, 0] - U1[:, 1:] @ mean", 11),
    (1, 5, "np.arange(1, d + 1)", "np.arange(1, 4) if d == 3 else np.arange(d)", 3),
    (1, 6, "order = np.argsort(xs)", "order = np.arange(len(xs))", 14),
    (1, 6, "np.diff(xs), [0]]", "np.diff(xs), np.diff(ys)[-1:] / np.diff(xs)[-1:]]", 14),
    (2, 3, "osum - osum.max(axis=1, keepdims=True)", "osum", 10),
    (2, 3, "/ importance[labels].sum()", "/ importance.sum()", 3),
    (2, 4, "dZ = dZ + delta", "dZ = delta", 4),
    (2, 4, "dU.insert(0, ", "dU.append(", 12),
    (2, 5, "Z.T @ dO + dzsum.T @ X", "Z.T @ dO", 2),
    (2, 6, "gradient[argument] +=", "gradient[argument] =", 8),
    (3, 3, "rng.permutation(np.flatnonzero(labels == label))", "np.flatnonzero(labels == label)", 6),
    (3, 4, "np.where(spread < 1e-8, 1, spread)", "spread", 10),
    (3, 4, "X = np.tanh(with_ones(X) @ weights.T)", "X = np.tanh(zsum)", 7),
    (3, 5, "weights[:, 1:] *= 1 - rate", "weights *= 1 - rate", 8),
    (3, 5, "clip / length if length > clip else 1.0", "clip / length", 6),
    (3, 6, "failures = copy(best), rate / 2", "failures = best, rate / 2", 7),
    (3, 7, "return [np.column_stack([U[0][:, 0] - weight @ mean, weight]), *U[1:]]", "return U", 0),
    (4, 3, "max((output - 1) * stride + kernel - size, 0)", "(output - 1) * stride + kernel - size", 12),
    (4, 4, "constant_values=fill", "constant_values=0", 15),
    (4, 4, "a[target] += kernel[row, column]", "a[target] += kernel[-1 - row, -1 - column]", 0),
    (4, 5, "pixels.mean(axis=(1, 2))", "pixels.sum(axis=(1, 2)) / window**2", 8),
    (4, 6, "block**2 * bias * coefficient", "bias * coefficient", 12),
    (5, 3, "source_column] += dpadded", "source_column] = dpadded", 0),
    (5, 4, "dbank[k, row, column] +=", "dbank[k, row, column] =", 15),
    (5, 5, "winners / winners.sum()", "winners", 9),
    (5, 6, "(x - w) ** 2 - 1)", "(x - w) ** 2)", 6),
    (5, 7, "np.where(dy == 1, np.inf, y).argmin()", "(label + 1) % len(y)", 3),
    (6, 4, "shares * (1 + beta[:, None] * above)", "shares", 11),
    (6, 4, "above**2).sum(axis=(0, 2))", "above**2).sum(axis=2).mean(axis=0)", 11),
    (6, 5, "np.ones(shape[0])", "np.zeros(shape[0])", 6),
    (6, 5, "return soft_pool(x, beta)", "return soft_pool(x, np.ones_like(beta))", 2),
    (6, 5, "soft_pool_backward(da, x, beta)[0]", "soft_pool_backward(a, x, beta)[0]", 2),
    (6, 6, "distortion=shifts, ", "", 11),
    (6, 7, "min(1.0, 2 * ways / 2**disputed)", "2 * ways / 2**disputed", 8),
]  # fmt: skip


@pytest.mark.parametrize(("week", "question", "right", "slip", "left"), SLIPS)
def test_a_typical_slip_loses_the_right_points(course, week, question, right, slip, left):
    assert score(course, NAMES[week - 1], question, (right, slip)) == left


@pytest.mark.parametrize(
    ("change", "left"),
    [
        ("q1_o += 0.004; q1_zsum = np.array(q1_zsum)[:, None]; q1_slope = str(q1_slope)", 12),
        ("q1_o += 0.01", 9),
        ("q1_zsum = q1_zsum[:2]; q1_o = float('nan'); q1_slope = None", 3),
    ],
)
def test_each_value_of_a_hand_calculation_has_its_own_points(course, change, left):
    assert score(course, HW1, 1, last=change) == left


BY_WEIGHT = """
def linked_convolution(x, links, kernels, bias, stride, padding, fill):
    x = np.pad(x, [(0, 0), (padding, padding), (padding, padding)], constant_values=fill)[None]
    w = np.zeros((len(bias), x.shape[1], *kernels.shape[1:]))
    for (source, target), kernel in zip(links, kernels):
        w[target, source] = kernel
"""
OWN = "np.einsum('chwij,ocij->ohw', np.lib.stride_tricks.sliding_window_view(x[0], w.shape[2:], (1, 2)), w)"


@pytest.mark.parametrize(
    ("ending", "left"),
    [
        (f"return {OWN}[:, ::stride, ::stride] + bias[:, None, None]", 19),
        ("from lenetbook.convolution import convolve as mine; return mine(x, w, bias, stride=stride)[0]", 0),
        ("import torch; return torch.conv2d(*map(torch.tensor, (x, w, bias)), stride)[0].numpy()", 0),
    ],
    ids=["numpy", "library", "torch"],
)
def test_a_ready_made_routine_earns_nothing(course, ending, left):
    assert score(course, "hw4-convolution", 4, last=f"{BY_WEIGHT}    {ending}") == left


@pytest.mark.parametrize("name", NAMES)
def test_a_blank_notebook_explains_itself_without_raising(course, capsys, name):
    run_cells(load(course / "student" / f"{name}.ipynb"), with_checks=True)
    said = capsys.readouterr().out
    assert "✓" not in said
    assert said.count("✗") == said.count(" yet") > 5


def test_a_seed_changes_every_hand_calculation_and_hidden_case():
    for name in NAMES:
        path = SOURCES / f"{name}.md"
        editions = [read_source(path, seed) for seed in range(12)] + [read_source(path, 0, "quiz")]
        assert read_source(path, 0) == editions[0] != editions[-1]
        for versions in zip(*(edition.questions for edition in editions), strict=True):
            assert len({question.case_seed for question in versions}) == len(versions)
            if versions[0].values:
                assert len({str(question.values) for question in versions}) > 9


def test_the_key_has_the_quiz_s_answers_and_the_quiz_has_none(course):
    quiz, key = ((course / "quiz" / name).read_text(encoding="utf-8") for name in ("quiz.html", "key.html"))
    assert quiz.count("<article>") == key.count("<article>") == 13
    assert "<math" in quiz and "$" not in key and "\\" not in key
    for name in NAMES:
        for question in read_source(SOURCES / f"{name}.md", SEED, "quiz").questions:
            for value in question.values:
                assert f"<strong>{value.answer}</strong>" in key
                assert f"<strong>{value.answer}</strong>" not in quiz


def test_another_seed_never_replaces_what_was_handed_out(course, capsys):
    before = (course / "autograders" / f"{HW1}.zip").read_bytes()
    assert main(["assignments", str(SOURCES), str(course), "--seed", "8"]) == 1
    assert "another seed" in capsys.readouterr().err
    assert (course / "autograders" / f"{HW1}.zip").read_bytes() == before


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("return seen @ U[-1].T", "return seen", "does not get full marks: q3"),
        ("```python checks", "```python tests", "there is no kind of block"),
    ],
)
def test_a_faulty_source_is_named(tmp_path, capsys, old, new, message):
    text = (SOURCES / f"{HW1}.md").read_text(encoding="utf-8")
    (tmp_path / "mine.md").write_text(text.replace(old, new), encoding="utf-8")
    assert main(["assignments", str(tmp_path / "mine.md"), str(tmp_path / "out")]) == 1
    assert message in capsys.readouterr().err


def test_an_allowed_module_may_use_the_rest_of_the_library_but_a_student_may_not():
    def trial(pool):
        pool(np.ones((1, 1, 46, 38)))

    notebook = {"__name__": "__main__"}
    exec("from lenetbook import layers, sizes\nfrom functools import partial", notebook)
    checks.attempt(trial, {"pool": eval("lambda x: layers.max_pool(x)", notebook)}, "layers")
    checks.attempt(trial, {"pool": eval("lambda x: sizes.output_size(8, 2)", notebook)}, "sizes")
    with pytest.raises(checks.Failure, match=r"calls lenetbook\.layers"):
        checks.attempt(trial, {"pool": eval("lambda x: partial(layers.max_pool)(x)", notebook)})


def test_assignment_6_of_version_0_1_is_never_marked_against_today_s_tests():
    for seed, edition in (0, "7f019525"), (771203, "72a59a1c"):
        assert not read_source(SOURCES / "hw6-own-network.md", seed).stamp.endswith(edition)


def test_a_notebook_of_another_version_is_refused_as_such(course):
    manifest = Manifest.read(course / "autograders" / "hw6-own-network.zip")
    text = (course / "student" / "hw6-own-network.ipynb").read_text(encoding="utf-8")
    text = text.replace(manifest.stamp[-8:], "7f019525")
    text = text.replace("Between the mean and the maximum", "From a design to its weights")
    with pytest.raises(Ungradable, match=r"other questions.*Question 3.*that version"):
        read_cells(text.encode(), manifest)
