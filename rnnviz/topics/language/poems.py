"""Lines and poems: their look, and their form, which judges a model and never steers it."""

from collections.abc import Sequence
from typing import Literal

import regex

from rnnviz.text.split import LINE_END
from rnnviz.topics.language.writing import Sample
from rnnviz.ui.markup import Content, Element, el
from rnnviz.ui.parts import button

_ENDS = {LINE_END, *"，。？！；"}

# Two couplets, each of two lines: four lines of five characters, or four of seven.
_CHARACTER = r"\p{Script=Han}"
_QUATRAIN = regex.compile(
    "|".join(f"(?:{_CHARACTER}{{{n}}}，{_CHARACTER}{{{n}}}。){{2}}" for n in (5, 7))
)
_PAUSES = "，。"
_VERSE = regex.compile(f"[^{_PAUSES}]*[{_PAUSES}]|[^{_PAUSES}]+")

Genre = Literal["verse", "word", "prose"]  # how a text is set on the page

_SHAPE_SIZE = 9  # the least characters across a shape, and lines down


def places_in_line(tokens: Sequence[str]) -> list[int]:
    """Each token's place in its line, from 1. What ends a line has place 0."""
    places = []
    place = 0
    for token in tokens:
        place = 0 if token in _ENDS else place + 1
        places.append(place)
    return places


def mean_longest_line(texts: Sequence[Sequence[str]]) -> float:
    """The tokens in each text's longest line, finished or not. Blank texts don't count.

    A network that has lost its place overruns now and then, which a mean of all lines would hide.
    """
    longest = [max(places_in_line(tokens), default=0) for tokens in texts]
    lengths = [length for length in longest if length]
    return sum(lengths) / len(lengths) if lengths else 0.0


def is_quatrain(text: str) -> bool:
    return _QUATRAIN.fullmatch(text) is not None


def quatrain_share(texts: Sequence[str]) -> float:
    """From 0 to 1, of at least one text."""
    return len([text for text in texts if is_quatrain(text)]) / len(texts)


def verses(poem: str) -> list[str]:
    """A poem's lines, each with the punctuation that ends it."""
    found: list[str] = _VERSE.findall(poem)
    return found


def verse_lengths(poem: str) -> list[int]:
    return [len(verse.rstrip(_PAUSES)) for verse in verses(poem)]


def piece(start: Sequence[str], sample: Sample, genre: Genre) -> Element:
    """A poem has each line's length beside it. A text that was cut short ends in dots."""
    typed = "".join(start)
    dots = None if sample.ended else el("span.note", " …")
    if genre != "verse":
        return el(f"p.piece.{genre}", el("span.typed", typed), sample.text, dots)
    poem = typed + sample.text
    lines = []
    typed_left = len(typed)  # of the characters from here on, how many were typed
    for verse, length in zip(verses(poem), verse_lengths(poem), strict=True):
        text = el("span", el("span.typed", verse[:typed_left]), verse[typed_left:])
        lines.append(el("span.verse-line", el("span.count", str(length)), text))
        typed_left = max(typed_left - len(verse), 0)
    return el("p.piece.verse", lines, dots)


def pieces(label: str, content: Content) -> Element:
    return el("div.pieces", content, tabindex=0, role="group", aria_label=label)


def measure(value: str, label: str) -> Element:
    """One number that judges the pieces above it."""
    return el("p.measure", el("strong", value), el("span.note", label))


def shapes(label: str, poems: Sequence[str]) -> Element:
    """Each poem from afar: a stroke for each line, as long as the line. Each sets `poem`."""
    buttons = []
    for numeral, poem in enumerate(poems, 1):
        lengths = verse_lengths(poem)
        size = max([_SHAPE_SIZE, *lengths, 1.5 * len(lengths)])
        strokes = "".join(f"M1 {2 + 1.5 * row}h{length}" for row, length in enumerate(lengths))
        box = f"0 0 {size + 2} {size + 2}"
        drawing = el("svg", el("path", d=strokes), viewBox=box, aria_hidden=True)
        look = "poem.well-formed" if is_quatrain(poem) else "poem"
        name = f"{numeral}. {poem}"
        buttons.append(
            button(drawing, {"poem": numeral}, look, choice="", aria_label=name, title=poem)
        )
    return el("div.shapes", buttons, role="group", aria_label=label)
