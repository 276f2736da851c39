"""Every step uses the same W_hh, so its gradient is the sum of a share from each.

A cell without W_hh shows the same of W_xh.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from torch import Tensor

from rnnviz.arrays import Array
from rnnviz.core.trace import array
from rnnviz.palette import Scale
from rnnviz.scene.parts import gate_picker, pass_picker
from rnnviz.scene.scene import Scene
from rnnviz.scene.symbols import Symbols, weight_symbol
from rnnviz.topics.backprop.diagram import shown_gradient
from rnnviz.topics.backprop.flow import EXPLODED, VANISHED, sizes
from rnnviz.topics.backprop.gradient import Gradient
from rnnviz.topics.states.geometry import reading_order
from rnnviz.ui.charts.size_bars import gradient_text
from rnnviz.ui.markup import Content, Element, el, math, say, tint
from rnnviz.ui.parts import button, details, page, pager, point, row, slider, step_token

_STEPS = 6  # that stand alone. Those before and after them are added up, in a tile each.
_UNITS = 8  # a tile's rows, and its columns
_DECIMALS = 4


class Share(NamedTuple):
    steps: range
    matrix: Array  # [rows, hidden]
    size: float


def _factors(gradient: Gradient, layer: int, direction: int, block: str) -> tuple[Tensor, Tensor]:
    """What the matrix read at each step, and the gradient at its product: each [steps, …]."""
    trace = gradient.trace
    if not trace.network.has_w_hh:
        return trace.layer_inputs(layer), gradient.totals[block][layer, direction]
    return trace.all_previous("h")[layer, direction], gradient.at_memory[block][layer, direction]


def shares(scene: Scene, gradient: Gradient) -> list[Share]:
    """Of the selected pass and block. They cover every step."""
    layer, direction, step = scene.at
    count = len(scene.trace.tokens)
    read, arrived = _factors(gradient, layer, direction, scene.block)
    alone = page(step, _STEPS, count)
    groups = [range(alone.start), *(range(t, t + 1) for t in alone), range(alone.stop, count)]
    found = []
    for steps in filter(None, groups):
        # Σ_t H_{t-1}ᵀ δ_t, or Σ_t X_tᵀ δ_t
        matrix = read[steps.start : steps.stop].T @ arrived[steps.start : steps.stop]
        found.append(Share(steps, array(matrix), float(sizes(matrix.flatten()))))
    return found


def share_sizes(gradient: Gradient, layer: int, direction: int, block: str) -> Tensor:
    """The size of each step's share, without making the shares: [steps]."""
    read, arrived = map(sizes, _factors(gradient, layer, direction, block))
    # ‖a bᵀ‖ = ‖a‖ ‖b‖
    return (read * arrived).where(read != 0, 0)  # 0 × ∞ would be NaN


def view(scene: Scene) -> Content:
    t = scene.t
    layer, direction, step = scene.at
    gradient = shown_gradient(scene)
    count = len(scene.trace.tokens)
    name = "hh" if scene.network.has_w_hh else "xh"
    weight = weight_symbol(scene.cell.block(scene.block), name)
    matrix = gradient.weights.matrices(layer, direction, scene.block)[name]
    whole = Share(range(count), array(matrix), float(sizes(matrix.flatten())))
    parts = shares(scene, gradient)
    tiles = _Tiles(scene, weight, [*parts, whole])
    steps = pager(t("shared.steps"), "step", count, _STEPS, step + 1, offset=scene.number(0) - 1)
    about = say(t, scene.key_for_cell("shared.note"), weight=weight), tiles.window_note()
    return [
        pass_picker(scene, gate_picker(scene), steps),
        el("div.shares", tiles.summands(parts), tiles.total(whole), tiles.key(), id="shares"),
        _verdict(scene, gradient, weight, whole.size),
        details(t, tiles.entry_picker(), tiles.entry_sum(parts, whole), el("p", about)),
    ]


def _verdict(scene: Scene, gradient: Gradient, weight: str, size: float) -> Content:
    t = scene.t
    layer, direction, _ = scene.at
    by_step = array(share_sizes(gradient, layer, direction, scene.block))
    first = reading_order(len(by_step), direction)[0]
    symbols = Symbols(scene.trace, scene.at._replace(step=first), scene.cell.block(scene.block))
    verdict = "largest" if by_step.any() else "nothing"
    if size > EXPLODED:
        verdict = "exploded"
    sentences = [say(t, "shared.claim", weight=weight)]
    sentences.append(say(t, f"shared.{verdict}", step=scene.number(int(by_step.argmax()))))
    vanished = np.count_nonzero((by_step > 0) & (by_step < VANISHED))
    if vanished and verdict == "largest":
        verdict = "vanished"
        sentences.append(say(t, "shared.vanished", count=vanished, total=len(by_step)))
    if scene.network.has_w_hh and not scene.trace.previous("h", symbols.at).any():
        sentences.append(say(t, "shared.first", step=scene.number(first), state=symbols.h_previous))
    return point(sentences, verdict=verdict)


class _Tiles:
    """Matrices on one colour scale. A large one shows the window that holds the selected entry."""

    def __init__(self, scene: Scene, weight: str, shown: list[Share]) -> None:
        self.scene = scene
        self.t = scene.t
        self.weight = weight
        self.height, self.hidden = shown[0].matrix.shape
        self.entry = min(scene.settings.row, self.height) - 1, scene.unit
        self.rows = page(self.entry[0], _UNITS, self.height)
        self.columns = page(scene.unit, _UNITS, self.hidden)
        self.scale = Scale.fitted(*(self._window(share) for share in shown))

    def summands(self, parts: list[Share]) -> Iterator[Element]:
        for index, share in enumerate(parts):
            first, last = share.steps[0], share.steps[-1]
            name: Content = step_token(self.scene.trace.tokens, first)
            if last > first:
                ends = {"first": self.scene.number(first), "last": self.scene.number(last)}
                name = el("span", self.t("shared.group", **ends))
            cells = [el(f"i{look}", style=style) for _, look, style in self._cells(share)]
            yield self._summand("div.summand", "+" if index else "", name, cells, share)

    def total(self, whole: Share) -> Element:
        """A click chooses an entry. For the keyboard there are the sliders."""
        cells = []
        for (i, j), look, style in self._cells(whole):
            patch = {"row": i + 1, "unit": j + 1}
            label = f"[{i + 1}, {j + 1}] {self._text(whole.matrix[i, j])}"
            cells.append(button(None, patch, f"cell{look}", style=style, title=label, tabindex=-1))
        return self._summand("div.summand.whole", "=", math(f"∂L/∂{self.weight}"), cells, whole)

    def entry_picker(self) -> Content:
        i, j = self.entry
        sliders = []
        if self.height > 1:
            title = self.t(self.scene.key_for_cell("shared.row"))
            sliders.append(slider(title, "row", 1, self.height, shown=str(i + 1)))
        if self.hidden > 1:
            title = self.t("shared.column")
            sliders.append(slider(title, "unit", 1, self.hidden, shown=str(j + 1)))
        return el("div.entry-picker", row(sliders)) if sliders else None

    def entry_sum(self, parts: list[Share], whole: Share) -> Element:
        i, j = self.entry
        terms: list[Content] = []
        for share in parts:
            text = self._text(share.matrix[i, j])
            sign = "+ " if terms else "= "
            terms += [" ", el("span", sign, f"({text})" if text.startswith("−") else text)]
        name = math(f"∂L/∂{self.weight}[{i + 1}, {j + 1}]")
        total = el("span", "= ", el("strong", self._text(whole.matrix[i, j])))
        return el("p.entry-sum", name, terms, " ", total, id="entry-sum")

    def window_note(self) -> Content:
        if max(self.height, self.hidden) <= _UNITS:
            return None
        rows, columns = (f"{units.start + 1}–{units.stop}" for units in (self.rows, self.columns))
        shape = {"height": self.height, "hidden": self.hidden}
        return self.t("shared.window", rows=rows, columns=columns, **shape)

    def key(self) -> Element:
        limit = self._text(self.scale.limit)
        kind = self.t("bars.logarithmic") if self.scale.logarithmic else None
        return el("span.colour-key.note", el("span", f"−{limit}"), el("i"), el("span", limit), kind)

    def _summand(
        self, look: str, sign: str, name: Content, cells: Content, share: Share
    ) -> Element:
        tile = el("div.tile", cells, style=f"--columns:{len(self.columns)}")
        return el(look, name, el("span.sign", sign), tile, el("span.note", self._size(share.size)))

    def _size(self, size: float) -> str:
        if size > EXPLODED:
            return self.t("bars.exploded")
        key = "shared.size_vanished" if 0 < size < VANISHED else "shared.size"
        return self.t(key, size=gradient_text(self.t, size))

    def _window(self, share: Share) -> Array:
        return share.matrix[np.ix_(self.rows, self.columns)]

    def _cells(self, share: Share) -> Iterator[tuple[tuple[int, int], str, str]]:
        """Each with its entry, its classes and its style."""
        places = self.scale.place(self._window(share)).tolist()
        for i, places_of_row in zip(self.rows, places, strict=True):
            for j, place in zip(self.columns, places_of_row, strict=True):
                style = tint(place) if np.isfinite(place) else "background:var(--unstable)"
                yield (i, j), ".entry" if (i, j) == self.entry else "", style

    def _text(self, value: float) -> str:
        return gradient_text(self.t, value, _DECIMALS)
