"""Chapter 24: draw symbols of your own, train a network on them, test it, and keep both."""

from base64 import b64encode
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, lru_cache, partial
from html import escape
from itertools import islice
from typing import Any, BinaryIO

import numpy as np

from lenetbook import LeNet5, Network, digits, letters, weights
from lenetbook.arrays import Array
from lenetbook.datasets import DataSet, Style, npz
from lenetbook.datasets.classes import DIGITS, listed, names_of
from lenetbook.train import Run, Step
from lenetbook.widgets import given
from lenetbook.widgets.base import Widget
from lenetbook.widgets.controls import Stroke
from lenetbook.widgets.drawings import LONGEST_NAME, MOST_LINKED, MOST_SYMBOLS, Drawings, lenet
from lenetbook.widgets.parts import pixels
from lenetbook.widgets.parts.markup import bar, plain, readout, stack, svg, tag
from lenetbook.widgets.parts.overview import Overview, whole

STEPS = 5  # of training, between two pictures
WELCOME = "A program drew these Hangul letters. Copy one on the pad, or name your own symbols."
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
    return svg(56, 56, "A drawing", pixels.image(image, 255, ink=True, width=56, height=56))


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
        self.first, self.first_note = (Drawings.of(data), "") if data else (example(), WELCOME)
        self.use(self.first, self.first_note)
        self.hold(None if data else letters.made_up(1, seed=1).images[3])
        self.first_image = self.image
        super().__init__()

    @property
    def data(self) -> DataSet:
        return self.drawings.data

    @property
    def net(self) -> Network | None:
        return self.drawings.net

    # A link holds the names and the drawings. A network is far too large for one.

    def use_link(self, value: Any) -> None:
        drawings, note = self.first.unpacked(value), "These symbols came in a link."
        if not drawings.net or drawings.net is not self.first.net:
            note += " A link holds no trained network, so press Train."
        self.change(drawings, note)

    def hold_linked(self, code: Any) -> None:
        """A drawing that is also in a row is taken from there."""
        in_rows = (image for image in self.drawings.images if self.first.code(image) == code)
        self.hold(None if code is None else next(in_rows, self.first.decoded(code)))

    def left_out(self) -> str:
        sent = self.first.unpacked(self.first.packed(self.drawings))
        if len(sent.images) < len(self.drawings.images):
            return f"your drawings, since a link has room for only {MOST_LINKED}. Save them under Files"
        if self.training or (self.net and self.net is not sent.net):
            return "your network. Whoever opens the link must press Train"
        is_picture = self.held is not None and all(
            self.held is not it for it in [self.first_image, *sent.images]
        )
        if is_picture or not np.array_equal(sent.data.images, self.data.images):
            return "only some fine shades of grey"
        is_used = self.earlier or self.runs or self.problem or self.note != self.first_note
        return "only the last message, and the steps that Undo remembers" * bool(is_used)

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
                before = replace(trained, net=lenet())
                wrong = sum(before.reads(trained.rows[s][i][None]) != [s] for s, i in trained.readings)
                note = f"LeNet-5 is fine-tuned. Before that, it misread {wrong} of these."
            self.change(trained, note)

    # The pad.

    def hold(self, image: Array | None) -> None:
        self.strokes: list[Stroke] = []
        self.image, self.problem = image, ""

    @property
    def held(self) -> Array | None:
        """What the pad shows in place of strokes."""
        return None if self.strokes else self.image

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
        behind = "" if self.held is None else pixels.image(self.held, 255, ink=True, width=1, height=1)
        waiting = "Keep drawing" if self.strokes else "Draw here"
        verdict = f"It reads <b>{plain(answer, 9)}</b>" if answer else "Not trained yet"
        in_a_row = any(image is self.image for image in self.drawings.images)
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
        items, width = [], "clamp(32px,5.4cqw,48px)" if len(self.drawings.rows) <= 6 else "32px"
        for place, image in enumerate(self.drawings.rows[name]):
            read = self.drawings.readings.get((name, place))
            kind = "trained on" if read is None else "not trained on" if read == name else "misread"
            label = f"{name}, drawing {place + 1}" + f", not trained on, read as {read}" * bool(read)
            take = self.action(f"take{k}-{place}", label, partial(self.hold, image), image is self.image)
            style = f"flex:none;width:{width};border-radius:4px;border:{FRAMES[kind]};outline-offset:-2px"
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
        self.keep_as("symbols", self.first.packed(self.drawings), self.use_link)
        self.keep_as("held", None if self.held is None else self.first.code(self.held), self.hold_linked)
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
                    at=(vars(self), "names"),  # so that a link gives the symbols first
                ),
                self.button("digits", "Ten digits", partial(self.rename, " ".join(DIGITS))),
            ),
            tag("div", escape(self.problem), role="status", class_="lw-refusal"),
            readout(self.score(), "" if self.training else escape(self.note), announce=not self.playing),
        )
