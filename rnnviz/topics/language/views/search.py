"""Three ways to choose tokens: the likeliest, a draw, and a beam search with its tree."""

from dataclasses import replace
from typing import NamedTuple

from rnnviz.text.labels import token_label
from rnnviz.topics.language.beam import Beam, beam_search
from rnnviz.topics.language.poems import measure, piece, pieces
from rnnviz.topics.language.prediction import probabilities, scores_along
from rnnviz.topics.language.views.draft import Draft
from rnnviz.topics.language.writing import Sample
from rnnviz.ui.markup import Content, Element, el, number, say
from rnnviz.ui.parts import card, grid, labelled, point, saveable
from rnnviz.ui.visit import PageContent
from rnnviz.words import Words

_TREE_DEPTH = 14
_BRANCH_BYTES = 300  # without its tokens
_TOKEN_BYTES = 8

# In pixels
_COLUMN, _ROW, _TOP = 86, 56, 48
_HALF = 26  # of a node's width
_NODE = "M-20 -22h40q6 0 6 6v32q0 6 -6 6h-40q-6 0 -6 -6v-32q0 -6 6 -6z"


class _Written(NamedTuple):
    sample: Sample
    score: float  # the sum of its tokens' log-probabilities, which is what the beam compares


def view(draft: Draft) -> PageContent:
    greedy = replace(draft, link=draft.link.replace(temperature=0, seed=0))
    beam = _beam(draft)
    best = beam.best[0]
    written = {
        "greedy": _sampled(greedy),
        "sampling": _sampled(draft),
        "beam": _Written(Sample(list(best.tokens), best.ended), best.score),
    }
    cards = [_card(draft, way, sample, score) for way, (sample, score) in written.items()]
    claim = _claim(draft.t, written["greedy"], written["beam"])
    return PageContent([grid(cards), claim, _tree_card(draft, beam)])


def _claim(t: Words, greedy: _Written, beam: _Written) -> Content:
    if beam.sample == greedy.sample:
        verdict = "same"
    else:
        verdict = "better" if beam.score > greedy.score else "worse"
    scores = {"greedy": number(greedy.score, 2), "beam": number(beam.score, 2)}
    claim = say(t, f"write.beam_{verdict}", **scores)
    if verdict == "better" and len(beam.sample.tokens) < len(greedy.sample.tokens):
        claim.append(t("write.shorter"))
    return point(claim, t("write.why_draw"), verdict=verdict)


def _beam(draft: Draft) -> Beam:
    link = draft.link
    return draft.remember(
        ("beam", link.text, link.beam, link.length),
        lambda: beam_search(draft.model, draft.start, width=link.beam, length=link.length),
        _beam_bytes,
    )


def _beam_bytes(beam: Beam) -> int:
    branches = [branch for step in beam.steps for branch in step]
    return sum(_BRANCH_BYTES + _TOKEN_BYTES * len(branch.tokens) for branch in branches)


def _sampled(draft: Draft) -> _Written:
    model = draft.model
    (sample,) = draft.samples(draft.start, draft.link.length)
    added = sample.tokens_with_end

    def score() -> float:
        scores = scores_along(model, draft.start + added)[len(draft.start) : -1]
        p = probabilities(model, scores).gather(-1, model.vocabulary.ids(added))  # [added, 1]
        return float(p.log().sum())

    return _Written(sample, draft.remember(("score", draft.link.text, *added), score))


def _card(draft: Draft, way: str, sample: Sample, score: float) -> Content:
    t = draft.t
    link = draft.link
    title = t(f"write.{way}")
    label = t("write.log_probability", count=len(sample.tokens_with_end))
    return el(
        "section.card.rival.ink",
        el("h2", title),
        el("p.rule", t(f"write.{way}_rule", temperature=f"{link.temperature:g}", width=link.beam)),
        pieces(title, piece(draft.start, sample, draft.genre)),
        measure(number(score, 2), label),
        id=f"way-{way}",
    )


def _tree_card(draft: Draft, beam: Beam) -> Content:
    t = draft.t
    low, high = draft.link.bounds("beam")
    widths = {width: str(width) for width in range(low, high + 1)}
    root = token_label(draft.start[-1]) if draft.start else t("write.root")
    about = t("write.tree_note", shown=min(_TREE_DEPTH, len(beam.steps)), steps=len(beam.steps))
    return card(
        t("write.tree"),
        labelled(t("write.width"), "beam", widths),
        saveable(t, _tree(about, beam, root), "beam"),
        el("p", about),
    )


def _tree(label: str, beam: Beam, root: str) -> Element:
    """The first steps. `root` stands for the text that all of them go on from."""
    steps = beam.steps[:_TREE_DEPTH]
    path = _best_path(beam)
    edges: list[Content] = []
    nodes = [_node("best", 0, 0, root, 0)]
    for step, branches in enumerate(steps):
        nodes.append(el("text.depth", str(step + 1), transform=f"translate({_x(step + 1)} 10)"))
        for rank, branch in enumerate(branches):
            is_best = step < len(path) and path[step] == rank
            kind = "best" if is_best else _outcome(beam, step, rank)
            edges.append(el(f"g.{kind}", _edge(step, branch.parent, rank)))
            nodes.append(_node(kind, step + 1, rank, token_label(branch.token), branch.score))
    width = _x(len(steps)) + _HALF + 2
    height = _y(max(map(len, steps)) - 1) + _HALF
    drawing = el("svg", edges, nodes, style=f"width:{width}px;height:{height}px", aria_hidden=True)
    return el("div.scroll.tree", drawing, tabindex=0, role="img", aria_label=label)


def _best_path(beam: Beam) -> list[int]:
    """For each step that the best text took, its rank among that step's branches."""
    best = beam.best[0]
    depth = len(best.tokens) + 1 if best.ended else len(best.tokens)
    ranks = [beam.steps[depth - 1].index(best)]
    for step in range(depth - 1, 0, -1):
        ranks.append(beam.steps[step][ranks[-1]].parent)
    return ranks[::-1]


def _outcome(beam: Beam, step: int, rank: int) -> str:
    if beam.steps[step][rank].ended or step + 1 == len(beam.steps):
        return "kept"
    goes_on = any(branch.parent == rank for branch in beam.steps[step + 1])
    return "kept" if goes_on else "dropped"


def _node(kind: str, column: int, row: int, text: str, score: float) -> Element:
    return el(
        f"g.node.{kind}",
        el("path", d=_NODE),
        el("text", text, transform="translate(0 -8)"),
        el("text.total", number(score, 2), transform="translate(0 12)"),
        transform=f"translate({_x(column)} {_y(row)})",
    )


def _edge(column: int, parent_row: int, row: int) -> Element:
    left, right = _x(column) + _HALF, _x(column + 1) - _HALF
    middle = (left + right) / 2
    start, end = _y(parent_row), _y(row)
    return el("path", d=f"M{left} {start}C{middle} {start} {middle} {end} {right} {end}")


def _x(column: int) -> int:
    return _HALF + 2 + column * _COLUMN


def _y(row: int) -> int:
    return _TOP + row * _ROW
