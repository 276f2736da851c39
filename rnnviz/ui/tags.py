"""What every subject shows of its answers: the names of tags, and a scoreboard."""

from collections.abc import Sequence
from typing import NamedTuple

from rnnviz.text.sentence import EDGES, KNOWN_TAGS
from rnnviz.ui.charts.curves import role
from rnnviz.ui.markup import Content, Element, el, percent
from rnnviz.ui.parts import note
from rnnviz.words import Words, templates


class Score(NamedTuple):
    """One bar of a scoreboard."""

    network: str
    title: str
    detail: str
    value: float | None
    ceiling: float | None = None
    more: Content = None


def tag_name(t: Words, tag: str) -> str:
    """A Universal Dependencies tag, or one of parity's, in words. Any other tag stays as it is."""
    return templates(t.lang).get(f"tag.{tag}", tag)


def edge_and_tag(tag: str) -> tuple[str, str]:
    """A character's tag as its edge and its word's tag. Other tags have no edge."""
    edge, _, rest = tag.partition("-")
    if edge in list(EDGES) and rest in KNOWN_TAGS:
        return edge, rest
    return "", tag


def word_tag(tag: str) -> str:
    """B-NOUN as NOUN."""
    _, rest = edge_and_tag(tag)
    return rest


def short_name(t: Words, tag: str) -> str:
    """With a bracket where the character's word begins or ends."""
    edge, rest = edge_and_tag(tag)
    opening = "[" if edge in ("B", "S") else ""
    closing = "]" if edge in ("E", "S") else ""
    return opening + tag_name(t, rest) + closing


def spelled(t: Words, tag: str) -> str:
    """In full: "noun (first character)"."""
    edge, rest = edge_and_tag(tag)
    name = tag_name(t, rest)
    return t(f"edge.{edge}", tag=name) if edge else name


def scoreboard(t: Words, title: str, scores: Sequence[Score], decimals: int = 1) -> Element:
    """A bar for each network. Past its ceiling the track is hatched."""
    lines = [_score_line(t, score, decimals) for score in scores]
    return el("div.scores", el("h2", title), lines)


def _score_line(t: Words, score: Score, decimals: int) -> Element:
    detail = note(score.detail) if score.detail else None
    track = [el("b.fill", style=f"width:{score.value or 0:.2%}")]
    result = [el("strong", "–" if score.value is None else percent(score.value, decimals))]
    if score.ceiling is not None and score.ceiling < 1:
        track.append(el("b.beyond", style=f"left:{score.ceiling:.2%}"))
        result.append(note(t("train.ceiling_is", value=percent(score.ceiling, 1))))
    return el(
        f"div.score.{role(score.network)}",
        el("div.who", el("span.coloured", score.title), " ", score.more, detail),
        el("div.track", track),
        el("div.mark", result),
        data_network=score.network,
    )
