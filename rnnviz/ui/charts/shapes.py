"""Small shapes at [points, 2], each as one piece of an SVG path, and text at a point."""

from collections.abc import Iterator

import numpy as np

from rnnviz.arrays import Array
from rnnviz.ui.board import Element
from rnnviz.ui.markup import Content, el, flatten

_SHIFTS = {"sub": 4, "sup": -6}  # down from the line


def arrows(tails: Array, tips: Array, head: float, gap: float = 0) -> Iterator[str]:
    """Each ends `gap` before its tip. One that is too short to see is left out."""
    moves = tips - tails
    lengths = np.hypot(*moves.T)
    seen = lengths > gap + 0.5
    along = moves[seen] / lengths[seen, None]
    across = along[:, ::-1] * [1, -1]
    ends = tips[seen] - gap * along
    heads = np.minimum(head, 0.6 * lengths[seen, None])
    left = ends - heads * (along + across / 2)
    right = ends - heads * (along - across / 2)
    for corners in np.hstack([tails[seen], ends, left, ends, right]).tolist():
        yield "M{:.1f} {:.1f}L{:.1f} {:.1f}M{:.1f} {:.1f}L{:.1f} {:.1f}L{:.1f} {:.1f}".format(
            *corners
        )


def circles(spots: Array, radius: float) -> Iterator[str]:
    arc = f"a{radius} {radius} 0 1 0"
    return _stamped(spots, f"m{-radius} 0{arc} {2 * radius} 0{arc} {-2 * radius} 0")


def crosses(spots: Array, radius: float) -> Iterator[str]:
    span = 2 * radius
    return _stamped(spots, f"m{-radius} {-radius}l{span} {span}m0 {-span}l{-span} {span}")


def diamonds(spots: Array, radius: float) -> Iterator[str]:
    return _stamped(
        spots, f"m0 {-radius}l{radius} {radius} {-radius} {radius} {-radius} {-radius}z"
    )


def squares(spots: Array, radius: float) -> Iterator[str]:
    return _stamped(spots, f"m{-radius} {-radius}h{2 * radius}v{2 * radius}h{-2 * radius}z")


def rounded_box(width: float, height: float, radius: float) -> str:
    """Around the origin."""
    across, down, r = width - 2 * radius, height - 2 * radius, radius
    arc = f"a{r} {r} 0 0 1"
    top = f"M{-across / 2} {-height / 2}h{across}{arc} {r} {r}v{down}{arc} {-r} {r}"
    return f"{top}h{-across}{arc} {-r} {-r}v{-down}{arc} {r} {-r}z"


def spans(content: Content) -> Iterator[Element]:
    """Prose and formulas as SVG text, in which a subscript is a move down and back."""
    level = 0
    for tags, run in _runs(content, ()):
        shift = sum(_SHIFTS.get(tag, 0) for tag in tags)
        yield el(".".join(["tspan", *tags]), run, dy=shift - level)
        level = shift


def _runs(content: Content, tags: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], str]]:
    """Each piece of text, with the classes or else the tags of the elements around it."""
    for part in flatten(content):
        if isinstance(part, Element):
            yield from _runs(part.children, (*tags, part.attributes.get("class", part.tag)))
        elif part:
            yield tags, part


def text(look: str, content: Content, x: float, y: float) -> Element:
    """`look` holds its classes, if it has any."""
    name = f"text.{look}" if look else "text"
    return el(name, content, transform=f"translate({x:.1f} {y:.1f})")


def _stamped(spots: Array, outline: str) -> Iterator[str]:
    return (f"M{x:.1f} {y:.1f}{outline}" for x, y in spots.tolist())
