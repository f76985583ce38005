"""What the released README, docs and guide showed or promised, read from those pages and tried today."""

import re
import shlex
import shutil
import zipfile

import pytest
from PIL import Image

from lenetbook import mnist
from tests.coursework.making import FULL, HW1, read_rows, scores
from tests.slow.released.changes import CHANGES
from tests.slow.released.versions import COMMAND, ROOT, TODAY

SHORTER = ["--passes", "1", "--examples", "2000"]  # added to every `lenetbook train`
FENCE = re.compile(r"^```(\S*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
NAMES = "import json, sys\nfrom tests.slow.released.names import everything, look_up\n"
ON_THE_LIBRARY = ["library", "pictures", "training", "experiments", "authoring"]
# A page has each word of these names, but in other senses.
COINCIDENCES = {
    "torch_twin.Subsample",  # sizes.Subsample
    "torch_twin.TorchLeNet5.forward",  # net.forward
    "weights.load",  # LeNet5.load
    "widgets.parts.mosaic.mosaic",  # the module, from which a chapter imports `tiled`
}

# The listing of a widget leaves its imports out. The table under it says where they are.
WIDGET_IMPORTS = """
import numpy as np
from lenetbook.widgets.base import Widget
from lenetbook.widgets.parts.curve import Plot
from lenetbook.widgets.parts.markup import stack
"""


def read(released, page):
    return (released.root / page).read_text(encoding="utf-8")


def manual(released):
    return ["README.md", *(f"docs/{path.name}" for path in sorted(released.root.glob("docs/*.md")))]


def listings(text):
    return [body for language, body in FENCE.findall(text) if language == "python"]


def commands(text):
    """The words of each line in a fence that runs our command, or that changes the folder for it."""
    lines = [line for _, body in FENCE.findall(text) for line in body.splitlines()]
    return [shlex.split(line, comments=True) for line in lines if line.startswith(("lenetbook ", "cd "))]


@pytest.fixture
def folder(released, tmp_path):
    """A reader's folder, with the files that the examples mention."""
    folder = tmp_path / "book"
    shutil.copytree(released.root / "assignments", folder / "assignments")
    shutil.copy(released.root / "lib/lenetbook/data/weights/paper.npz", folder / "my-run.npz")
    seven = Image.fromarray(255 - mnist.sample("test")[0][0]).resize((280, 280), Image.Resampling.BICUBIC)
    for name in ("my-seven.jpg", "seven.png", "photo.jpg"):
        seven.save(folder / name)
    return folder


def follow(released, page, folder):
    """Run a page's commands in order, and return what they print."""
    printed = ""
    for program, *words in commands(read(released, page)):
        if program == "cd":
            folder /= words[0]
            continue
        words = [name for word in words for name in (sorted(folder.glob(word)) if "*" in word else [word])]
        printed += TODAY.lenetbook(*words, *SHORTER * (words[0] == "train"), cwd=folder)
    return printed


def test_every_listing_runs(released, folder):
    pages = {page: "\n".join(listings(read(released, page))) for page in manual(released)}
    pages["docs/authoring.md"] = f"{WIDGET_IMPORTS}{pages['docs/authoring.md']}\nSquash().act('A', 2.0)"
    for code in filter(None, pages.values()):
        TODAY.python(code, cwd=folder)
    assert sum(map(bool, pages.values())) == 4


@pytest.mark.parametrize(
    ("page", "said"),
    [
        ("README.md", r"Wrote .*my-seven\.jpg: 7\n.*the weights are in paper\.npz"),
        ("docs/library.md", r"test error (\S+); the weights are in paper\.npz\ntest error \1"),
        ("docs/pictures.md", r"\A(\S+: 7\n){3}\Z"),
        ("chapters/part3/19-training-1998.md", r"the weights are in mine\.npz"),
    ],
)
def test_a_page_s_commands_run(released, folder, page, said):
    assert re.search(said, follow(released, page, folder), re.DOTALL)


def test_the_guide_s_commands_build_the_old_sources_and_grade_an_old_handout(released, folder, old_course):
    """`assignments` itself fails unless each solution gets full marks."""
    course = folder.with_name("course")
    course.mkdir()
    with zipfile.ZipFile(course / "hw1-export.zip", "w") as export:
        export.write(old_course / "solutions" / f"{HW1}.ipynb", "solved.ipynb")
    follow(released, "chapters/back/instructors.md", folder)
    made = {path.relative_to(old_course) for path in old_course.glob("*/*")}
    assert made <= {path.relative_to(course) for path in course.glob("*/*")}
    assert scores(read_rows(course / "hw1.csv")["solved.ipynb"]) == FULL


def test_the_command_of_each_recorded_run_works(released, tmp_path):
    page = read(released, "docs/training.md")
    ((_, *command),) = commands(page)
    runs = re.findall(r"^\| `([\w-]+)` \|.*\| `(--.*)` \|$", page, re.MULTILINE)
    assert len(runs) == 8
    for path in released.root.glob("lib/lenetbook/data/mnist/sample-*"):  # in place of Fashion-MNIST
        shutil.copy(path, tmp_path / path.name.removeprefix("sample-"))
    for name, options in runs:
        options = options.replace("/usr/share/datasets/fashion-mnist", "..")
        line = " ".join(command).replace("OPTIONS", options).replace("RUN", name).replace("N", "0")
        (tmp_path / name).mkdir()
        run = TODAY.attempt(COMMAND, *line.split(), *SHORTER, cwd=tmp_path / name)
        assert run.returncode == (name == "paper-literal"), run.stderr  # which is meant to diverge
        assert list(tmp_path.glob(f"{name}/{name}-seed0*.json")), run.stderr


def test_every_subcommand_keeps_its_options(released):
    subcommands = re.findall(r"^    (\w+)", released.lenetbook("--help"), re.MULTILINE)
    assert len(subcommands) == 6
    for name in subcommands:
        then, now = (set(re.findall(r"--[\w-]+", it.lenetbook(name, "-h"))) for it in (released, TODAY))
        assert then <= now, name


def test_the_tasks_and_modules_that_the_docs_run_are_still_there(released):
    text = "\n".join(read(released, page) for page in manual(released))
    tasks = set(re.findall(r"python run\.py ([a-z][\w-]*)", text))
    modules = set(re.findall(r"python -m (bench\.\w+)", text))
    assert tasks and tasks <= {"lab", *TODAY.ask("from run import TASKS; answer = list(TASKS)", cwd=ROOT)}
    assert modules and all((ROOT / f"{name.replace('.', '/')}.py").exists() for name in modules)


def promises(released):
    """The words that each page on the library writes as code. A chapter's import of a widget counts too."""
    pages = ["README.md", *(f"docs/{name}.md" for name in ON_THE_LIBRARY)]
    code = [" ".join(re.findall(r"`+([^`]+)`+", read(released, page))) for page in pages]
    for chapter in released.root.glob("chapters/**/*.md"):
        code += re.findall(r"^from lenetbook\.widgets\..*", read(released, chapter), re.MULTILINE)
    return [set(re.findall(r"\w+", text)) for text in code]


def takes_the_same(then, now, written):
    """Whether each old argument keeps its place, its default, and its name if that was `written` down."""
    if now is None:
        return False
    named = {argument["name"]: argument for argument in now}
    in_order = [argument for argument in now if argument["kind"] == "POSITIONAL_OR_KEYWORD"]
    rest = next(({**it, "optional": True} for it in now if it["kind"] == "VAR_KEYWORD"), None)
    for old in then:
        if old["kind"] == "POSITIONAL_OR_KEYWORD":
            new = in_order.pop(0) if in_order else None
            if new and new["name"] != old["name"] and old["name"] in written:
                return False
        else:
            new = named.get(old["name"], rest)
        if not new or (
            old["optional"] and not (new["optional"] and new["default"] in (old["default"], None))
        ):
            return False
    return all(argument["optional"] for argument in in_order)


def test_every_name_in_the_docs_is_there_and_takes_the_same_arguments(released):
    """A name is promised if one page writes it, with its module and its class."""
    then = released.ask(NAMES + "answer = {name: look_up(name) for name in everything()}", cwd=ROOT)
    pages = promises(released)
    promised = {name: page for name in then for page in pages if set(name.split(".")) <= page}
    assert {"lenet5.LeNet5.gradients", "optim.Muon", "widgets.sketch.DrawADigit"} <= promised.keys()
    now = TODAY.ask(NAMES + "answer = {name: look_up(name) for name in sys.argv[1:]}", *promised, cwd=ROOT)
    broken = {name for name, page in promised.items() if not takes_the_same(then[name], now[name], page)}
    assert broken - COINCIDENCES == {name for change in CHANGES for name in change.names}
