"""Chapter 13: what one unit depends on, in every layer below it."""

from lenetbook.network import Trace
from lenetbook.widgets.parts import shades
from lenetbook.widgets.parts.grid import box, fitted, heatmap
from lenetbook.widgets.parts.markup import bar, captioned, panel, plain, readout, row, stack, tag
from lenetbook.widgets.parts.pixels import full_scale
from lenetbook.widgets.parts.reach import Reach, field, sources
from lenetbook.widgets.showing import NetworkWidget


class ReceptiveFields(NetworkWidget):
    title = "What one unit can see"

    def start(self) -> None:
        self.shapes = {name: shape for name, shape in shades.shapes(self.net).items() if shape[1:] != (1, 1)}
        self.layers = [name for name in self.shapes if name != "input"]
        if self.layers:
            self.layer, self.map = self.layers[-1], 0
            _, rows, columns = self.shapes[self.layer]
            self.unit = (rows // 4, 3 * columns // 4)

    def centre(self) -> None:
        _, rows, columns = self.shapes[self.layer]
        self.unit = (rows // 2, columns // 2)

    def maps(self) -> dict[str, int]:
        """Each layer's map: the chosen one if the map above reads that, or else the first that it reads."""
        stages = shades.drawn(self.net)
        shown: dict[str, int] = {}
        for name in reversed(self.shapes):
            above = next(
                (stage for stage in stages.values() if stage.below == name and stage.name in shown), None
            )
            read = sources(above, [shown[above.name]]) if above and len(above.reads) == 3 else None
            read = read or list(range(self.shapes[name][0]))
            shown[name] = self.map if self.map in read else read[0]
        return shown

    def fields(self) -> dict[str, Reach]:
        """What the unit depends on, from itself down to the input."""
        found = field(self.net, (self.layer, self.maps()[self.layer], *self.unit))
        return {name: reach for name, reach in found.items() if name in self.shapes}

    def pictures(self, trace: Trace, fields: dict[str, Reach], shared: float | None) -> list[str]:
        panels, maps, large = [], self.maps(), 148 if len(self.shapes) <= 5 else 122
        for layer, (count, *sides) in self.shapes.items():
            m, outline, size = maps[layer], "", "–"
            if layer in fields:
                outline, size = box(*fields[layer].box), "{2}×{3}".format(*fields[layer].box)
            name = "Input" if layer == "input" else layer
            name += f", map {m}" * (layer != "input" or count not in (1, 3))
            side = large if len(self.shapes) <= 10 or layer in ("input", self.layer) else 84
            label, width = f"{name}. Marked: {size}", fitted(sides, 1.5 * side, side)
            if layer == "input" and count == 3:
                picture, scale = self.given.picture(self.index, label, outline, width=side), ""
            else:
                limit = shared or full_scale(trace.after[layer][0, m])
                picture = heatmap(trace.after[layer][0, m], label, outline, width=width, limit=limit)
                scale = "" if shared else shades.stated(limit)
            if layer == self.layer:
                picture, size = self.pick("unit", "Unit", sides, picture), "pick a unit"
            panels.append(panel(f"{plain(name, 32)}<br><b>{size}</b>", picture, scale))
        return panels

    def words(self, fields: dict[str, Reach]) -> list[str]:
        unit = "The unit at row {}, column {}".format(*self.unit)
        if "input" not in fields:
            return [f"{unit} sees nothing of the input: it reads only padding, or no map at all."]
        _, down, across = seen = fields["input"]
        widths = " → ".join(str(reach.box[3]) for reach in fields.values())
        widths = tag("mark", widths, style="display:inline-block;white-space:normal")
        lines = [
            f"Widths, from {plain(self.layer)} back to the input: {widths}",
            f"{unit} sees input rows <b>{down[0]} to {down[-1]}</b> and columns"
            f" <b>{across[0]} to {across[-1]}</b>"
            + (", with gaps." if (len(down), len(across)) != seen.box[2:] else "."),
        ]
        height, width = self.net.summary()[self.layer].field
        if height > seen.box[2] or width > seen.box[3]:
            lines.append(f"The edges cut it short: without them it would be {height}×{width}.")
        return lines

    def draw(self) -> str:
        if not self.layers:
            words = "No layer of this network has maps, so no unit has a part of the input to itself."
            return stack(bar(self.network_controls()), self.refusal(), readout(words))
        trace, fields = self.net.forward(self.given.x(self.index)), self.fields()
        shared, most = shades.shared_limit(self.net, trace), max(self.shapes[name][0] for name in self.layers)
        widest = [plain(name) for name in self.layers if self.shapes[name][0] == most]
        label = f"Map of {' and '.join(widest)}" if len("".join(widest)) <= 4 else "Map"
        is_long = len("".join(self.layers)) > 16
        controls = [
            self.choice("layer", "A unit of", captioned(self.layers), menu=is_long, then=self.centre),
            self.slider("map", label, 0, most - 1) if most > 1 else "",
        ]
        picture = stack(row(*self.pictures(trace, fields, shared)), shades.key(shared))
        controls += [self.digit_slider(), self.network_controls()]
        return self.frame(picture, controls, self.words(fields), detail=self.refusal())
