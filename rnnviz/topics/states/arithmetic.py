"""One block's sums at the selected place, term by term, as a student would write them."""

from collections.abc import Callable, Iterator
from functools import partial

import torch
from torch import Tensor

from rnnviz.core.terms import terms
from rnnviz.core.trace import array
from rnnviz.palette import Scale
from rnnviz.scene.parts import (
    forced_note,
    forced_units,
    gate_picker,
    network_name,
    number_cells,
    term,
)
from rnnviz.scene.scene import Scene
from rnnviz.scene.symbols import Symbols, weight_symbol
from rnnviz.scene.view import selected, selections
from rnnviz.ui.markup import Content, Element, el, math, number, say
from rnnviz.ui.parts import button, card, details, note, table

_MOST_SAVED_SUMS = 4000  # places × blocks × units
_LEAST_UNITS = 16  # what a table of sums counts for, however narrow it is


def at_any_place(scene: Scene, sums: Callable[..., Content], *, products: bool = True) -> Content:
    """A table of sums. A saved page has one for every place and block, but no unit's products."""
    keys = ("layer", "dir", "step", "gate")
    units = max(scene.network.hidden, _LEAST_UNITS)
    if scene.is_saved and len(selections(scene, *keys)) * units > _MOST_SAVED_SUMS:
        return note(scene.t("share.no_sums"))
    return selected(scene, partial(sums, products=products and not scene.is_saved), *keys)


def arithmetic(scene: Scene) -> Element:
    """The terms for every unit, for a page on which they are always in sight."""
    sums = _Forward(scene)
    return card(sums.title("sums"), gate_picker(scene), sums.overview(), sums.notes())


def opening_states(
    diagram: Element,
    *scenes: Scene,
    products: bool = False,
    circuit: Callable[[Scene], Content] | None = None,
) -> Element:
    """A diagram whose states open their sums in place. Each of its networks has a scene.

    A gated cell opens on its `circuit`, if that is given.
    """
    cards = []
    for scene in scenes:
        if "matrices" not in scene.offers:
            return diagram
        t = scene.t
        drawn = circuit if scene.cell.gates else None
        inside = partial(_inside, circuit=drawn, is_named=len(scenes) > 1)
        sums = at_any_place(scene, inside, products=products)
        close = el("button.close.quiet", "×", type="button", aria_label=t("diagram.close"))
        cards.append(el("div.inside", close, el("div.stack", sums), lazy=""))
    return el("state-opener", diagram, cards)


def _inside(
    scene: Scene, *, circuit: Callable[[Scene], Content] | None, is_named: bool, products: bool
) -> Content:
    """The few numbers that make the point, and the rest on demand."""
    sums = _Forward(scene, chooses_unit=products)
    name = network_name(scene)
    title = el("h2", sums.title("sums"), f" · {name}" if is_named else None)
    overview = [gate_picker(scene), sums.overview()]
    rest = [sums.selected_unit() if products else None, sums.notes()]
    if circuit:
        summary = el("summary", scene.t("sums.vectors"))
        return [title, circuit(scene), el("details", summary, el("div.stack", overview, rest))]
    return [title, overview, details(scene.t, rest)]


class Working:
    """The selected place and block, and the tables in which the sums of either way are shown."""

    def __init__(self, scene: Scene, *, chooses_unit: bool = True) -> None:
        self.scene = scene
        self.chooses_unit = chooses_unit
        self.t = scene.t
        self.trace = scene.trace
        self.cell = scene.cell
        self.at = scene.at
        self.unit = scene.unit
        self.block = scene.cell.block(scene.block)
        self.symbols = Symbols(scene.trace, self.at, self.block)

    def title(self, section: str) -> str:
        key = f"{section}.title" if self.scene.spec.vocabulary else f"{section}.step"
        step = self.at.step
        return self.t(key, step=self.scene.number(step), token=self.scene.labels[step])

    def vector(
        self, label: Content, values: Tensor, scale: Scale | None = None, *, total: bool = False
    ) -> list[Content]:
        """A row with a number for each unit. A rule stands above a total."""
        heading = el("th.total" if total else "th", label, scope="row")
        chosen = self.unit if self.chooses_unit else None
        return [heading, *number_cells(array(values), scale, chosen)]

    def vectors(self, label: str, rows: list[list[Content]]) -> Content:
        """Each column's head may be a button that selects its unit."""
        units = range(1, self.scene.network.hidden + 1)
        heads: list[Content] = [str(unit) for unit in units]
        if self.chooses_unit:
            heads = [el("th", button(str(n), {"unit": n}, "unit", choice="")) for n in units]
        return table(label, [self.t("axis.unit"), *heads], rows, "numbers.vectors")

    def dot_product(
        self, label: str, heads: list[Content], rows: list[list[Content]], totals: Tensor
    ) -> Content:
        """A row for each product, and under them the selected unit's total."""
        blanks = [""] * (len(heads) - 1)
        rows = [*rows, [el("th.total", self.t("sums.total")), *blanks, self.of_unit(totals)]]
        return table(label, [*heads, self.t("sums.product")], rows, "numbers.products")

    def products(self, tables: Content, *more: Content) -> Content:
        t = self.t
        title = el("div", el("h3", t("sums.products", unit=self.unit + 1)), note(t("sums.choose")))
        return el("div.stack", title, el("div.beside", tables), more, id="products")

    def scaled(self) -> Content:
        """Says so, if the Memory slider has multiplied W_hh."""
        memory = self.scene.settings.memory
        is_scaled = memory != 1 and self.scene.network.has_w_hh
        return say(self.t, "sums.scaled", memory=f"{memory:g}") if is_scaled else None

    def of_unit(self, values: Tensor) -> str:
        return number(values[self.unit].item())


def multiplied(columns: list[Tensor]) -> list[list[Content]]:
    """Numbered rows, each with one factor from every column and then their product."""
    rows = enumerate(array(torch.stack(columns, 1)), 1)
    return [
        [el("th", str(n)), *map(number, factors), number(factors.prod())] for n, factors in rows
    ]


class _Forward(Working):
    """The terms of the selected block, and what the cell makes of its result."""

    def __init__(self, scene: Scene, *, chooses_unit: bool = True) -> None:
        super().__init__(scene, chooses_unit=chooses_unit)
        self.terms = terms(self.trace, self.at, self.block.name)
        self.weights = scene.network.matrices(self.at.layer, self.at.direction, self.block.name)
        self.scale = Scale.of(array(self.trace["h"]))

    def _equations(self) -> Content:
        symbols = self.symbols
        parts = [math(f"{symbols.result} = {symbols.activation}(")]
        parts.append(term(symbols.from_input, "input"))
        carried: Content = None
        if "hh" in self.weights:
            memory = symbols.from_memory
            if self.block.reset:
                memory = f"{symbols.now(self.block.reset)} ⊙ ({memory} + {symbols.second_bias})"
            carried = [" + ", term(memory, symbols.role)]
        main = el("span.math", parts, carried, math(f" + {symbols.bias})"))
        updates = [math(symbols.equation(update)) for update in self.cell.updates]
        return el("p.equation", main, updates)

    def notes(self) -> Iterator[Content]:
        yield forced_note(self.scene, "force.sums")
        if self.cell.gates:
            yield note(say(self.t, self.scene.key_for_cell("sums.gated")))
        if scaled := self.scaled():
            yield note(scaled)
        yield note(self.t("sums.rounding"))

    def overview(self) -> Content:
        rows = [*self._block_rows(), *self._update_rows()]
        return [self._equations(), self.vectors(self.t("sums.vectors"), rows)]

    def _block_rows(self) -> Iterator[list[Content]]:
        """From the block's terms to its result."""
        symbols = self.symbols
        sums = self.terms
        from_input = self.vector(term(symbols.from_input, "input"), sums.from_input)
        from_memory = []
        if "hh" in self.weights:
            from_memory = [self.vector(term(symbols.from_memory, symbols.role), sums.from_memory)]
        if self.block.reset:
            reset = term(f"{symbols.now(self.block.reset)} ⊙ (…)", symbols.role)
            yield from from_memory
            yield self.vector(math(symbols.second_bias), sums.second_bias)
            yield self.vector(reset, sums.carried, total=True)
            yield from_input
        else:
            yield from_input
            yield from from_memory
        yield self._unless_forced(self.vector(math(symbols.bias), sums.bias))
        yield self._unless_forced(self.vector(self.t("sums.total"), sums.total, total=True))
        result = [math(f"{symbols.result} = {symbols.activation}("), self.t("sums.total"), ")"]
        yield self.vector(result, self.trace[self.block.name][self.at], self.scale)

    def _unless_forced(self, row: list[Content]) -> list[Content]:
        """A forced gate's bias is only a way to hold it, so its cell says what it is held at."""
        for unit in forced_units(self.scene):
            held = self.scene.forces[self.scene.gate(self.block.name)._replace(unit=unit)]
            row[1 + unit] = el("td", self.t(f"force.mark_{held}"))
        return row

    def _update_rows(self) -> Iterator[list[Content]]:
        """The other blocks, the old state, and what the cell's updates make of them."""
        cell = self.cell
        symbols = self.symbols
        for name in cell.block_names:
            if name != self.block.name:
                yield self.vector(math(symbols.now(name)), self.trace[name][self.at], self.scale)
        factors = [factor for update in cell.updates for each in update.products for factor in each]
        for name in dict.fromkeys(factor.name for factor in factors if factor.form == "previous"):
            yield self.vector(math(symbols.previous(name)), self.trace.previous(name, self.at))
        for update in cell.updates:
            scale = self.scale if update.name == "h" else None  # the others may lie outside it
            values = self.trace[update.name][self.at]
            yield self.vector(math(symbols.now(update.name)), values, scale, total=True)

    def selected_unit(self) -> Content:
        symbols = self.symbols
        x = self.trace.layer_inputs(self.at.layer)[self.at.step]
        tables = [self._times_column(x, symbols.x, "xh", self.terms.from_input)]
        if "hh" in self.weights:
            h = self.trace.previous("h", self.at)
            tables.append(self._times_column(h, symbols.h_previous, "hh", self.terms.from_memory))
        return self.products(tables, self._check())

    def _times_column(self, vector: Tensor, symbol: str, matrix: str, totals: Tensor) -> Content:
        """A vector times the selected unit's column of a matrix."""
        t = self.t
        role = "input" if matrix == "xh" else self.symbols.role
        weights = [
            term(weight_symbol(self.block, matrix), role),
            t("sums.column", unit=self.unit + 1),
        ]
        heads: list[Content] = [t("sums.row"), term(symbol, role), weights]
        rows = multiplied([vector, self.weights[matrix][:, self.unit]])
        return self.dot_product(t("sums.products", unit=self.unit + 1), heads, rows, totals)

    def _check(self) -> Content:
        """The selected unit's whole sum, on one line. A forced gate has none."""
        if self.unit in forced_units(self.scene):
            return None
        sums = self.terms
        carried = [sums.carried] if self.block.reset or "hh" in self.weights else []
        parts = [sums.from_input, *carried, sums.bias]
        added = " + ".join(map(self.of_unit, parts)).replace("+ −", "− ")
        activation = self.symbols.activation
        working = f"{activation}({added}) = {activation}({self.of_unit(sums.total)}) = "
        result = self.of_unit(self.trace[self.block.name][self.at])
        return el("p.check", working, el("strong", result))
