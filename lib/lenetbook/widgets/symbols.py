"""Chapter 24: draw symbols of your own, train a network on them, test it, and keep both."""

from base64 import b64encode
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, lru_cache, partial
from html import escape
from itertools import islice
from typing import BinaryIO

import numpy as np

from lenetbook import LeNet5, Network, digits, letters, weights
from lenetbook.arrays import Array
from lenetbook.datasets import DataSet, Style, npz
from lenetbook.datasets.classes import DIGITS, listed, names_of
from lenetbook.train import Run, Step
from lenetbook.widgets import given, links
from lenetbook.widgets.base import Widget
from lenetbook.widgets.controls import Stroke
from lenetbook.widgets.drawings import LONGEST_NAME, MOST_SYMBOLS, Drawings
from lenetbook.widgets.parts import pixels
from lenetbook.widgets.parts.markup import bar, plain, readout, stack, svg, tag
from lenetbook.widgets.parts.overview import Overview, whole

STEPS = 5  # of training, between two pictures
FRAMES = {  # round a drawing
    "trained on": "2px solid transparent",
    "not trained on": "2px dashed var(--highlight)",
    "misread": "2px solid var(--positive)",
}


@cache
def example() -> Drawings:
    drawings = Drawings.of(letters.made_up())
    return replace(drawings, net=drawings.run(0).train())


@lru_cache(400)
def thumbnail(content: bytes) -> str:
    image = np.frombuffer(content, np.uint8).reshape(28, 28)
    return svg(28, 28, "A drawing", pixels.image(image, 255, ink=True, width=28, height=28))


def download(name: str, words: str, content: bytes) -> str:
    address = "data:application/octet-stream;base64," + b64encode(content).decode()
    return tag("a", words, href=address, download=name, class_="lw-upload", style="text-decoration:none")


class SymbolTrainer(Widget):
    """Starts from `data`, as `datasets.load` gives it, or else from made-up Hangul letters."""

    title = "Teach a network your own symbols"

    def __init__(self, data: DataSet | None = None) -> None:
        self.earlier: list[Drawings] = []  # for Undo
        self.just_added: tuple[Drawings, Array] | None = None
        self.drawn = 0  # how many the reader has added; the page asks before it forgets them
        self.view, self.runs = "Drawings", 0
        self.use(Drawings.of(data) if data else example())
        self.hold(None if data else letters.made_up(1, seed=1).images[3])
        if not data:
            self.note = "A program drew these Hangul letters. Copy one on the pad, or name your own symbols."
        self.first_image, self.first_note = self.image, self.note
        super().__init__()

    @property
    def data(self) -> DataSet:
        return self.drawings.data

    @property
    def net(self) -> Network | None:
        return self.drawings.net

    def left_out(self) -> str:
        if self.earlier or self.runs:
            return "your symbols and your network: save them under Files"
        is_picture = not self.strokes and self.image is not None and self.image is not self.first_image
        has_spoken = bool(self.problem) or self.note != self.first_note
        return "the picture on the pad" if is_picture else "the last message" * has_spoken

    # Every change goes through `attempt` and `change`, so a slip loses nothing.

    def use(self, drawings: Drawings, note: str = "") -> None:
        self.drawings, self.names, self.note, self.problem = drawings, ", ".join(drawings.rows), note, ""
        self.training: tuple[Run, Iterator[Step]] | None = None  # it belongs to the drawings that it began on
        self.playing = False

    def change(self, drawings: Drawings, note: str) -> None:
        self.earlier.append(self.drawings)
        self.use(drawings, note)

    def attempt(self, action: Callable[[], object]) -> None:
        try:
            action()
        except ValueError as error:
            self.problem = f"Nothing has changed: {str(error)[:300]}."

    def undo(self) -> None:
        """A drawing that has just been added goes back to the pad, if that is free."""
        last, now = self.earlier.pop(), self.drawings
        if self.image is None and self.just_added and self.just_added[0] is now:
            self.hold(self.just_added[1])
        self.use(last, "Undone.")

    def add(self, name: str) -> None:
        """A drawing that was taken from another row moves to this one."""
        if self.image is None:
            raise ValueError("draw on the pad first")
        drawings = self.drawings.without(self.image).added(name, self.image)
        self.change(drawings, f"Added to {name}, which now has {len(drawings.rows[name])}.")
        self.just_added, self.drawn = (drawings, self.image), self.drawn + 1
        self.hold(None)

    def remove(self) -> None:
        self.change(self.drawings.without(self.image), "The drawing is now only on the pad.")

    def rename(self, words: str) -> None:
        drawings = self.drawings.named(words)
        lost = len(self.data.labels) - len(drawings.data.labels)
        note = f"{lost} drawings were removed, because their names are gone. Undo brings them back."
        self.change(drawings, note * bool(lost))
        if lost:  # what the pad holds was meant for the old symbols
            self.hold(None)
        self.view = "Drawings"

    def open_file(self, name: str, file: BinaryIO | None) -> None:
        if file is None:
            raise ValueError(f"{name} is over {given.LARGEST_FILE / 1e6:g} MB")
        self.change(self.drawings.opened(name, file), f"Opened {name[:60]}. Undo brings back what was here.")
        self.view = "Drawings"

    def train(self) -> None:
        run = self.drawings.run(self.runs + 1)
        self.runs, self.training, self.playing, self.problem = self.runs + 1, (run, run.steps()), True, ""

    def step(self) -> None:
        """The old network stays until the new one is ready."""
        assert self.training
        run, steps = self.training
        if not list(islice(steps, STEPS)):
            run.curve.status = "finished"
            run.note()
            trained, note = replace(self.drawings, net=run.net), "Trained. Test it with a new drawing."
            if isinstance(run.net, LeNet5):
                before = replace(trained, net=LeNet5.pretrained("paper"))
                wrong = sum(before.reads(trained.rows[s][i][None]) != [s] for s, i in trained.readings)
                note = f"LeNet-5 is fine-tuned. Before that, it misread {wrong} of these."
            self.change(trained, note)

    # The pad.

    def hold(self, image: Array | None) -> None:
        self.strokes: list[Stroke] = []
        self.image, self.problem = image, ""

    def empty_pad(self, given: object) -> None:
        if links.among([True, False], [True, False], given):
            self.hold(None)

    def use_strokes(self) -> None:
        try:
            self.image, self.problem = digits.fit(digits.draw(self.strokes)), ""
        except digits.NoDigit:
            self.image = None

    def use_picture(self, picture: Array | str) -> None:
        if isinstance(picture, str):
            raise ValueError("that file is not a picture that can be read here")
        self.hold(Style("symbols").prepare(picture))

    def side(self, answer: str) -> str:
        is_held = self.image is not None and not self.strokes
        behind = pixels.image(np.asarray(self.image), 255, ink=True, width=1, height=1) if is_held else ""
        waiting = "Keep drawing" if self.strokes else "Draw here"
        verdict = f"It reads <b>{plain(answer, 9)}</b>" if answer else "Not trained yet"
        in_a_row = any(image is self.image for row in self.drawings.rows.values() for image in row)
        buttons = tag(
            "div",
            tag("div", waiting if self.image is None else verdict, class_="lw-verdict", role="status"),
            self.button(
                "clear", "Clear", partial(self.hold, None), self.image is not None or self.strokes != []
            ),
            self.button("remove", "Remove", self.remove, in_a_row),
            self.upload("picture", "Choose a picture", lambda it: self.attempt(lambda: self.use_picture(it))),
        )
        pad = self.pad("strokes", "Drawing pad", behind, then=self.use_strokes)
        return tag("div", pad, buttons, class_="lw-side")

    # The three views.

    def row(self, k: int, name: str, answer: str) -> str:
        items = []
        for place, image in enumerate(self.drawings.rows[name]):
            read = self.drawings.readings.get((name, place))
            kind = "trained on" if read is None else "not trained on" if read == name else "misread"
            label = f"{name}, drawing {place + 1}" + f", not trained on, read as {read}" * bool(read)
            take = self.action(f"take{k}-{place}", label, partial(self.hold, image), image is self.image)
            style = f"flex:none;border-radius:4px;border:{FRAMES[kind]};outline-offset:-2px"
            style += ";background:var(--lit)" * (image is self.image)
            items.append(tag(f"div {take}", thumbnail(image.tobytes()), style=style))
        add = self.action(f"add{k}", f"Add to {name}", partial(self.attempt, partial(self.add, name)))
        style = "flex:0 0 84px;padding:2px 6px;text-align:left;white-space:nowrap;overflow:hidden"
        style += ";background:var(--lit)" * (name == answer)
        return tag(
            "div",
            tag(f"button {add}", "+ ", tag("b", plain(name, 8)), title=f"Add to {name}", style=style),
            tag("div", *items, style="display:flex;gap:2px;overflow-x:auto;scrollbar-width:thin"),
            style="display:flex;gap:6px;align-items:center",
        )

    def shelf(self, answer: str) -> str:
        rows = [self.row(k, name, answer) for k, name in enumerate(self.drawings.rows)]
        swatch = "width:14px;height:14px;border-radius:4px;border:"
        key = [tag("span", tag("i", style=swatch + FRAMES[kind]), kind) for kind in list(FRAMES)[1:]]
        rows.append(tag("div", *key, class_="lw-legend"))
        return tag("div", *rows, style="display:flex;flex-direction:column;gap:3px")

    def maps(self) -> str:
        if not self.net:
            return "Train a network, and its maps will be here."
        trace = None if self.image is None else self.net.forward(self.net.prepare(self.image))
        return whole(self, Overview(self.net, trace, names_of(self.net)))

    def files(self) -> str:
        def chosen(name: str, file: BinaryIO | None) -> None:
            self.attempt(partial(self.open_file, name, file))

        saves = [
            download("drawings.npz", "Save the drawings", npz.to_bytes(*self.data))
            if self.data.labels.size
            else "",
            download("network.npz", "Save the network", weights.to_bytes(self.net)) if self.net else "",
        ]
        return stack(
            tag(
                "div",
                "Your drawings and your network last only while this page is open. Save them to keep them.",
            ),
            bar(*saves),
            bar(self.file("file", "Open drawings or a network", ".npz", given.LARGEST_FILE, chosen)),
        )

    def score(self) -> str:
        readings = self.drawings.readings
        if self.training:
            run = self.training[0]
            return f"Training: {run.curve.patterns_seen:,} of {run.total:,} patterns seen."
        if not self.net:
            return "Draw a symbol, and press its + button. With a few of each, press Train."
        known = names_of(self.net)
        unknown = [name for name, row in self.drawings.rows.items() if row and name not in known]
        wrong = sum(read != name for (name, _), read in readings.items())
        words = f"Of the drawings that it was not trained on, it misreads <b>{wrong} of {len(readings)}</b>."
        if unknown and set(known).isdisjoint(self.drawings.rows):  # Train would replace it
            return f"This network reads {escape(listed(known))}. Test it on the pad, or open its drawings."
        words = words if readings else "Draw a symbol, and press its + button."
        return words + f" It has not learnt {escape(listed(unknown))}: press Train." * bool(unknown)

    def draw(self) -> str:
        answer = self.drawings.reads(self.image[None])[0] if self.net and self.image is not None else ""
        self.keep_as("empty", self.image is None and not self.strokes, self.empty_pad)
        view = {"Maps": self.maps, "Files": self.files}.get(self.view, lambda: self.shelf(answer))
        desk = self.side(answer), tag("div", view(), style="align-self:start")
        train = tag("span", self.button("play", "Train", partial(self.attempt, self.train)), class_="lw-play")
        return stack(
            tag("div", *desk, class_="lw-desk", data_unsaved=self.drawn or None),
            bar(
                self.play(self.step, "Go on") if self.training else train,
                self.button("undo", "Undo", self.undo, bool(self.earlier)),
                self.choice("view", "", ["Drawings", "Maps", "Files"]),
            ),
            bar(
                self.text(
                    "names",
                    "The symbols' names, with commas between",
                    ["가, 나, 다", "", '<i>"&, ㄴ n, ㄷ d, ㄹ r, ㅁ m'],
                    longest=MOST_SYMBOLS * (LONGEST_NAME + 2),
                    width=30,
                    then=lambda: self.attempt(lambda: self.rename(self.names)),
                ),
                self.button("digits", "Ten digits", partial(self.rename, " ".join(DIGITS))),
            ),
            tag("div", escape(self.problem), role="status", class_="lw-refusal"),
            readout(self.score(), "" if self.training else escape(self.note), announce=not self.playing),
        )
