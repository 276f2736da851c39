"""The data behind the network diagram. `web/diagram/network.js` makes a chain of it."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import NamedTuple, TypedDict

import numpy as np
import torch

from rnnviz.arrays import Array
from rnnviz.core.cell import DenseCell
from rnnviz.core.terms import terms_by_step
from rnnviz.core.trace import Trace, array
from rnnviz.palette import Scale
from rnnviz.text.labels import step_number, token_label
from rnnviz.ui.chain import shades
from rnnviz.ui.markup import Element, el, number
from rnnviz.ui.tags import short_name
from rnnviz.words import Words, templates

PRINTED_UNITS = 8
_BANDS = 20
DRAWN_UNITS = 32  # more would be thinner than a line
_MOVING_VALUES = 4000  # states × units. Of a large network, fewer units move.
_FEWEST_MOVING_UNITS = 4
_REACH = 4  # a sum is drawn up to so many times the colour scale's end


class Repeat(TypedDict):
    """Two steps that read the same token, which the diagram joins with two brackets."""

    steps: tuple[int, int]  # from 0
    below: str  # what the bracket under the tokens says
    above: str  # and the one over the results


class SumsSpec(TypedDict):
    """What moves when a step is played: the sum of the block that proposes the new state."""

    # Shades, [layers, directions, steps, 5, the first few units]. The five are the old state, the
    # input's term, the memory's, their sum with the bias, and that sum after the activation.
    terms: np.ndarray
    reach: int  # a sum may leave the colour scale, so these shades are divided by this
    from_input: str  # the weights' formula
    from_memory: str  # empty, if there are none
    bias: str
    activation: str


class DiagramSpec(TypedDict):
    """A shade is a place on the colour scale, from −127 to 127."""

    title: str
    remark: str  # follows the title
    beside: "DiagramSpec | None"  # a second network of the same sizes, on the same colour scale
    tokens: Sequence[str]
    glosses: Sequence[str] | None
    tags: Sequence[str] | None
    repeat: Repeat | None
    hidden: int
    shades: np.ndarray  # [layers, directions, steps, the units that are drawn]
    numbers: np.ndarray  # [layers, directions, steps, the first few units]
    inputs: np.ndarray  # shades, [steps, features]
    sums: SumsSpec | None  # None, if the cell doesn't describe its step
    limit: str  # the value at the end of the colour scale
    brief: bool  # without the folding and the caption
    log: bool  # whether the colour scale is logarithmic
    gated: bool  # whether the cell has gates, and so more than one W_xh and W_hh
    carries: Sequence[str]  # what goes from one step to the next: nothing, if feedforward
    first: int  # the number of the first step
    from_zero: bool  # whether the initial state is zero
    window: int  # how many tokens on either side a feedforward network reads
    results: bool  # mark the cells that PyTorch returns as `output` and `h_n`
    words: Mapping[str, str]


class Compared(NamedTuple):
    """One of two networks that are compared."""

    trace: Trace
    title: str
    remark: str = ""
    repeat: Repeat | None = None


def diagram(
    t: Words,
    trace: Trace,
    *,
    name_results: bool = False,
    brief: bool = False,
    predicts: bool = False,
    repeat: Repeat | None = None,
    glosses: list[str] | None = None,
) -> Element:
    """The network, with a box for each state in the trace.

    `name_results` marks the states that PyTorch returns as `output` and `h_n`.
    `brief` leaves out the folding and the caption.
    `predicts` says that the head chooses the next token, and not a tag.
    `glosses` stand under the tokens, one each.
    """
    scale = Scale.of(array(trace["h"]))
    spec = layers_spec(t, trace, scale)
    spec["sums"] = _sums(trace, scale)
    spec["glosses"] = glosses
    spec["repeat"] = repeat
    spec["brief"] = brief
    spec["results"] = name_results
    _add_tags(t, spec, trace, predicts)
    return el("rv-diagram", spec=spec, id="diagram")


def diagram_pair(
    t: Words,
    first: Compared,
    second: Compared,
    *,
    predicts: bool = False,
    glosses: list[str] | None = None,
) -> Element:
    """Two networks of one size side by side, with one colour scale, toolbar and selection.

    The second has only such rows as the first has.
    """
    scale = Scale.of(array(first.trace["h"]), array(second.trace["h"]))
    specs = []
    for panel in (first, second):
        spec = layers_spec(t, panel.trace, scale)
        spec["sums"] = _sums(panel.trace, scale)
        spec["title"] = panel.title
        spec["remark"] = panel.remark
        spec["glosses"] = glosses
        spec["repeat"] = panel.repeat if first.repeat else None
        spec["brief"] = False
        if first.trace.tags:
            _add_tags(t, spec, panel.trace, predicts)
        specs.append(spec)
    specs[0]["beside"] = specs[1]
    return el("rv-diagram", spec=specs[0], id="diagram")


def _sums(trace: Trace, scale: Scale) -> SumsSpec | None:
    cell = trace.network.cell
    if not isinstance(cell, DenseCell):
        return None
    block = cell.block(cell.candidate)
    places = trace["h"].shape[:-1]  # [layers, directions, steps]
    units = min(max(_MOVING_VALUES // places.numel(), _FEWEST_MOVING_UNITS), DRAWN_UNITS)
    passes = [
        torch.stack([terms.from_input, terms.carried, terms.total], 1)
        for terms in terms_by_step(trace, block.name, units)
    ]
    added = torch.stack(passes).unflatten(0, places[:2])
    old = trace.all_previous("h")[..., None, :units]
    squashed = trace[block.name][..., None, :units]
    from_memory = f"W_h{block.name}" + (f", {block.reset.upper()}" if block.reset else "")
    return {
        "terms": shades(array(torch.cat([old, added, squashed], 3)), scale, _REACH),
        "reach": _REACH,
        "from_input": f"W_x{block.name}",
        "from_memory": from_memory if trace.network.has_w_hh else "",
        "bias": f"+ b_{'x' if block.reset else ''}{block.name}",
        "activation": block.activation,
    }


def _add_tags(t: Words, spec: DiagramSpec, trace: Trace, predicts: bool) -> None:
    if trace.given_tags:
        spec["tags"] = [token_label(tag) for tag in trace.given_tags]
        return
    if trace.tags:
        spec["tags"] = [class_name(t, tag, predicts=predicts) for tag in trace.tags]
    if trace.tags and trace.head and trace.head.reads != "steps":
        is_mean = trace.head.reads == "mean"  # then every state leads to the answer
        earlier = "→" if is_mean else ""
        spec["tags"] = [earlier] * (len(trace.tags) - 1) + [trace.tags[-1]]
        spec["words"] = {**spec["words"], "tag": t("head.averaged" if is_mean else "head.answer")}
    if predicts:
        spec["words"] = {**spec["words"], "tag": spec["words"]["next_token"]}


def layers_spec(t: Words, trace: Trace, scale: Scale | None = None) -> DiagramSpec:
    """The tokens, the inputs and the states, with nothing above them and nothing marked."""
    states = array(trace["h"])  # [layers, directions, steps, hidden]
    inputs = _widen_one_hot(array(trace.inputs))  # [steps, features]
    scale = scale or Scale.of(states)
    words = section(t, "diagram")
    if trace.hidden > DRAWN_UNITS:
        words = {**words, "value": t("diagram.first_units", count=DRAWN_UNITS, all=trace.hidden)}
    return {
        "title": "",
        "remark": "",
        "beside": None,
        "tokens": [token_label(token) for token in trace.tokens],
        "first": step_number(trace.tokens),
        "glosses": None,
        "tags": None,
        "repeat": None,
        "hidden": trace.hidden,
        "shades": shades(states[..., :DRAWN_UNITS], scale),
        "numbers": states[..., :PRINTED_UNITS],
        "inputs": shades(inputs[:, :DRAWN_UNITS], Scale.of(inputs)),
        "sums": None,
        "limit": "1" if scale.limit == 1 else number(scale.limit, 1),
        "brief": True,
        "log": scale.logarithmic,
        "gated": bool(trace.network.cell.gates),
        "carries": trace.network.layers.keeps,
        "from_zero": not any(values.any() for values in trace.initial.values()),
        "window": trace.network.layers.window,
        "results": False,
        "words": words,
    }


def class_name(t: Words, name: str, *, predicts: bool) -> str:
    """A next token, or else a tag, as the diagram prints it."""
    return token_label(name) if predicts else short_name(t, name)


def _widen_one_hot(inputs: Array) -> Array:
    """Pool a long one-hot vector into a few bands, or its 1 would be thinner than a pixel."""
    if inputs.shape[1] <= _BANDS or not np.isin(inputs, (0, 1)).all():
        return inputs
    bands = np.array_split(inputs, _BANDS, axis=1)
    return np.stack([band.max(axis=1) for band in bands], axis=1)


@cache
def section(t: Words, name: str) -> dict[str, str]:
    """A section of the words, for the browser to choose from."""
    words = {}
    for key in templates(t.lang):
        if key.startswith(f"{name}."):
            words[key.removeprefix(f"{name}.")] = t.template(key)
    return words
