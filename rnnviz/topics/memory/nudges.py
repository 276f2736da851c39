"""Two numbers that decide what becomes of a tiny nudge, and so of a gradient. Neither is memory."""

import numpy as np

from rnnviz.core.network import Network
from rnnviz.core.trace import Trace, array
from rnnviz.scene.parts import pass_picker
from rnnviz.scene.scene import Scene
from rnnviz.topics.backprop.flow import SATURATED
from rnnviz.ui.markup import Content, el, number, say, share_text
from rnnviz.ui.parts import folded, grid, note


def spectral_radius(network: Network, layer: int, direction: int) -> float:
    """Of W_hh, or in a gated cell of the candidate's block."""
    w_hh = network.matrices(layer, direction, network.cell.candidate)["hh"]
    return float(np.abs(np.linalg.eigvals(array(w_hh))).max())


def saturated_share(trace: Trace, layer: int, direction: int) -> float:
    """The share of values on the flat part of the activation."""
    cell = trace.network.cell
    values = array(trace[cell.candidate][layer, direction])
    flat = values == 0 if cell.activation == "relu" else np.abs(values) > SATURATED
    return float(flat.mean())


def about_nudges(scene: Scene) -> Content:
    if not scene.network.has_w_hh:
        return None
    t = scene.t
    layer, direction, _ = scene.at
    radius = scene.remember(
        ("radius", layer, direction), lambda: spectral_radius(scene.network, layer, direction)
    )
    flat_share = saturated_share(scene.trace, layer, direction)
    flat_name = "off" if scene.cell.activation == "relu" else "saturated"

    def reading(value: str, name: str) -> Content:
        title = el("h2", say(t, f"nudges.{name}"))
        meaning = note(say(t, f"nudges.{name}_note", limit=SATURATED))
        return el("div.reading", el("strong", value), title, meaning)

    return folded(
        t("nudges.title"),
        el("p", say(t, "nudges.difference")),
        pass_picker(scene),
        grid(reading(number(radius, 2), "radius"), reading(share_text(flat_share), flat_name)),
        note(say(t, "nudges.gated" if scene.cell.gates else "nudges.together")),
        name="nudges",
    )
