"""A verdict on a whole sentence: how it forms token by token, and what it is confused with."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from rnnviz.arrays import Array
from rnnviz.core.trace import Trace, array
from rnnviz.text.labels import shortened
from rnnviz.text.sentence import Judged
from rnnviz.ui.board import Figure
from rnnviz.ui.charts.curves import curve, level_line, role, share_axis
from rnnviz.ui.charts.layout import axis, figure, plain
from rnnviz.ui.markup import Content, Element, el, share_text, size_tint, tint
from rnnviz.ui.parts import note, table, token
from rnnviz.words import Words

_MOST_NAMED = 14  # tokens under a chart. A longer sentence has their numbers.
_LONGEST_TICK = 10  # characters


class RunningVerdict(NamedTuple):
    """What a network that reads forward would say, were the sentence to end at each token."""

    classes: list[str]
    probabilities: Array  # [1 + steps, classes], from before the first token

    @classmethod
    def of(cls, trace: Trace) -> "RunningVerdict":
        assert trace.head is not None and trace.probabilities is not None
        before = trace.head.b_q.softmax(-1)  # H_0 = 0 leaves only the bias
        return cls(trace.head.classes, np.vstack([array(before), array(trace.probabilities)]))

    @property
    def label(self) -> str:
        """The verdict on the whole sentence."""
        return self.classes[int(self.probabilities[-1].argmax())]

    def probability(self, label: str) -> Array:
        """[1 + steps]"""
        return self.probabilities[:, self.classes.index(label)]

    def contributions(self, label: str) -> Array:
        """[steps]: how far each token moved the label's probability. They sum to its whole move."""
        return np.diff(self.probability(label))


def one_bag(t: Words, sentences: Sequence[Judged]) -> Element:
    """Sentences of the same tokens, and the one bag that they all become."""
    lines = [el("div.review", _tiles(tokens), el("strong", label)) for tokens, label in sentences]
    bag = el("div.sack", _tiles(sentences[0].bag))
    arrow = el("span.into", "↓ ", t("judge.without_order"))
    return el("div.one-bag", lines, arrow, bag)


def _tiles(tokens: Sequence[str]) -> Element:
    return el("div.word-tiles", [token(text) for text in tokens])


def running(
    t: Words,
    tokens: Sequence[str],
    verdicts: Mapping[str, RunningVerdict],
    titles: Mapping[str, str],
    label: str,
) -> Figure:
    """Each network's probability of `label`, before the first token and after each."""
    steps = np.arange(len(tokens) + 1, dtype=float)
    data = []
    for network, verdict in verdicts.items():
        probability = verdict.probability(label)
        data.append(curve(t, network, steps, probability, name=titles[network], cliponaxis=False))
    x_axis = axis(t("judge.after"), range=[-0.3, len(tokens) + 0.3], zeroline=False)
    if len(tokens) <= _MOST_NAMED:
        names = [plain(shortened(text, _LONGEST_TICK)) for text in tokens]
        x_axis |= {"tickvals": steps.tolist(), "ticktext": [t("judge.start"), *names]}
    y_axis = share_axis(t("judge.probability", label=plain(shortened(label, _LONGEST_TICK))))
    classes = next(iter(verdicts.values())).classes
    shapes = [level_line(1 / len(classes), "muted")]
    return figure(data, x_axis, y_axis, height=260, showlegend=True, shapes=shapes)


def contributions(
    t: Words,
    tokens: Sequence[str],
    verdicts: Mapping[str, RunningVerdict],
    titles: Mapping[str, str],
    label: str,
    unknown: Sequence[bool],
) -> Content:
    """For each network, the sentence with each token's move in percentage points."""
    lines = []
    for network, verdict in verdicts.items():
        cells = []
        moves = verdict.contributions(label)
        for text, move, is_unknown in zip(tokens, moves, unknown, strict=True):
            name = el("span", token(text), " (?)" if is_unknown else None)
            cells.append(el("span.move", name, el("small", _points(move)), style=tint(move)))
        title = el(f"span.coloured.{role(network)}", titles[network])
        sure = share_text(verdict.probability(verdict.label)[-1])
        says = t("judge.says", label=verdict.label, share=sure)
        lines.append(el("div.moves", title, " ", says, el("div", cells), data_network=network))
    return lines


def _points(share: float) -> str:
    points = round(100 * share)
    return f"{points:+d}".replace("-", "−") if points else "0"


def confusion_matrix(
    t: Words, title: Content, classes: Sequence[str], counts: Sequence[Sequence[int]]
) -> Element:
    """A row for each true label. A cell's colour is its share of its row."""
    rows = []
    for truth, (label, row) in enumerate(zip(classes, counts, strict=True)):
        cells: list[Content] = [el("th", el("bdi", label), scope="row")]
        for verdict, count in enumerate(row):
            text = el("strong" if verdict == truth else "span", f"{count:,}")
            cells.append(el("td", text, style=size_tint(count / sum(row)) if count else None))
        rows.append(cells)
    head = [note(t("judge.corner")), *(el("bdi", label) for label in classes)]
    return el("div.stack", title, table(t("judge.confusion"), head, rows, "data.confusion"))
