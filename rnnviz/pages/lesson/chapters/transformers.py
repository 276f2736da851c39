"""A recurrent layer joins its tokens in a chain, and self-attention joins each to all before it.

The Transformer that runs is lookup's. The table's costs are at the size of the LSTM that writes.
"""

from itertools import combinations, pairwise
from typing import Unpack

from rnnviz.arrays import Array
from rnnviz.data.model_files import shipped
from rnnviz.pages.lesson.chapter import Chapter, LessonKeys
from rnnviz.pages.lesson.examples import LONG, SHORT, length_slider
from rnnviz.pages.lesson.writers import writer_name
from rnnviz.topics.modern.figures import try_input
from rnnviz.topics.modern.networks import TransformerLayers, shipped_model
from rnnviz.topics.modern.tasks import Lookup
from rnnviz.topics.tasks import Training
from rnnviz.ui.chain import ArrowLook, ChainArrow, ChainRow, arrow, chain, node
from rnnviz.ui.markup import Element, el, percent
from rnnviz.ui.parts import menu, row, saveable, table
from rnnviz.words import Words

_WIDEST = 5  # an arc that has all the attention

_LOOKUP = Lookup()
_PAIRS = ("k7", "b2", "s9", "e4", "m1", "t6", "a3", "w8", "h5", "r0", "d2")


def build(t: Words, link: LessonKeys) -> Chapter:
    count = link.length
    pairs = _PAIRS[: count - 1]
    asked = min(link.step, len(pairs))
    keys = {step: pair[0] for step, pair in enumerate(pairs, 1)}
    tokens = [*pairs, f"{keys[asked]}?"]
    attempt = try_input(_LOOKUP, shipped_model("lookup", "transformer"), tokens)
    assert attempt.attention is not None
    attention = attempt.attention[-1]  # of the question
    lstm = shipped(writer_name(t.examples)).spec.layers
    transformer = TransformerLayers(depth=lstm.depth, hidden=lstm.hidden)

    rows = [
        (t("lesson.hops"), count - 1, 1),
        (t("lesson.rounds"), count, 1),
        (t("lesson.wires"), count - 1, count * (count - 1) // 2),
        (t("lesson.numbers_kept"), lstm.numbers_kept(count), transformer.numbers_kept(count)),
    ]
    cells = [[el("th", name, scope="row"), f"{rnn:,}", f"{other:,}"] for name, rnn, other in rows]
    head = [t("lesson.for_tokens", count=count), t("network.lstm"), t("lesson.transformer")]
    wirings = [
        _recurrent_wiring(t, tokens),
        _attention_wiring(t, tokens, attention, attempt.answer),
    ]
    ask_for = menu(t("lesson.ask_for"), "step", keys)
    figure = [
        row(length_slider(t, link), ask_for),
        el("div.wirings", wirings),
        table(t("lesson.costs"), head, cells, "data.costs"),
    ]

    facts = {
        "weight": percent(attention[asked - 1]),
        "short": SHORT,
        "long": LONG,
        "times": LONG // SHORT,
        "squared": (LONG // SHORT) ** 2,
        "carried_short": f"{lstm.numbers_kept(SHORT):,}",
        "carried_long": f"{lstm.numbers_kept(LONG):,}",
        "cached_short": f"{transformer.numbers_kept(SHORT):,}",
        "cached_long": f"{transformer.numbers_kept(LONG):,}",
    }
    growths = [1, LONG / SHORT, (LONG / SHORT) ** 2]  # in the order of the options
    answer = growths.index(lstm.numbers_kept(LONG) / lstm.numbers_kept(SHORT)) + 1
    onward = [Training(task="lookup", text=" ".join(tokens))]
    return Chapter(figure, None, facts, answer, {"length": LONG}, onward, state={"step": asked})


def _recurrent_wiring(t: Words, tokens: list[str]) -> Element:
    """The only way from the first token to the last leads through every state."""
    way = [
        arrow(("state", left), ("state", right), role="forward", width=2.4, classes="way")
        for left, right in pairwise(range(len(tokens)))
    ]
    return _picture(t, t("wiring.recurrent"), tokens, [""] * len(tokens), way)


def _attention_wiring(t: Words, tokens: list[str], attention: Array, answer: str) -> Element:
    """Over all the wires, the question's are as wide as their share of its attention."""
    last = len(tokens) - 1
    arcs = [_arc(*pair, width=0.6) for pair in combinations(range(len(tokens)), 2)]
    for step, weight in enumerate(attention[:last].tolist()):
        arcs.append(_arc(step, last, role="forward", width=_WIDEST * weight, classes="way"))
    shares = [f"{100 * weight:.0f}" for weight in attention]
    title = t("wiring.attention", question=tokens[-1], answer=answer)
    return _picture(t, title, tokens, shares, arcs)


def _arc(left: int, right: int, **look: Unpack[ArrowLook]) -> ChainArrow:
    return arrow(("state", left), ("state", right), **look) | {"route": "arc", "headless": True}


def _picture(
    t: Words, title: str, tokens: list[str], shares: list[str], wires: list[ChainArrow]
) -> Element:
    """Each token under its state, which holds its share of the attention."""
    rows: list[ChainRow] = [{"id": "state", "height": 24}, {"id": "token", "height": 20, "gap": 16}]
    if any(shares):
        rows.insert(0, {"id": "arcs", "height": 70, "stretch": True})
    nodes, stems = [], []
    for step, (token, share) in enumerate(zip(tokens, shares, strict=True)):
        state = node("state", step, frame="forward", round=4, width=30, span=0.8 if share else 0.55)
        nodes.append(state | {"text": share, "size": 13, "ink": "forward"})
        nodes.append(node("token", step, text=token, size=16))
        stems.append(arrow(("token", step), ("state", step), role="input", classes="stem"))
    drawing = chain(
        {
            "label": title,
            "title": title,
            "steps": len(tokens),
            "rows": rows,
            "nodes": nodes,
            "arrows": [*wires, *stems],
            "pitch": 24,
        }
    )
    return el("figure", el("figcaption", title), saveable(t, drawing, "wiring"))
