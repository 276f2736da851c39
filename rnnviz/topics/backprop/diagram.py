"""The diagram with a loss above it, and the gradient's way back. `backprop.js` shows it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import TypedDict

import numpy as np

from rnnviz.arrays import Array
from rnnviz.core.network import BACKWARD, FORWARD
from rnnviz.core.trace import array
from rnnviz.scene.scene import Scene
from rnnviz.topics.backprop.exercise import exercise_of
from rnnviz.topics.backprop.flow import VANISHED, fates, sizes
from rnnviz.topics.backprop.gradient import Gradient
from rnnviz.ui.diagram import PRINTED_UNITS, DiagramSpec, class_name, layers_spec, section
from rnnviz.ui.markup import Content, Element, el, number, say, share_text
from rnnviz.ui.parts import button, note

_MOST_BARS = 4
_EXPLODING = 1000  # a gradient's growth on its way back


class Bar(TypedDict):
    """One class of an output."""

    name: str
    share: str  # the probability, as it is printed
    probability: float
    target: bool


class StepOutput(TypedDict):
    bars: Sequence[Bar]
    target: str | None
    loss: str | None
    sends: bool  # whether this step's loss is part of the one that is sent back


class BackpropSpec(DiagramSpec):
    """A size is the length of a gradient. All are sent at once, so Play needs no server."""

    outputs: Sequence[StepOutput]
    sent: int  # the step whose loss is sent back, from 1, or 0 for all
    scores: np.ndarray  # [steps], the size at the output layer's scores
    above: np.ndarray  # [layers, steps], the size of what a layer gets from above
    handed: np.ndarray  # [layers, directions, steps, 1], of what a step hands to the one before
    gradients: np.ndarray  # [layers, directions, steps, the first few units]
    fates: Sequence[Sequence[Sequence[str]]]  # [layers, directions, steps], see `flow.Fate`
    cuts: Sequence[Sequence[bool]]  # [directions, steps]: truncation stops what this step hands on
    least: float  # a smaller size has vanished


def shown_gradient(scene: Scene) -> Gradient:
    return exercise_of(scene).gradient(scene.settings.truncate)


def named_class(scene: Scene, name: str) -> str:
    return class_name(scene.t, name, predicts=exercise_of(scene).targets.kind == "next")


def backprop(scene: Scene) -> Element:
    t = scene.t
    exercise = exercise_of(scene)
    gradient = shown_gradient(scene)
    layers = layers_spec(t, exercise.trace)
    words = {**layers["words"], **section(t, "backprop")}
    if len(scene.network.layers.keeps) > 1:
        words["gradient"] += words["together"]
    spec: BackpropSpec = {
        **layers,
        "words": words,
        "outputs": list(_outputs(scene)),
        "sent": 0 if exercise.sent is None else exercise.sent + 1,
        "scores": array(sizes(gradient.scores)),
        "above": np.hypot.reduce(array(sizes(gradient.own["h"])), axis=1),  # both directions'
        "handed": _handed(scene, gradient)[..., None],
        "gradients": array(gradient["h"][..., :PRINTED_UNITS]),
        "fates": fates(gradient).tolist(),
        "cuts": gradient.cuts.tolist(),
        "least": VANISHED,
    }
    return el("rv-backprop", spec=spec, id="backprop")


def _handed(scene: Scene, gradient: Gradient) -> Array:
    """The size of all that a step hands to the one before it: [layers, directions, steps]."""
    received = np.zeros(gradient["h"].shape[:-1])
    for name in scene.network.layers.keeps:
        received = np.hypot(received, array(sizes(gradient.from_next[name])))
    handed = np.zeros_like(received)
    handed[:, FORWARD, 1:] = received[:, FORWARD, :-1]  # to the step on its left
    if scene.network.bidirectional:
        handed[:, BACKWARD, :-1] = received[:, BACKWARD, 1:]  # to the step on its right
    return handed


def _outputs(scene: Scene) -> Iterator[StepOutput]:
    exercise = exercise_of(scene)
    targets = exercise.targets
    assert exercise.trace.probabilities is not None
    for step, probabilities in enumerate(array(exercise.trace.probabilities)):
        target = targets.indices[step]
        loss = exercise.losses[step]
        yield {
            "bars": _bars(scene, probabilities, target),
            "target": None if target is None else named_class(scene, targets.classes[target]),
            "loss": None if loss is None else number(loss, 3 if loss < 100 else 0),
            "sends": loss is not None and exercise.sent in (None, step),
        }


def _bars(scene: Scene, probabilities: Array, target: int | None) -> list[Bar]:
    """A few classes all keep their places. Of many, the likeliest are shown, and the target."""
    classes = exercise_of(scene).targets.classes
    shown = list(range(len(classes)))
    if len(classes) > _MOST_BARS:
        shown = np.argsort(-probabilities, kind="stable")[:_MOST_BARS].tolist()
    if target is not None and target not in shown:
        shown[-1] = target
    return [
        {
            "name": named_class(scene, classes[index]),
            "share": share_text(probabilities[index]),
            "probability": float(probabilities[index]),
            "target": index == target,
        }
        for index in shown
    ]


def fates_note(scene: Scene) -> Iterator[Content]:
    """Says what it means where the gradient has vanished, exploded or been cut."""
    t = scene.t
    counts = Counter(fates(shown_gradient(scene)).ravel().tolist())
    values = {"total": counts.total(), "limit": number(VANISHED, 0)}
    for fate in ("exploded", "vanished", "blocked"):
        if counts[fate]:
            yield note(say(t, f"learning.{fate}", count=counts[fate], **values), verdict=fate)
    if not counts["exploded"]:
        yield _exploding_note(scene)
    if scene.settings.truncate and scene.settings.part != "truncation":
        whole = button(t("learning.uncut"), {"truncate": 0})
        yield note(t("learning.truncated", count=scene.settings.truncate), whole)


def _exploding_note(scene: Scene) -> Content:
    """A gradient is too large to follow long before it is too large to store."""
    gradient = shown_gradient(scene)
    sent = float(sizes(gradient.own["h"][-1]).max())
    by_step = array(sizes(gradient["h"])).max(axis=(0, 1))
    step = int(by_step.argmax())
    if by_step[step] <= max(_EXPLODING * sent, 1):
        return None
    values = {
        "sent": number(sent, 2),
        "largest": number(by_step[step], 0),
        "step": scene.number(step),
    }
    return note(say(scene.t, "learning.exploding", **values), verdict="exploding")
