"""The Units tab's experiment: a model writes with some units off, and with as many random ones off.

Units are switched off in the weights, so writing and traces agree.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from functools import partial
from itertools import chain
from typing import NamedTuple

import numpy as np

from rnnviz.core.model import Model
from rnnviz.core.modules import torch_name
from rnnviz.core.network import FORWARD, Network
from rnnviz.topics.language.poems import (
    is_quatrain,
    mean_longest_line,
    places_in_line,
    quatrain_share,
)
from rnnviz.topics.language.views.draft import Draft
from rnnviz.topics.language.views.settings import MAX_OFF
from rnnviz.topics.language.writing import Sample, write
from rnnviz.topics.states.tracking import Finder, Unit, best_units, unit_name
from rnnviz.ui.board import Patch
from rnnviz.ui.cache import Progress
from rnnviz.ui.markup import Content, el, percent, say
from rnnviz.ui.parts import button, note, point, row, share_bar

_RANDOM_SETS = 5
# By the model's form: how many samples are written, and the most tokens of each
_SIZES = {"lines": (60, 40), "text": (20, 150)}

_SHOWN_TOKENS = 70  # samples are shown until they hold this many
_MOST_SHOWN = 6  # samples
_COUNTS = (1, 2, 4, 8, 16, 32)  # of the best units, that one click switches off


def switched_off(model: Model, units: Collection[tuple[int, int]]) -> Model:
    """A copy of a one-way model, in which H of each (layer, unit), counted from 0, stays at 0.

    The unit's weights and biases are 0 in every block. So its candidate is 0, and whatever its
    gates keep of a state that began at 0 is 0 too.
    """
    if not units:
        return model
    weights = {name: values.detach() for name, values in model.weights().items()}
    hidden = model.spec.layers.hidden
    for layer in {layer for layer, _ in units}:
        off = [unit for its_layer, unit in units if its_layer == layer]
        for name in model.spec.layers.cell.shapes(1, 1):
            key = f"rnn.{torch_name(name, layer, FORWARD)}"
            weights[key] = weights[key].clone()  # [blocks × hidden, ...]
            weights[key].unflatten(0, (-1, hidden))[:, off] = 0
    return Model(model.spec, weights)


def _write_without(
    model: Model, units: Collection[Unit], seed: int, numbers: range
) -> list[Sample]:
    """The seed's samples with these numbers: at temperature 1, from no prompt."""
    _, length = _SIZES[model.next_token.form]
    without = switched_off(model, [(unit.layer, unit.position) for unit in units])
    return write(without, length=length, seed=seed, samples=numbers)


def _write_without_random(
    model: Model, size: int, seed: int, progress: Progress
) -> list[list[Sample]]:
    """For each random set of units, its part of the same samples."""
    count, _ = _SIZES[model.next_token.form]
    part = count // _RANDOM_SETS
    by_set = []
    for index, units in enumerate(random_sets(model, size, seed)):
        progress(index / _RANDOM_SETS)
        by_set.append(_write_without(model, units, seed, range(index * part, (index + 1) * part)))
    return by_set


def random_sets(model: Model, size: int, seed: int) -> list[list[Unit]]:
    """Each is drawn from all the units, whatever they track."""
    layers = model.spec.layers
    all_units = [Unit(*place) for place in np.ndindex(layers.depth, 1, layers.hidden)]
    generator = np.random.RandomState(seed)
    orders = [generator.permutation(len(all_units)) for _ in range(_RANDOM_SETS)]
    return [[all_units[index] for index in order[:size]] for order in orders]


class Measure(NamedTuple):
    """What is compared: the share of well-formed poems, or else the longest line's length."""

    name: str  # "form", "longest" or "length"
    of: Callable[[Sequence[Sample]], float]
    text: Callable[[float], str]


_FORM = Measure("form", lambda samples: quatrain_share([one.text for one in samples]), percent)
_LONGEST = Measure(
    "longest", lambda samples: mean_longest_line([one.tokens for one in samples]), "{:.1f}".format
)
_LENGTH = _LONGEST._replace(name="length")  # the same, in plainer words for samples of one line


class Ablation(NamedTuple):
    measure: Measure
    samples: dict[str, list[Sample]]  # "none", and with any unit off "chosen" and "random"
    random_values: list[float]  # for each random set
    units_off: int

    def value(self, condition: str) -> float:
        return self.measure.of(self.samples[condition])


def experiment(draft: Draft, off: Sequence[Unit]) -> Ablation:
    """Each condition is kept on its own, so that other units need only one run more."""
    model = draft.model
    seed = draft.link.seed
    count, _ = _SIZES[model.next_token.form]

    def without(units: Sequence[Unit]) -> list[Sample]:
        return draft.remember_long(
            ("off", seed, *units), lambda progress: _write_without(model, units, seed, range(count))
        )

    intact = without([])
    measure = _measure(draft, intact)
    if not off:
        return Ablation(measure, {"none": intact}, [], 0)
    chosen = without(off)
    at_random = partial(_write_without_random, model, len(off), seed)
    by_set = draft.remember_long(("off at random", seed, len(off)), at_random)
    samples = {"none": intact, "chosen": chosen, "random": list(chain(*by_set))}
    return Ablation(measure, samples, [measure.of(part) for part in by_set], len(off))


def _measure(draft: Draft, intact: list[Sample]) -> Measure:
    if draft.corpus == "quatrains" or _FORM.of(intact) > 0:
        return _FORM
    line_counts = [places_in_line(sample.tokens).count(1) for sample in intact]
    return _LONGEST if max(line_counts) > 1 else _LENGTH


def in_words(draft: Draft, found: Ablation) -> Content:
    """It reports the three figures, whichever way they fall."""
    measure = found.measure
    values = {condition: measure.text(found.value(condition)) for condition in found.samples}
    verdict = measure.name if found.units_off else f"{measure.name}_intact"
    whose = "ablation.best_units" if draft.link.off is None else "ablation.your_units"
    units = draft.t(whose, count=found.units_off)
    return point(say(draft.t, f"ablation.{verdict}", units=units, **values), verdict=verdict)


def bars(draft: Draft, found: Ablation) -> Content:
    """A bar for each condition, and under it the first that it wrote."""
    t = draft.t
    measure = found.measure
    values = {condition: found.value(condition) for condition in found.samples}
    whole = 1 if measure is _FORM else max(1, *values.values())
    shown = []
    for condition, value in values.items():
        title = el("span", t(f"ablation.{condition}", count=found.units_off))
        bar = el("div.bar-line", title, share_bar(value / whole), el("strong", measure.text(value)))
        examples = _examples(draft, measure, found.samples[condition])
        shown.append(el("div.condition", bar, examples, id=f"off-{condition}"))
    return [el("h3", t(f"ablation.{measure.name}_title")), shown, _method(draft, found)]


def _examples(draft: Draft, measure: Measure, samples: list[Sample]) -> Content:
    items = []
    tokens = 0
    for sample in samples[:_MOST_SHOWN]:
        if tokens >= _SHOWN_TOKENS:
            break
        tokens += len(sample.tokens)
        verdict = None
        if measure is _FORM:
            sign, key = ("✓", "formed") if is_quatrain(sample.text) else ("✗", "broken")
            verdict = el("b", sign, role="img", aria_label=draft.t(f"ablation.{key}"))
        items.append(el("li", verdict, el("bdi", sample.text, None if sample.ended else "…")))
    return el("ul.samples", items)


def _method(draft: Draft, found: Ablation) -> Content:
    t = draft.t
    measure = found.measure
    count, length = _SIZES[draft.model.next_token.form]
    each_set = t("app.comma").join(map(measure.text, found.random_values))
    return note(
        t("ablation.method", count=count, length=length),
        t("ablation.sets", sets=_RANDOM_SETS, values=each_set) if found.units_off else None,
        t(f"ablation.{measure.name}_note"),
    )


def parse(text: str, network: Network) -> list[Unit]:
    """`7` is unit 7 of the first layer, and `2_7` of the second. The network may lack some."""
    units = []
    for item in text.split():
        layer, _, position = item.rpartition("_")
        unit = Unit(int(layer or 1) - 1, FORWARD, int(position) - 1)
        if unit.layer < network.depth and unit.position < network.hidden:
            units.append(unit)
    return sorted(set(units))


def as_key(units: Sequence[Unit]) -> str:
    return " ".join(_item(unit) for unit in sorted(units))


def switches(finder: Finder, off: Sequence[Unit], selected: Unit) -> Content:
    t = finder.t

    def switch(unit: Unit, position: str) -> Patch:
        """A link that names no units stands for those that are shown."""
        return {"switch": {"unit": _item(unit), "to": position, "shown": as_key(off)}}

    presets = []
    for count in _COUNTS:
        if count < finder.match.size:
            patch = {"off": as_key(best_units(finder.match, count))}
            presets.append(button(str(count), patch, choice=""))
    segments = el("div.segments", presets, role="group", aria_label=t("units.best"))
    pills = []
    for unit in off:
        label = t("units.switch_on", unit=unit_name(t, finder.trace, unit))
        pills.append(button(f"{_item(unit)} ×", switch(unit, "on"), aria_label=label, title=label))
    add = button(
        t("units.switch_off", unit=unit_name(t, finder.trace, selected)),
        switch(selected, "off"),
        disabled="" if selected in off or len(off) == MAX_OFF else None,
    )
    clear = button(t("units.all_on"), {"off": ""}, disabled=None if off else "")
    return [
        el("div.field", el("span", t("units.best")), segments),
        el("div.field", el("span", t("units.off")), el("div.pills", pills)) if off else None,
        row(add, clear),
    ]


def after_switch(off: str | None, switch: Mapping[str, str]) -> str:
    """The link's `off`, with one unit switched on or off."""
    items = (switch["shown"] if off is None else off).split()
    others = [item for item in items if item != switch["unit"]]
    return " ".join([*others, switch["unit"]] if switch["to"] == "off" else others)


def _item(unit: Unit) -> str:
    return f"{unit.layer + 1}_{unit.position + 1}" if unit.layer else str(unit.position + 1)
