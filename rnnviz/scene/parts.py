"""The controls and names that several views share."""

from collections.abc import Iterator
from typing import Unpack

from rnnviz.arrays import Array
from rnnviz.core.layers import AnyLayers
from rnnviz.core.network import DIRECTIONS, Network
from rnnviz.core.spec import MAX_HIDDEN, OneHot, Spec
from rnnviz.core.trace import Trace
from rnnviz.errors import RnnvizError
from rnnviz.palette import Scale
from rnnviz.scene.scene import Scene
from rnnviz.text.labels import token_label
from rnnviz.ui.board import Attributes
from rnnviz.ui.controls import Controls
from rnnviz.ui.markup import Content, Element, el, math, number, say, tint
from rnnviz.ui.parts import labelled, note, notice, row, text_box
from rnnviz.words import Words

ARROWS = "→←"  # by direction


def memory_slider(scene: Scene) -> Content:
    if "weights" not in scene.offers or not scene.network.has_w_hh:
        return None
    return Controls(scene.t, scene.settings).slider("memory")


def pass_picker(scene: Scene, *more: Content) -> Content:
    """Choose the layer and direction, where there is more than one."""
    t = scene.t
    layers = {layer: str(layer) for layer in range(1, scene.trace.depth + 1)}
    directions = {name: t(f"dir.{name}") for name in DIRECTIONS[: scene.trace.directions]}
    picker = row(
        labelled(t("control.layer"), "layer", layers),
        labelled(t("control.dir"), "dir", directions),
        more,
    )
    return picker if picker.children else None


def gate_picker(scene: Scene) -> Content:
    blocks = {name: scene.t(f"gate.{name}") for name in scene.cell.block_names}
    return labelled(scene.t("control.gate"), "gate", blocks)


def network_name(scene: Scene) -> str:
    return name_of_layers(scene.t, scene.network.layers)


def name_of_layers(t: Words, layers: AnyLayers) -> str:
    """As a sentence names them."""
    if not layers.has_memory:
        return t(f"compare.{layers.name}")
    cell = t(f"cell.{layers.cell_name}")
    return t("network.bi", cell=cell) if layers.bidirectional else cell


def pass_name(scene: Scene, layer: int, direction: int) -> str:
    return name_of_pass(scene.t, scene.trace, layer, direction)


def name_of_pass(t: Words, trace: Trace, layer: int, direction: int) -> str:
    name = t("diagram.layer", n=layer + 1)
    return f"{name} {ARROWS[direction]}" if trace.bidirectional else name


def titled(scene: Scene, title: str) -> str:
    """A chart's title, with the layer and direction where there is more than one."""
    if len(scene.trace.passes) == 1:
        return title
    return f"{title} · {pass_name(scene, scene.at.layer, scene.at.direction)}"


def undrawn_note(scene: Scene, names: list[str]) -> Content:
    """Said if one of these quantities has more units than `Scene.selected` gives."""
    count = max(map(scene.trace.units, names))
    if count <= MAX_HIDDEN:
        return None
    return note(scene.t("observed.undrawn", limit=MAX_HIDDEN, most=f"{count:,}"))


def left_out(scene: Scene, name: str, error: RnnvizError) -> Content:
    """Why one of a view's runs is not drawn. A comparison that fails takes nothing else along."""
    cause = say(scene.t, f"error.{error.key}", **error.values)
    return notice(say(scene.t, "view.left_out", name=name), cause)


def unknown_note(scene: Scene, tokens: list[str]) -> Content:
    """Names those of the tokens that the model's vocabulary lacks."""
    vocabulary = scene.spec.vocabulary
    if vocabulary is None:
        return None
    unknown = vocabulary.unknown_among(tokens)
    named = " ".join(f"“{token_label(token)}”" for token in unknown)
    return note(scene.t("explore.unknown", tokens=named)) if unknown else None


def sentence_box(
    label: str, key: str, reader: Spec | None, **attributes: Unpack[Attributes]
) -> Element:
    """A model of characters may read line ends, which a box of one line would drop."""
    if reader is None or not reader.reads_verbatim:
        return text_box(label, key, **attributes)
    attributes["rows"] = 1
    return text_box(label, key, "textarea", **attributes)


def number_cells(
    values: Array, scale: Scale | None = None, chosen: int | None = None
) -> Iterator[Element]:
    """Table cells, coloured if there is a scale."""
    places = scale.place(values).tolist() if scale else None
    for index, value in enumerate(values.tolist()):
        style = tint(places[index]) if places else None
        yield el("td.chosen" if index == chosen else "td", number(value), style=style)


def term(formula: str, role: str) -> Element:
    """A formula in the colour of its role, such as "input"."""
    return el(f"span.coloured.{role}", math(formula))


def one_hot_entries(spec: Spec, network: Network) -> list[str]:
    """The token of each row of W_xh, if it has a row for each. Else none."""
    if not isinstance(spec.input, OneHot) or network.layers.window:
        return []
    return spec.input.vocabulary.entries


def one_hot_tokens(spec: Spec, network: Network) -> list[str]:
    """The same, if they can name those rows in a link."""
    entries = one_hot_entries(spec, network)
    if any(entry.split() != [entry] for entry in entries):  # a link puts spaces between its edits
        return []
    return entries


def forced_units(scene: Scene) -> list[int]:
    """Those whose selected block is a forced gate."""
    selected = (scene.at.layer, scene.at.direction, scene.block)
    gates = [gate for gate in scene.forces if (gate.layer, gate.direction, gate.name) == selected]
    return sorted(gate.unit for gate in gates)


def forced_note(scene: Scene, key: str) -> Content:
    units = ", ".join(str(unit + 1) for unit in forced_units(scene))
    return note(scene.t(key, units=units)) if units else None
