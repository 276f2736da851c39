"""The circuit's details: the terms that each block adds up, for one unit at one step."""

from rnnviz.scene.edits import FORCING_BIAS
from rnnviz.scene.scene import Scene
from rnnviz.topics.gates.circuit import BlockColumn, Circuit
from rnnviz.topics.gates.picture import reading
from rnnviz.ui.markup import Content, el
from rnnviz.ui.parts import table


def block_sums(scene: Scene, circuit: Circuit) -> Content:
    """A column for each block, and a row for each term. A forced gate has no sum."""
    t = scene.t
    columns = [
        column for name, column in circuit.columns.items() if scene.gate(name) not in scene.forces
    ]
    terms: dict[str, list[float | None]] = {
        "input": [column.from_input for column in columns],
        "memory": [column.from_memory for column in columns],
        "reset": [column.after_reset for column in columns],
        "bias": [column.bias for column in columns],
        "total": [column.total for column in columns],
    }
    rows = []
    is_decided = False
    for term, values in terms.items():
        if all(value is None for value in values):
            continue
        name = el("th.total" if term == "total" else "th", t(f"circuit.{term}"), scope="row")
        pairs = list(zip(columns, values, strict=True))
        rows.append([name, *(_cell(term, column, value) for column, value in pairs)])
        is_decided |= any(_decides(column, value) for column, value in pairs)
    head = [t("circuit.term"), *(t(f"gate.{column.block.name}") for column in columns)]
    has_reset = any(column.block.reset for column in columns)
    about = [
        t("circuit.legend"),
        t("circuit.legend_reset") if has_reset else None,
        t("circuit.legend_decided") if is_decided else None,
    ]
    return [table(t("circuit.sums"), head, rows, "numbers"), el("p", about)]


def _decides(column: BlockColumn, value: float | None) -> bool:
    """Whether it is the number that stands for "shut" or "open" in weights set by hand."""
    return column.block.is_gate and value in (FORCING_BIAS, -FORCING_BIAS)


def _cell(term: str, column: BlockColumn, value: float | None) -> Content:
    if value is None:
        return ""
    if _decides(column, value):
        return "≫ 0" if value > 0 else "≪ 0"
    return el("td", reading(value), data_wire=f"{column.block.name} {term}")
