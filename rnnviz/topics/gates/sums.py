"""The circuit's details: the terms that each block adds up, for one unit at one step."""

from rnnviz.core.cell import Block
from rnnviz.core.terms import terms
from rnnviz.scene.edits import FORCING_BIAS
from rnnviz.scene.scene import Scene
from rnnviz.topics.gates.picture import reading
from rnnviz.ui.markup import Content, el
from rnnviz.ui.parts import table

_TERMS = ("input", "memory", "reset", "bias", "total")  # from the top down


def unit_terms(scene: Scene, block: Block) -> dict[str, float]:
    """Those that this block has, in the selected unit."""
    sums = terms(scene.trace, scene.at, block.name)
    found = {"input": sums.from_input, "bias": sums.bias, "total": sums.total}
    if scene.network.has_w_hh or block.reset:
        found["memory"] = sums.from_memory + sums.second_bias
    if block.reset:
        found["reset"] = sums.carried
    return {term: values[scene.unit].item() for term, values in found.items()}


def block_sums(scene: Scene, blocks: list[Block]) -> Content:
    """A column for each block, and a row for each term. A forced gate has no sum."""
    t = scene.t
    free = [block for block in blocks if scene.gate(block.name) not in scene.forces]
    columns = {block: unit_terms(scene, block) for block in free}
    rows = []
    for term in _TERMS:
        if any(term in column for column in columns.values()):
            name = el("th.total" if term == "total" else "th", t(f"circuit.{term}"), scope="row")
            rows.append([name, *(_cell(block, term, columns[block].get(term)) for block in free)])
    head = [t("circuit.term"), *(t(f"gate.{block.name}") for block in free)]
    is_decided = any(_decides(block, value) for block in free for value in columns[block].values())
    about = [
        t("circuit.legend"),
        t("circuit.legend_reset") if any(block.reset for block in free) else None,
        t("circuit.legend_decided") if is_decided else None,
    ]
    return [table(t("circuit.sums"), head, rows, "numbers"), el("p", about)]


def _decides(block: Block, value: float) -> bool:
    """Whether it is the number that stands for "shut" or "open" in weights set by hand."""
    return block.is_gate and abs(value) == FORCING_BIAS


def _cell(block: Block, term: str, value: float | None) -> Content:
    if value is None:
        return ""
    if _decides(block, value):
        return "≫ 0" if value > 0 else "≪ 0"
    return el("td", reading(value), data_wire=f"{block.name} {term}")
