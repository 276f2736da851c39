"""An unrolled chain that Python describes. `web/diagram/chain.js` draws it, and says how."""

from collections.abc import Mapping, Sequence
from typing import Literal, NotRequired, TypeAlias, TypedDict, Unpack

import numpy as np

from rnnviz.arrays import Array
from rnnviz.palette import Scale
from rnnviz.ui.board import Patch
from rnnviz.ui.markup import Element, el

_FULL_SHADE = 127

Spot: TypeAlias = tuple[str, float]  # on a chain's grid: a row's id, and a step from 0


class ChainRow(TypedDict):
    id: str
    height: float
    name: NotRequired[str]  # stands to its left
    gap: NotRequired[float]  # above it
    stretch: NotRequired[bool]  # whether it and its gap grow and shrink with the chain's height


class NodeLook(TypedDict, total=False):
    width: float  # else nearly all of its step's
    span: float  # it is no wider than so many steps, however close they come
    height: float  # else its row's
    padding: float  # added on every side
    frame: str  # the colour of its outline
    dashed: bool
    round: float  # the radius of its corners
    wash: str  # a colour that faintly fills it
    fill: str  # one that fills it fully
    behind: bool  # whether the arrows pass over it
    text: str  # anyone's, in one line or more
    aside: str  # stands at its right edge, and then the text stands at its left
    formula: str  # our own, such as "H_3^(2)", in place of a text
    size: float  # of the letters
    bold: bool
    underlined: bool
    ink: str  # the colour of the letters
    optional: bool  # the text is left out where the node is narrower than two letters
    tip: str  # shows under the pointer
    shades: Sequence[int]  # a vector, from −127 to 127, under the formula if there is one
    share: float  # a bar fills this much of its width, from 0 to 1
    tint: str  # the colour of the bar, or of the vector's positive values
    badge: Mapping[str, str]  # a "text" on a plate, whose colour is its "role"
    chosen: bool
    faint: bool
    set: Patch  # makes it a button that sends this patch
    cell: str  # makes it a button that selects a state of the network diagram
    label: str  # what a screen reader calls that button
    classes: str  # handles for tests and style sheets


class ChainNode(NodeLook):
    at: Spot


class ArrowLook(TypedDict, total=False):
    # A "curve" is an S between two rows, and an "arc" leads over one. "around" leaves on the right
    # and enters on the left. A "loop" returns to its node. A "bracket" has a row of its own.
    route: Literal["straight", "curve", "arc", "around", "loop", "bracket"]
    shift: float  # down, or to the right. Above 0, it turns a loop or a bracket the other way.
    role: str  # its colour
    width: float
    dashed: bool
    headless: bool
    faint: bool
    formula: str  # stands on it, as its weights do
    text: str  # stands beside it
    bold: bool
    classes: str


class ChainArrow(ArrowLook):
    start: Spot
    end: Spot


class ChainKey(TypedDict):
    """An entry of a legend: a line in the colour of its role, or the colour scale with its ends."""

    text: str
    role: NotRequired[str]
    dashed: NotRequired[bool]
    ends: NotRequired[tuple[str, str]]


class ChainSpec(TypedDict):
    """A grid of rows and steps, with nodes and arrows on it. A colour is a role of the palette."""

    label: str  # for a screen reader; empty, if it only adorns
    steps: int
    rows: Sequence[ChainRow]  # from the top down
    nodes: NotRequired[Sequence[ChainNode]]
    arrows: NotRequired[Sequence[ChainArrow]]
    legend: NotRequired[Sequence[ChainKey]]
    title: NotRequired[str]  # above it, in a download
    pitch: NotRequired[float]  # the least distance between two steps
    margins: NotRequired[tuple[float, float]]  # before the first step, and after the last


def chain(spec: ChainSpec) -> Element:
    """`parts.saveable` adds a button that downloads it."""
    return el("rv-chain", spec=spec)


def node(row: str, step: float, **look: Unpack[NodeLook]) -> ChainNode:
    return {"at": (row, step), **look}


def arrow(start: Spot, end: Spot, **look: Unpack[ArrowLook]) -> ChainArrow:
    return {"start": start, "end": end, **look}


def shades(values: Array, scale: Scale, reach: int = 1) -> np.ndarray:
    """From −127 to 127, over so many times the colour scale. A node takes them as a list."""
    places: Array = np.nan_to_num(scale.place(values) / reach).clip(-1, 1)
    return np.round(places * _FULL_SHADE).astype(np.int8)
