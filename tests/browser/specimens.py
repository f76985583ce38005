"""A site built with the extension alone, whose widgets and exercises misbehave on request."""

import subprocess
import sys
from importlib import import_module
from pkgutil import iter_modules
from textwrap import indent

from lenetbook import exercises
from lenetbook.widgets.base import STYLE
from web.live import slots
from web.live.tools import WEB

SETTINGS = """\
extensions = ["web.live"]
html_theme = "sphinx_book_theme"
html_context = {"default_mode": "auto"}"""

WIDGET = """\
import time

from lenetbook import mnist
from lenetbook.widgets.base import Widget
from lenetbook.widgets.parts.markup import bar, readout

class Specimen(Widget):
    title = "Specimen"
    level, events, steps, pause, note, strokes = 1, 0, 0, 0, "", []

    def count(self):
        self.events += 1
        time.sleep(self.pause)

    def step(self):
        self.steps += 1

    def spin(self):
        while True:
            pass

    def load(self):
        self.note = f"digits {len(mnist.sample('test')[1])}"

    def show(self, picture):
        self.note = picture if isinstance(picture, str) else f"{picture.shape} {picture[0, 0].tolist()}"

    def draw(self):
        controls = bar(
            self.slider("level", "Level", 0, 100, then=self.count),
            self.number("pause", "Pause", 0, 1, 0.1),
            self.play(self.step),
            self.button("raise", "Raise", lambda: int("<b>seven</b>")),
            self.button("spin", "Spin", self.spin),
            self.button("load", "Load", self.load),
            self.upload("upload", "Upload", self.show),
            self.pad("strokes", "Pad"),
        )
        counts = f"level {self.level}; events {self.events}; steps {self.steps};"
        return controls + readout(counts, f"points {[len(s) for s in self.strokes]}", self.note)

Specimen()"""

CODE = """\
from lenetbook.exercises import Function

def check(name, function):
    return Function(lambda x: 2 * x, lambda rng: [[1], [3]], "Doubled.", {}, "Try again.").check(function)

def double(x):
    ...

check("specimen", double)"""


def first_number_check():
    modules = [module.name for module in iter_modules(exercises.__path__)]
    for module in modules:
        for name, check in getattr(import_module(f"lenetbook.exercises.{module}"), "CHECKS", {}).items():
            if isinstance(check, exercises.Number):
                return f"{module}.{name}", check
    raise LookupError("the book has no number exercise")


def number():
    return f"""\
from lenetbook.exercises import check

answer = ...  # width <b>in pixels</b>
check("{first_number_check()[0]}", answer)"""


def preview():
    namespace = {"__name__": "__main__"}
    exec(WIDGET.removesuffix("Specimen()"), namespace)
    return namespace["Specimen"]().html


def build(folder):
    widget = slots.widget(WIDGET, preview())
    pages = {
        "index": "<p>Only prose.</p>",
        "widgets": f"<style>{STYLE}</style>{widget}{widget}",
        "exercises": f"<style>{STYLE}</style>{widget}{slots.exercise(CODE)}{slots.exercise(number())}",
    }
    for name, html in pages.items():
        text = f":orphan:\n\n{name}\n=========\n\n.. raw:: html\n\n{indent(html, '   ')}\n"
        (folder / f"{name}.rst").write_text(text, encoding="utf-8")
    (folder / "conf.py").write_text(SETTINGS, encoding="utf-8")
    subprocess.run(
        [sys.executable, "-m", "sphinx", "-qW", folder, folder / "html"], cwd=WEB.parent, check=True
    )
    return folder / "html"
