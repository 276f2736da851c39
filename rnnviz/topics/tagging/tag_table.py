"""Sentences with their tags: the right ones, and those that each network gives."""

from collections.abc import Container, Mapping, Sequence
from typing import NamedTuple

from rnnviz.core.trace import Trace
from rnnviz.text.sentence import Sentence
from rnnviz.ui.charts.curves import role
from rnnviz.ui.markup import Element, el, percent
from rnnviz.ui.parts import button, note, token
from rnnviz.ui.tags import edge_and_tag, spelled, tag_name, word_tag
from rnnviz.words import Words

_DIFFERENT_TAGS = "≠"
_DIFFERENT_EDGES = "≈"  # the networks agree on the tag, but not on where its word begins or ends
_MOST_LINES = 130  # of a wrapped table that get the networks' names in the margin


class _NetworkTag(NamedTuple):
    """What one network says of one token."""

    network: str
    title: str
    tag: str
    probability: float


def tagged(
    t: Words, sentence: Sentence, marked: Container[str] = (), guesses: Sequence[str] = ()
) -> Element:
    """A sentence over its tags. A wrong guess is struck out above the right tag."""
    guesses = guesses or sentence.tags
    words = []
    for text, tag, guess in zip(sentence.tokens, sentence.tags, guesses, strict=True):
        wrong = guess != tag
        style = "span.labelled.marked" if wrong or text in marked else "span.labelled"
        struck = el("s", tag_name(t, guess)) if wrong else None
        words.append(el(style, token(text), struck, el("small", tag_name(t, tag))))
    return el("div.sentence", words)


def tag_table(
    t: Words,
    traces: Mapping[tuple[str, str], Trace],
    unknown: Sequence[bool] = (),
    *,
    right: Sequence[str] = (),
    selectable: bool = False,
    explained: bool = True,
    asks: bool = False,
) -> Element:
    """Each token over each network's tag and confidence, wrapping like text.

    Keys are a network and its title. Where the `right` tags are known, a wrong one is struck out.
    If the table `asks`, the reader is to guess the last network's last tag.
    """
    tokens = next(iter(traces.values())).tokens
    columns = []
    signs = set()
    for step, answers in enumerate(_answers_by_step(traces, len(tokens))):
        asked = answers.pop() if asks and step == len(tokens) - 1 else None
        sign = _disagreement(answers)
        signs.add(sign)
        head = _column_head(tokens[step], sign, unknown[step] if unknown else False)
        right_tag = right[step] if right else None
        body = [head, *(_answer(t, answer, right_tag) for answer in answers)]
        if asked:
            body.append(el(f"span.answer.asked.{role(asked.network)}", "?"))
        style = "column.differs" if sign == _DIFFERENT_TAGS else "column"
        if selectable:
            columns.append(button(body, {"step": step + 1}, style, choice=""))
        else:
            columns.append(el(f"div.{style}", body))

    legend = note(
        t("tags.sure"),
        t("tags.struck") if right else None,
        t("tags.differ") if len(traces) > 1 else None,
        t("tags.edges") if _DIFFERENT_EDGES in signs else None,
        t("tags.unknown") if any(unknown) else None,
    )
    margin = _margin(list(traces), len(tokens))
    return el(
        "div.stack",
        el("div.aligned", margin, el("div.columns", columns)),
        legend if explained else None,
    )


def _answers_by_step(
    traces: Mapping[tuple[str, str], Trace], steps: int
) -> list[list[_NetworkTag]]:
    by_step: list[list[_NetworkTag]] = [[] for _ in range(steps)]
    for (network, title), trace in traces.items():
        if trace.tags is None or trace.probabilities is None:
            continue
        highest = trace.probabilities.amax(-1).tolist()
        for step, answers in enumerate(by_step):
            answers.append(_NetworkTag(network, title, trace.tags[step], highest[step]))
    return by_step


def _disagreement(answers: list[_NetworkTag]) -> str:
    """The sign beside a token, or nothing if the networks agree."""
    if len({word_tag(answer.tag) for answer in answers}) > 1:
        return _DIFFERENT_TAGS
    if len({answer.tag for answer in answers}) > 1:
        return _DIFFERENT_EDGES
    return ""


def _column_head(text: str, sign: str, unknown: bool) -> Element:
    return el(
        "span.head",
        token(text),
        el("b", f" {sign}") if sign else None,
        el("b", " (?)") if unknown else None,
    )


def _answer(t: Words, answer: _NetworkTag, right_tag: str | None) -> Element:
    edge, rest = edge_and_tag(answer.tag)
    wrong = right_tag is not None and answer.tag != right_tag
    return el(
        f"span.answer.{role(answer.network)}.edge-{edge}",
        el("s" if wrong else "span", tag_name(t, rest)),
        el("small", percent(answer.probability)),
        title=f"{answer.title}: {spelled(t, answer.tag)}",
        data_tag=answer.tag,
    )


def _margin(networks: list[tuple[str, str]], steps: int) -> Element:
    """The networks' titles, once for each line that the table may wrap to. CSS hides the rest."""
    titles = [el(f"span.answer.coloured.{role(network)}", title) for network, title in networks]
    one_line = el("div.column.names", el("span.head"), titles)
    return el("div.margin", [one_line] * min(steps, _MOST_LINES), aria_hidden=True)
