"""An unrolled chain that Python describes. `web/diagram/chain.js` draws it, and says how."""

from typing import Unpack

import numpy as np

from rnnviz.arrays import Array
from rnnviz.palette import Scale
from rnnviz.ui.board import ArrowLook, ChainArrow, ChainNode, ChainSpec, NodeLook, Spot
from rnnviz.ui.markup import Element, el

_FULL_SHADE = 127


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
