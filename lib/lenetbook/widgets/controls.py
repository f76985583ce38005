"""Controls. Each method returns a control's HTML and notes what using it does.

A control called `name` shows and sets the widget's attribute of that name, or `container[key]`
when given `at=(container, key)`. `then` runs after the value has been set.
A control that holds a value is also a `Setting`, which is how a link reads and writes it.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from html import escape, unescape
from io import BytesIO
from typing import Any, BinaryIO, NamedTuple

import numpy as np

from lenetbook.widgets import links
from lenetbook.widgets.parts.markup import attributes, num, tag

Callback = Callable[[], object]
Place = tuple[Any, Any]
Stroke = list[list[float]]  # points [x, y], each from 0 to 1
ARROWS = {"left": ("←", 0, -1), "up": ("↑", -1, 0), "down": ("↓", 1, 0), "right": ("→", 0, 1)}


class Control(NamedTuple):
    use: Callable[[Any], object]
    extremes: Sequence[Any]  # the values that tests try
    hover: bool = False  # whether pointing at it shows what using it would


class Setting(NamedTuple):
    value: Any
    put: Callable[[Any], object]  # takes plain data from anywhere. ValueError says what it must be
    turn: int  # a link first gives those that change others (0, 1), and last those that others point (3)


ON_OR_OFF = partial(links.among, [True, False], [True, False])


def _strokes(given: Any) -> list[Stroke]:
    what = "a list of strokes, each a list of points [x, y]"
    strokes = [links.listed(stroke or None, what) for stroke in links.listed(given, what)]
    return [[[links.number(t, 0, 1) for t in links.listed(point, what, 2)] for point in s] for s in strokes]


def _slider(label: str, shown: str, settings: dict[str, Any]) -> str:
    caption = tag("span", label, " ", tag("b", shown, aria_hidden="true"))
    control = tag("input", aria_valuetext=unescape(shown), **settings)
    return tag("label", caption, control, class_="lw-field lw-slider")


class Controls:
    # Both are replaced before each drawing.
    controls: dict[str, Control] = {}  # noqa: RUF012
    _settings: dict[str, Setting] = {}  # noqa: RUF012
    _options: dict[str, list[Any]]  # the values that `option` has offered under each name
    _resting: dict[str, Any] | None = None  # while the pointer hovers, the attributes that will come back
    _opened = False  # whether the reader has ever chosen a file
    playing = False
    refused = ""  # the number box whose last entry could not be used

    @property
    def hovering(self) -> bool:
        return self._resting is not None

    def resting(self, name: str) -> Any:
        """An attribute as the reader has set it, whatever the pointer is over."""
        return (self._resting or {}).get(name, getattr(self, name))

    def _store(self, name: str, value: Any, then: Callback | None, at: Place | None = None) -> None:
        if at:
            at[0][at[1]] = value
        else:
            setattr(self, name, value)
        if then:
            then()

    def _bind(
        self,
        name: str,
        read: Callable[[Any], Any],
        check: Callable[[Any], Any],
        extremes: Sequence[Any],
        then: Callback | None,
        at: Place | None = None,
    ) -> Any:
        """Register a control that stores `read(event)`, or `check(a link's value)`. Return its value."""
        value = at[0][at[1]] if at else getattr(self, name)
        store = partial(self._store, name, then=then, at=at)
        self.controls[name] = Control(lambda event: store(read(event)), extremes)
        self._settings[name] = Setting(
            value, lambda given: store(check(given)), 3 if at else 0 if then else 2
        )
        return value

    def _one_of(self, name: str, named: Mapping[str, Any], then: Callback | None, at: Place | None) -> int:
        """Bind a control whose events are places among `named`, and return the present place."""
        values = list(named.values())
        try:
            keys = links.data(values)
        except TypeError:  # a link cannot hold these values, so it holds their captions
            keys = list(named)
        if hasattr(values[0], "_fields"):  # and a record is better known by its caption
            keys = list(named)
        check = partial(links.among, keys, values)
        place = values.index(self._bind(name, values.__getitem__, check, range(len(values)), then, at))
        self._settings[name] = self._settings[name]._replace(value=keys[place])
        return place

    def _numeric(
        self, kind: str, name: str, span: tuple[float, float, float], then: Callback | None, at: Place | None
    ) -> tuple[Any, dict[str, Any]]:
        low, high, step = span

        def read(value: float) -> float:
            value = min(max(value, low), high)
            return round(value) if isinstance(step, int) else float(value)

        check = partial(links.number, low=low, high=high, whole=isinstance(step, int))
        value = self._bind(name, read, check, [low, high], then, at)
        settings = {"min": low, "max": high, "step": step, "value": f"{value:g}"}
        return value, {"type": kind, "data_name": name, "data_kind": kind, **settings}

    def slider(
        self,
        name: str,
        label: str,
        low: float,
        high: float,
        step: float = 1,
        *,
        show: Callable[[Any], str] | None = None,
        then: Callback | None = None,
        at: Place | None = None,
    ) -> str:
        """Whole numbers if `step` is an int. `show` writes the value."""
        value, settings = self._numeric("range", name, (low, high, step), then, at)
        return _slider(
            label, show(value) if show else num(value, 0 if isinstance(step, int) else 2), settings
        )

    def notches(
        self,
        name: str,
        label: str,
        values: Sequence[float],
        *,
        then: Callback | None = None,
        at: Place | None = None,
    ) -> str:
        """A slider that stops only at `values`, such as learning rates."""
        place = self._one_of(name, {str(value): value for value in values}, then, at)
        settings = {"type": "range", "data_name": name, "data_kind": "range", "min": 0}
        return _slider(label, f"{values[place]:g}", settings | {"max": len(values) - 1, "value": place})

    def number(
        self,
        name: str,
        label: str,
        low: float,
        high: float,
        step: float = 1,
        *,
        then: Callback | None = None,
        at: Place | None = None,
    ) -> str:
        """An entry that is empty or out of range changes nothing, and the box says so."""
        value, settings = self._numeric("number", name, (low, high, step), then, at)
        control, whole = self.controls[name], isinstance(step, int)

        def use(entry: Any) -> None:
            if isinstance(entry, str) or not low <= entry <= high or (whole and entry % 1):
                self.refused = name
            else:
                control.use(entry)

        self.controls[name] = control._replace(use=use)
        takes = links.takes(low, high, whole)
        box = tag("input", title=takes, style=f"width:{max(len(f'{high:g}'), 3) + 6}ch", **settings)
        words = f"{label} must be {takes}, so it is still {value:,g}."
        note = tag("span", tag("span", words), class_="lw-refused", role="alert") * (self.refused == name)
        return tag("label", tag("span", label), box, note, class_="lw-field")

    def text(
        self,
        name: str,
        label: str,
        examples: Sequence[str],
        *,
        longest: int = 200,
        width: int = 20,
        then: Callback | None = None,
        at: Place | None = None,
    ) -> str:
        """One line, sent on Enter or on leaving the box. Tests type the `examples`. Escape it to show it."""
        check = partial(links.text, longest=longest)
        value = self._bind(name, lambda entry: str(entry)[:longest], check, examples, then, at)
        plain = {"autocomplete": "off", "autocapitalize": "off", "spellcheck": "false", "maxlength": longest}
        box = tag("input", type="text", value=value, size=width, data_name=name, data_kind="text", **plain)
        return tag("label", tag("span", label), box, class_="lw-field", style="max-width:100%")

    def choice(
        self,
        name: str,
        label: str,
        options: Sequence[Any] | Mapping[str, Any],
        *,
        menu: bool = False,
        then: Callback | None = None,
        at: Place | None = None,
    ) -> str:
        """A row of buttons, or a drop-down `menu`. `options` lists values, or maps captions to them."""
        named = options if isinstance(options, Mapping) else {str(option): option for option in options}
        chosen = self._one_of(name, named, then, at)
        if menu:
            items = [tag("option", text, value=i, selected=i == chosen) for i, text in enumerate(named)]
            select = tag("select", *items, data_name=name, data_kind="menu")
            return tag("label", tag("span", label), select, class_="lw-field")
        buttons = [
            tag("button", text, data_name=name, data_kind="choice", value=i, aria_pressed=i == chosen)
            for i, text in enumerate(named)
        ]
        segments = tag("div", *buttons, class_="lw-choice")
        return tag("div", tag("span", label), segments, class_="lw-field", role="group", aria_label=label)

    def toggle(self, name: str, label: str, *, then: Callback | None = None, at: Place | None = None) -> str:
        on = bool(self._bind(name, bool, ON_OR_OFF, [True, False], then, at))
        box = tag("input", type="checkbox", checked=on, data_name=name, data_kind="toggle")
        return tag("label", box, label, class_="lw-toggle")

    def action(
        self, name: str, label: str, callback: Callback, pressed: bool | None = None, *, hover: bool = False
    ) -> str:
        """Attributes that make any HTML or SVG element a button."""
        self.controls[name] = Control(lambda _: callback(), [None], hover)
        state = None if pressed is None else bool(pressed)
        return attributes(
            data_name=name,
            data_kind="action",
            role="button",
            tabindex=0,
            aria_label=label,
            aria_pressed=state,
            data_hover="" if hover else None,
        )

    def option(
        self, name: str, value: Any, label: str, *, then: Callback | None = None, hover: bool = True
    ) -> str:
        """Attributes that make any element a way to give the attribute `name` this `value`."""
        if name not in self.controls:  # or else a slider, say, already sets it
            values = self._options.setdefault(name, [])
            values.append(value)

            def put(given: Any) -> None:
                self._store(name, links.among(links.data(values), values, given), then)

            self._settings[name] = Setting(getattr(self, name), put, 0 if then else 2)
        parts = value if isinstance(value, tuple) else [value]
        choose, chosen = partial(self._store, name, value, then), self.resting(name)
        return self.action("-".join(map(str, [name, *parts])), label, choose, chosen == value, hover=hover)

    def button(self, name: str, label: str, callback: Callback, enabled: bool = True) -> str:
        if enabled:
            self.controls[name] = Control(lambda _: callback(), [None])
        # Not `disabled`, which would throw away the keyboard's focus.
        return tag("button", label, data_name=name, data_kind="button", aria_disabled=not enabled)

    def play(self, step: Callback, label: str = "Play", pause_ms: int = 0) -> str:
        """Play and pause. While `playing`, the page asks for one short `step` every `pause_ms`, at most."""

        def switch() -> None:
            self.playing = not self.playing

        button = self.button("play", "Pause" if self.playing else label, switch)
        if not self.playing:
            return tag("span", button, class_="lw-play")
        self.controls["tick"] = Control(lambda _: step(), [None])
        return tag("span", button, class_="lw-play", data_tick=pause_ms)

    def pick(
        self,
        name: str,
        label: str,
        shape: Sequence[int],
        picture: str,
        *,
        then: Callback | None = None,
        hover: bool | None = None,  # by default, unless there is a `then`
    ) -> str:
        """Choose a (row, column) of `picture` by pointer, arrow keys or arrow buttons."""
        rows, columns = shape

        def read(cell: Sequence[int]) -> tuple[int, int]:
            return min(max(cell[0], 0), rows - 1), min(max(cell[1], 0), columns - 1)

        check = partial(links.cell, shape=shape)
        row, column = self._bind(name, read, check, [(0, 0), (rows - 1, columns - 1)], then)
        hover = not then if hover is None else hover
        self.controls[name] = self.controls[name]._replace(hover=hover)
        arrows = []
        for way, (symbol, down, right) in ARROWS.items():
            if (rows if down else columns) > 1:
                move = partial(self.controls[name].use, (row + down, column + right))
                button = self.action(f"{name}-{way}", f"{label}: move {way}", move)
                arrows.append(tag(f"button {button}", symbol, data_key=f"Arrow{way.title()}"))
        area = tag(
            "div",
            picture,
            data_name=name,
            data_kind="pick",
            data_shape=f"{rows} {columns}",
            data_hover="" if hover else None,
            tabindex=0,
            role="application",
            aria_label=f"{label}: row {row}, column {column}. Move with the arrow keys.",
        )
        return tag("div", area, tag("div", *arrows, class_="lw-arrows"), class_="lw-pick")

    def point(
        self,
        name: str,
        size: tuple[int, int],
        picture: str,
        callback: Callable[[float, float], object],
        *,
        hover: bool = False,
    ) -> str:
        """Report the (x, y) pointed at in a (width, height) picture. Offer the keyboard another way."""
        width, height = size
        corners = [(0, 0), (height // 2, width // 2), (height - 1, width - 1)]
        self.controls[name] = Control(lambda cell: callback(cell[1] + 0.5, cell[0] + 0.5), corners, hover)
        settings = {"data_shape": f"{height} {width}", "data_hover": "" if hover else None}
        return tag("div", picture, data_name=name, data_kind="pick", class_="lw-point", **settings)

    def pad(self, name: str, label: str, behind: str = "", *, then: Callback | None = None) -> str:
        """A square to draw on. Its value is a list of strokes; `behind` is SVG in a 1 x 1 box."""
        seven, corner = [[[0.25, 0.2], [0.75, 0.2], [0.45, 0.85]]], [[[1.0, 1.0]]]
        strokes: list[Stroke] = self._bind(name, list, _strokes, [[], corner, seven], then)
        path = "".join("M" + "L".join(f"{x} {y}" for x, y in [s[0], *s]) for s in strokes)
        return tag(
            "svg",
            tag("g", behind),
            tag("path", d=path, class_="lw-pen"),
            tag("path", d="", class_="lw-pen lw-wet"),  # the page draws here until Python has caught up
            viewBox="0 0 1 1",
            data_name=name,
            data_kind="pad",
            role="img",
            aria_label=label,
        )

    def upload(self, name: str, label: str, callback: Callable[[np.ndarray | str], object]) -> str:
        """Choose a picture. `callback` gets uint8 (H, W, 4) pixels, or the reason for refusing the file."""

        def use(value: Any) -> None:
            self._opened = True
            if isinstance(value, str):
                callback(escape(value))
            else:
                shape, pixels = value
                callback(np.frombuffer(pixels, np.uint8).reshape(*shape, 4))

        self.controls[name] = Control(use, ["That is not a picture.", ((1, 1), bytes(4))])
        chooser = tag("input", type="file", accept="image/*", data_name=name, data_kind="upload")
        return tag("label", label, chooser, class_="lw-upload")

    def file(
        self,
        name: str,
        label: str,
        accept: str,
        largest: int,
        callback: Callable[[str, BinaryIO | None], object],
    ) -> str:
        """Choose any file. `callback` gets its name, and the open file or, over `largest` bytes, None."""

        def use(value: Any) -> None:
            self._opened = True
            file_name, content = (value, None) if isinstance(value, str) else value
            callback(file_name, None if content is None or len(content) > largest else BytesIO(content))

        self.controls[name] = Control(use, ["large" + accept, ("empty" + accept, b"")])
        settings = {"accept": accept, "data_name": name, "data_kind": "upload", "data_largest": largest}
        return tag("label", label, tag("input", type="file", **settings), class_="lw-upload")
