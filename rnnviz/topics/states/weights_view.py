"""The weights as matrices to read and type over."""

import unicodedata
from urllib.parse import quote_plus

import numpy as np

from rnnviz.arrays import Array
from rnnviz.core.heads import Tags
from rnnviz.core.network import DIRECTIONS
from rnnviz.core.trace import array
from rnnviz.errors import RnnvizError
from rnnviz.palette import Scale
from rnnviz.scene.edits import MAX_WEIGHT, WeightPlace, parse_edits, row_names, write_edits
from rnnviz.scene.parts import (
    forced_note,
    gate_picker,
    one_hot_entries,
    one_hot_tokens,
    pass_name,
    pass_picker,
    term,
)
from rnnviz.scene.scene import Scene
from rnnviz.scene.settings import MAX_EDITS_LENGTH
from rnnviz.scene.symbols import weight_symbol
from rnnviz.scene.view import View
from rnnviz.ui.board import Patch
from rnnviz.ui.markup import Content, Element, el, math, number, say, tint
from rnnviz.ui.parts import button, folded, note, page, pager, point, row, table, token

# Of one page of a matrix
_ROWS = 16
_COLUMNS = 12


def with_edit(edits: str, entry: str, typed: str) -> str:
    """The edits after typing in one box. An empty box gives the weight back."""
    changed = parse_edits(edits)
    place = WeightPlace.parse(entry)
    changed.pop(place, None)
    # A Chinese keyboard types full-width digits, and 。 for the point.
    text = unicodedata.normalize("NFKC", typed).replace("−", "-").replace("。", ".").strip()
    if text:
        try:
            changed |= parse_edits(f"{place}_{float(text)}")
        except ValueError:
            raise RnnvizError("weight", typed=typed[:40], limit=MAX_WEIGHT) from None
    written = write_edits(changed)
    if len(quote_plus(written)) > MAX_EDITS_LENGTH:
        raise RnnvizError("edits")
    return written


def view(scene: Scene) -> Content:
    t = scene.t
    settings = scene.settings
    found = scene.unscaled.matrices(scene.at.layer, scene.at.direction, scene.block)
    matrices = {name: array(matrix) for name, matrix in found.items()}
    tallest = max(map(len, matrices.values()))
    selected_row = min(settings.row, tallest) - 1
    scale = Scale.of(*matrices.values())
    edits = parse_edits(settings.edits)
    pagers = [
        pager(t("weights.rows"), "row", tallest, _ROWS, settings.row),
        pager(t("weights.columns"), "unit", scene.network.hidden, _COLUMNS, scene.unit + 1),
    ]
    as_typed = {} if settings.descent else edits  # descent moves typed weights too
    tables = [
        _matrix(scene, name, matrix, selected_row, scale, as_typed)
        for name, matrix in matrices.items()
    ]
    is_scaled = settings.memory != 1 and "hh" in matrices
    return [
        point(say(t, "weights.point", count=f"{scene.spec.parameters:,}")),
        pass_picker(scene, gate_picker(scene), pagers),
        forced_note(scene, "force.weights"),
        el("div.beside.matrices", tables, id="matrices"),
        row(button(t("weights.undo", count=len(edits)), {"edits": ""})) if edits else None,
        el("p", say(t, "weights.scaled", memory=f"{settings.memory:g}")) if is_scaled else None,
        folded(t("weights.shapes"), _shapes(scene), name="shapes"),
    ]


def _matrix(
    scene: Scene,
    name: str,
    matrix: Array,
    selected_row: int,
    scale: Scale,
    edits: dict[WeightPlace, float],
) -> Content:
    t = scene.t
    layer, direction, _ = scene.at
    block = scene.block
    height, hidden = matrix.shape
    symbol = weight_symbol(scene.cell.block(block), name)
    labels = row_names(name, layer, height, one_hot_tokens(scene.spec, scene.network))
    headings = row_names(name, layer, height, one_hot_entries(scene.spec, scene.network))
    units = page(scene.unit, _COLUMNS, hidden)
    rows = []
    for index in page(selected_row, _ROWS, height):
        cells = [el("th", token(headings[index]), scope="row")]
        for unit in units:
            entry = WeightPlace(name, layer, direction, labels[index], block, unit)
            cells.append(weight_box(symbol, entry, matrix[index, unit], edits.get(entry), scale))
        rows.append(cells)
    role = {"xh": "input", "hh": DIRECTIONS[direction]}.get(name, "muted")
    reads_a_layer = name == "xh" and layer > 0
    source = t("weights.below", n=layer) if reads_a_layer else t(f"weights.{name}")
    about = note(f"{height} × {hidden} · ", source)
    title = row(el("h2", term(symbol, role)), about)
    head = [t("weights.corner"), *(str(unit + 1) for unit in units)]
    return el("div.stack", title, table(symbol, head, rows, "numbers"))


def weight_box(
    symbol: str, entry: WeightPlace, value: float, typed: float | None, scale: Scale
) -> Element:
    """One weight, to type over."""
    if typed is None:
        look, text = "td.weight", number(value).replace("−", "-")
    else:
        look, text = "td.weight.edited", f"{typed:.12g}"
    field = el(
        "input",
        value=text,
        commit="edit",
        subject=str(entry),
        aria_label=f"{symbol} {entry.row}, {entry.unit + 1}",
        autocomplete="off",
    )
    return el(look, field, style=tint(float(scale.place(np.array(value)))))


def _shapes(scene: Scene) -> Content:
    t = scene.t
    spec = scene.spec
    rows: list[list[Content]] = []
    if spec.input.table_shape:
        entries, features = spec.input.table_shape
        shape = f"{entries} × {features}"
        rows.append([t("weights.embedding"), shape, f"{spec.input_parameters:,}"])
    for layer, direction in scene.network.layers.passes:
        rows.append(_pass_shapes(scene, layer, direction))
    if spec.translates:
        module = el("code", f"nn.{scene.cell.module_name}") if scene.cell.module else None
        rows.append([t("translate.decoder_name"), module, f"{spec.decoder_parameters:,}"])
    if spec.head:
        rows.append(_head_shapes(scene))
    rows.append([el("strong", t("weights.total")), "", el("strong", f"{spec.parameters:,}")])
    head = [t("weights.part"), t("weights.shape"), t("weights.count")]
    return table(t("weights.shapes"), head, rows, "data.prose")


def _head_shapes(scene: Scene) -> list[Content]:
    t = scene.t
    spec = scene.spec
    classes = len(spec.outputs)
    if spec.is_tied:  # its matrix is counted in the embedding's row
        shape = t("weights.tied", classes=classes)
    else:
        shape = f"{spec.head_input_size} × {classes} + {classes}"
    if spec.predicts_tokens:
        name = t("weights.next_token")
    else:
        name = t("weights.head" if isinstance(spec.head, Tags) else "head.layer")
    return [name, shape, f"{spec.head_parameters:,}"]


def _pass_shapes(scene: Scene, layer: int, direction: int) -> list[Content]:
    shapes: list[Content] = []
    parameters = 0
    for block in scene.cell.blocks:
        for name, matrix in scene.network.matrices(layer, direction, block.name).items():
            height, hidden = matrix.shape
            symbol = math(weight_symbol(block, name))
            shapes += [el("span.shape", symbol, f" {height}×{hidden}"), " "]
            parameters += height * hidden
    return [pass_name(scene, layer, direction), shapes, f"{parameters:,}"]


def _edit(scene: Scene, typed: tuple[str, str]) -> Patch:
    return {"edits": with_edit(scene.settings.edits, *typed)}


VIEW = View("weights", view, needs=("matrices",), actions={"edit": _edit})
