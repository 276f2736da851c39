"""Truncated backpropagation: what a cut every k steps loses, and where the rest points."""

import math
from typing import NamedTuple

import numpy as np
from torch import Tensor

from rnnviz.core.network import BACKWARD
from rnnviz.core.trace import array
from rnnviz.scene.parts import pass_picker
from rnnviz.scene.scene import Scene
from rnnviz.topics.backprop.exercise import exercise_of
from rnnviz.topics.backprop.flow import VANISHED, flat, sizes
from rnnviz.topics.backprop.gradient import Gradient
from rnnviz.ui.charts import shapes
from rnnviz.ui.charts.size_bars import BarSeries, bars, gradient_text
from rnnviz.ui.markup import Content, Element, el, number, say, share_text
from rnnviz.ui.parts import button, details, point, stops_slider
from rnnviz.words import Words

# In the picture's own units, which are about pixels
_ORIGIN = np.array([160.0, 160.0])
_LONGEST = 145
_ARC = 34

_RIGHT_ANGLE = 90


class Deviation(NamedTuple):
    """Of a truncated gradient from the true one. None where a length is 0 or has no number."""

    true_length: float
    cut_length: float
    lost: float | None = None  # ‖true − truncated‖ / ‖true‖
    angle: float | None = None  # in degrees


def deviation(true: Tensor, cut: Tensor) -> Deviation:
    true_length, cut_length = float(sizes(true)), float(sizes(cut))
    if true_length == 0 or math.inf in (true_length, cut_length):
        return Deviation(true_length, cut_length)
    lost = float(sizes(true - cut)) / true_length
    if cut_length == 0:
        return Deviation(true_length, cut_length, lost)
    a, b = true / true_length, cut / cut_length
    # Unlike the arccosine of a·b, this keeps its digits for small angles.
    angle = 2 * math.atan2(float(sizes(a - b)), float(sizes(a + b)))
    return Deviation(true_length, cut_length, lost, math.degrees(angle))


def compass(label: str, first: float, second: float, degrees: float) -> Element:
    """Arrows of these two lengths, with this angle between them. The first points to the right."""
    angle = math.radians(degrees)
    turned = np.array([math.cos(angle), -math.sin(angle)])  # a picture's y grows downward
    longer = max(first, second)
    first_tip = _ORIGIN + np.array([_LONGEST * first / longer, 0])
    second_tip = _ORIGIN + turned * _LONGEST * second / longer
    x, y = _ORIGIN
    arc_x, arc_y = _ORIGIN + _ARC * turned
    ray_x, ray_y = _ORIGIN + _LONGEST * turned

    def arrow(look: str, tip: np.ndarray) -> Element:
        return el(f"path.{look}", d="".join(shapes.arrows(_ORIGIN[None], tip[None], head=11)))

    return el(
        "svg.compass",
        el("path.dial", d=f"M{x + _LONGEST} {y}a{_LONGEST} {_LONGEST} 0 0 0 {-2 * _LONGEST} 0z"),
        el("path.dial", d=f"M{x} {y}L{ray_x:.1f} {ray_y:.1f}"),
        el("path.angle", d=f"M{x} {y}h{_ARC}A{_ARC} {_ARC} 0 0 0 {arc_x:.1f} {arc_y:.1f}z"),
        arrow("first", first_tip),
        arrow("second", second_tip),
        viewBox="0 0 320 172",
        role="img",
        aria_label=label,
    )


def view(scene: Scene) -> Content:
    t = scene.t
    steps = len(scene.trace.tokens)
    if steps == 1:
        return point(t("truncation.one_step"), verdict="one_step")
    true = exercise_of(scene).gradient()
    cut = exercise_of(scene).gradient(scene.settings.truncate)
    off = deviation(flat(true), flat(cut))
    k = scene.settings.truncate
    shown = t("truncation.every", k=k) if k else t("truncation.none")
    handle = stops_slider(t("truncation.slider"), "truncate", [*range(1, steps), 0], shown)
    undo = button(t("learning.uncut"), {"truncate": 0}, disabled=None if k else "")
    return [
        pass_picker(scene, handle, undo),
        el("div.split", _by_step(scene, true, cut), _arrows(t, off)),
        _in_words(t, off, _verdict(off, bool(cut.cuts.any()))),
        details(t, el("p", say(t, "truncation.note"))),
    ]


def _by_step(scene: Scene, true: Gradient, cut: Gradient) -> Content:
    t = scene.t
    layer, direction, _ = scene.at
    series = [
        BarSeries(t("truncation.true"), "hatched", array(sizes(true["h"][layer, direction]))),
        BarSeries(t("truncation.cut"), "solid", array(sizes(cut["h"][layer, direction]))),
    ]
    steps = cut.cuts[direction].nonzero().flatten().tolist()
    if direction == BACKWARD:  # a step hands its gradient to the one on its right
        steps = [step + 1 for step in steps]
    return bars(t, say(t, "truncation.by_step"), scene.trace.tokens, series, set(steps))


def _arrows(t: Words, off: Deviation) -> Content:
    if off.lost is None:  # the verdict says why there is no direction
        return None
    title = t("truncation.arrows")
    keys = []
    for look, name, length in [
        ("first", "true", off.true_length),
        ("second", "cut", off.cut_length),
    ]:
        text = t("truncation.length", name=t(f"truncation.{name}"), size=gradient_text(t, length))
        keys.append(el("span", el(f"i.swatch.{look}"), text))
    if off.angle is not None:
        keys.append(el("span", t("truncation.angle", angle=number(off.angle, 1))))
    picture = compass(title, off.true_length, off.cut_length, off.angle or 0)
    return el("figure.arrows", el("figcaption", title), picture, el("div.keys", keys))


def _verdict(off: Deviation, has_cuts: bool) -> str:
    if off.lost is None:
        return "exploded" if math.inf in (off.true_length, off.cut_length) else "no_gradient"
    if off.lost == 0 or not has_cuts:
        return "nothing_lost" if has_cuts else "whole"
    if off.angle is None:
        return "all_lost"
    return "downhill" if off.angle < _RIGHT_ANGLE else "uphill"


def _in_words(t: Words, off: Deviation, verdict: str) -> Content:
    true, cut = gradient_text(t, off.true_length), gradient_text(t, off.cut_length)
    words = say(t, f"truncation.{verdict}", true=true, cut=cut)
    if not off.lost or off.angle is None:
        return point(words, verdict=verdict)
    missed = say(t, "truncation.off", angle=number(off.angle, 1), lost=share_text(off.lost))
    vanished = say(t, "truncation.vanished") if off.true_length < VANISHED else None
    return point(missed, words, vanished, verdict=verdict)
