"""An encoder above its decoder, both unrolled, with the state that one hands to the other."""

from collections.abc import Iterator

import numpy as np

from rnnviz.palette import Scale
from rnnviz.text.labels import token_label
from rnnviz.topics.translation.model import END_TOKEN, Translation
from rnnviz.ui.chain import ChainArrow, ChainNode, ChainRow, arrow, chain, node, shades
from rnnviz.ui.markup import Element
from rnnviz.ui.parts import saveable
from rnnviz.words import Words

SHOWN_UNITS = 6  # of each state
_FEWEST_STEPS = 5  # the remark between the two needs so much room
_FULL_WEIGHT = 7  # the width of a line of attention, if it has all the weight


def output_labels(t: Words, translation: Translation) -> list[str]:
    return [t("translate.end") if name == END_TOKEN else name for name in translation.outputs]


def unrolled_pair(
    t: Words, translation: Translation, selected: int | None = None, answer: str | None = None
) -> Element:
    """Attention is drawn for any `selected` output, from 0. A click on another then sets `step`.

    Outputs that differ from the `answer` are marked.
    """
    inputs, outputs = len(translation.inputs), len(translation.outputs)
    steps = max(inputs, outputs, _FEWEST_STEPS)
    if translation.weights is None:
        selected = None
    nodes = [*_inputs_and_states(translation), *_outputs(t, translation, selected, answer)]
    arrows = list(_wires(inputs, outputs))
    if selected is None:  # the remark and the attention share the gap
        nodes.append(_remark(t, translation, steps))
    else:
        arrows += _attention(translation, selected)
    picture = chain(
        {
            "label": t("translate.picture", output=translation.text),
            "steps": steps,
            "rows": _rows(t),
            "nodes": nodes,
            "arrows": arrows,
            "pitch": 20,
            "margins": (16, 10),
            "legend": [{"role": "input", "dashed": True, "text": t("translate.fed_back")}],
        }
    )
    return saveable(t, picture, "encoder-decoder")


def _rows(t: Words) -> list[ChainRow]:
    return [
        {"id": "input", "name": t("translate.reads"), "height": 20},
        {"id": "encoder", "name": t("translate.encoder"), "height": 36, "gap": 12, "stretch": True},
        {"id": "remark", "height": 18, "gap": 24, "stretch": True},
        {"id": "decoder", "name": t("translate.decoder"), "height": 36, "gap": 2, "stretch": True},
        {"id": "output", "name": t("translate.writes"), "height": 22, "gap": 16},
    ]


def _inputs_and_states(translation: Translation) -> Iterator[ChainNode]:
    """A state is striped with its first units' places on the colour scale."""
    for step, token in enumerate(translation.inputs):
        yield node("input", step, text=token_label(token), size=17, width=34, span=1)
    rows = {"encoder": translation.encoder_states, "decoder": translation.decoder_states}
    scale = Scale.of(*rows.values())
    for row, states in rows.items():
        for step, units in enumerate(shades(states[:, :SHOWN_UNITS], scale).tolist()):
            yield node(row, step, shades=units, frame="forward", round=4, width=24, span=0.6)


def _outputs(
    t: Words, translation: Translation, selected: int | None, answer: str | None
) -> Iterator[ChainNode]:
    """Where one is selected, each can be clicked."""
    right = translation.outputs if answer is None else [*answer, END_TOKEN]
    for step, label in enumerate(output_labels(t, translation)):
        size = 17 if len(label) == 1 else 13
        output = node("output", step, text=token_label(label), size=size, width=34, span=0.95)
        if step >= len(right) or translation.outputs[step] != right[step]:
            output |= {"ink": "unstable", "underlined": True}
        if selected is not None:
            output |= {"frame": "rule", "round": 4, "classes": "output"}
            output |= {"set": {"step": step + 1}, "chosen": step == selected}
        yield output


def _remark(t: Words, translation: Translation, steps: int) -> ChainNode:
    key = "translate.handed" if translation.weights is None else "translate.handed_and_attention"
    text = t(key, count=translation.handed)
    return node("remark", (steps - 1) / 2, text=text, ink="forward", size=14, width=260, span=steps)


def _wires(inputs: int, outputs: int) -> Iterator[ChainArrow]:
    """Tokens in and out, the state from step to step, and each output into the next step."""
    for step in range(inputs):
        yield arrow(("input", step), ("encoder", step), role="input", width=1.2)
    for step in range(outputs):
        yield arrow(("decoder", step), ("output", step), width=1.2)
    for step in range(outputs - 1):
        fed_back = arrow(("output", step), ("decoder", step + 1), route="around", shift=10)
        yield fed_back | {"role": "input", "dashed": True, "width": 1}
    for row, steps in [("encoder", inputs), ("decoder", outputs)]:
        for step in range(steps - 1):
            yield arrow((row, step), (row, step + 1), role="forward")
    yield arrow(("encoder", inputs - 1), ("decoder", 0), route="around", role="forward", width=2.4)


def _attention(translation: Translation, selected: int) -> Iterator[ChainArrow]:
    """A line from each of the encoder's states, as wide as its weight."""
    assert translation.weights is not None
    for step, weight in enumerate(np.nan_to_num(translation.weights[selected]).tolist()):
        line = arrow(("encoder", step), ("decoder", selected), route="curve", headless=True)
        yield line | {"role": "strong", "width": _FULL_WEIGHT * weight, "classes": "attention"}
