"""A minGRU's chain of 16 steps folds into a tree of four levels, with the same numbers."""

from collections.abc import Iterator
from functools import cache
from typing import Unpack

import torch
from torch import Tensor

from rnnviz.core.cell import LinearCell
from rnnviz.core.parallel_scan import levels
from rnnviz.core.trace import Trace, array
from rnnviz.pages.lesson.chapter import Chapter, LessonKeys
from rnnviz.pages.lesson.examples import scene_of
from rnnviz.palette import Scale
from rnnviz.ui.chain import ChainArrow, ChainNode, ChainRow, NodeLook, arrow, chain, node, shades
from rnnviz.ui.controls import Controls
from rnnviz.ui.markup import Element, el, number, say, scientific
from rnnviz.ui.parts import saveable
from rnnviz.words import Words

_TEXT = {"zh": "昨天下午我和妹妹在河边画了一只猫", "en": "counterclockwise"}  # 16 characters
_NETWORK = {"cell": "mingru", "split": "chars", "seed": 63}  # its first unit remembers for long
_LONG = 1024  # steps, in the question
_OPTIONS = (256, 32, 10)  # a quarter, the square root and the logarithm, which are all 4 for 16


def build(t: Words, link: LessonKeys) -> Chapter:
    scene = scene_of(t, _TEXT[t.examples], view="gates", **_NETWORK)
    states = scene.trace["h"][0, 0, :, 0]  # of the first unit
    tree = [b[:, 0] for b in _tree(scene.trace)]
    ends = {"tree": number(tree[link.level][-1].item()), "chain": number(states[-1].item())}
    figure = [
        Controls(t, link).slider("level"),
        saveable(t, _picture(t, scene.labels, tree, states, link.level), "tree"),
        el("p", say(t, "tree.so_far", done=2**link.level, steps=len(states), **ends)),
    ]

    depth, gap = _long_run(t.examples)
    facts = {"steps": len(states), "levels": len(tree) - 1, "long": f"{_LONG:,}"}
    facts |= {"long_levels": depth, "gap": scientific(gap)}
    return Chapter(figure, scene, facts, _OPTIONS.index(depth) + 1, {"level": len(tree) - 1})


def _tree(trace: Trace) -> list[Tensor]:
    """B at each level, [steps, hidden]. Since H_0 is 0, the last is H."""
    cell = trace.network.cell
    assert isinstance(cell, LinearCell)
    coefficients = cell.coefficients(trace.network.weights[0][0], trace.inputs)
    return [b for _, b in levels(*coefficients)]


@cache
def _long_run(lang: str) -> tuple[int, float]:
    """On the text over and over: the tree's levels, and its largest difference from the chain."""
    short = scene_of(Words(lang), _TEXT[lang], **_NETWORK).trace
    repeats = _LONG // len(short.tokens)
    trace = Trace.run(short.network, short.inputs.repeat(repeats, 1), short.tokens * repeats)
    tree = _tree(trace)
    return len(tree) - 1, (tree[-1] - trace["h"][0, 0]).abs().max().item()


def _picture(
    t: Words, tokens: list[str], tree: list[Tensor], states: Tensor, shown: int
) -> Element:
    """The levels from the top down, and under the last of them the chain."""
    steps = len(tokens)
    scale = Scale.fitted(array(torch.cat([*tree, states])))
    rows: list[ChainRow] = [{"id": "token", "height": 22}]
    nodes = [node("token", step, text=token, width=24, span=1) for step, token in enumerate(tokens)]
    arrows: list[ChainArrow] = []
    for level, values in enumerate(tree):
        row = str(level)
        name = t("tree.level", level=level) if level else t("tree.alone")
        rows.append(
            {"id": row, "name": name, "height": 24, "gap": 24 if level else 2, "stretch": True}
        )
        if level > shown:
            nodes += [_box(row, step, frame="rule", dashed=True) for step in range(steps)]
            continue
        nodes += _boxes(row, values, scale, finished=2**level, is_printed=level == shown)
        arrows += _wires(steps, level) if level else []
    rows.append({"id": "chain", "name": t("tree.chain"), "height": 24, "gap": 14, "stretch": True})
    nodes += _boxes("chain", states, scale, finished=steps, is_printed=True)
    for step in range(1, steps):
        arrows.append(arrow(("chain", step - 1), ("chain", step), role="forward", width=0.8))
    label = t("tree.label")
    return chain(
        {
            "label": label,
            "steps": steps,
            "rows": rows,
            "nodes": nodes,
            "arrows": arrows,
            "pitch": 18,
        }
    )


def _box(row: str, step: int, **look: Unpack[NodeLook]) -> ChainNode:
    return node(row, step, **look) | {"width": 60, "span": 0.84, "round": 3}


def _boxes(
    row: str, values: Tensor, scale: Scale, finished: int, is_printed: bool
) -> Iterator[ChainNode]:
    """Only the last level in sight and the chain print their numbers, for they are compared."""
    for step, shade in enumerate(shades(array(values), scale).tolist()):
        value = values[step].item()
        is_finished = step < finished
        box = _box(row, step, frame="ink" if is_finished else "muted", dashed=not is_finished)
        box |= {"shades": [shade], "tip": number(value)}
        if is_printed:
            text = f"{value:z.2f}".replace("0.", ".").replace("-", "−")
            box |= {"text": text, "size": 12, "optional": True}
        yield box


def _wires(steps: int, level: int) -> Iterator[ChainArrow]:
    """Each box joins the one above it with an earlier one. The last step's tree is heavy."""
    span = 2 ** (level - 1)
    for step in range(steps):
        leads_to_last = (step + 1) % (2 * span) == 0
        role, width = ("forward", 2.2) if leads_to_last else ("muted", 0.4)
        for source in [step, step - span] if step >= span else [step]:
            ends = (str(level - 1), source), (str(level), step)
            yield arrow(*ends, role=role, width=width, headless=True)
