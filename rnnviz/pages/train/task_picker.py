"""The choice of a task and of its data."""

from collections.abc import Sequence

import numpy as np

from rnnviz.topics.tasks import TASKS, Training
from rnnviz.training.task import TaskShape
from rnnviz.ui.charts.shapes import circles, squares
from rnnviz.ui.markup import Content, Element, el
from rnnviz.ui.parts import choice
from rnnviz.words import Words

_STEPS = 4
_GAP = 15  # between steps
_OUTPUT, _STATE, _INPUT = 5, 20, 35  # the heights of the three rows

# The steps that read, and those that answer
_ENDS: dict[TaskShape, tuple[Sequence[int], Sequence[int]]] = {
    "many_to_many": ((0, 1, 2, 3), (0, 1, 2, 3)),
    "many_to_one": ((0, 1, 2, 3), (3,)),
    "encoder_decoder": ((0, 1), (2, 3)),
}


def task_shape(shape: TaskShape) -> Element:
    reading, answering = _ENDS[shape]
    wires = [f"M{_x(0)} {_STATE}H{_x(_STEPS - 1)}"]
    wires += [f"M{_x(step)} {_INPUT}V{_STATE}" for step in reading]
    wires += [f"M{_x(step)} {_STATE}V{_OUTPUT}" for step in answering]
    return el(
        "svg.task-shape",
        el("path.wires", d="".join(wires)),
        el("path.inputs", d="".join(circles(_spots(reading, _INPUT), 3.5))),
        el("path.states", d="".join(squares(_spots(range(_STEPS), _STATE), 4.5))),
        el("path.outputs", d="".join(circles(_spots(answering, _OUTPUT), 3.5))),
        viewBox=f"0 0 {_STEPS * _GAP} {_INPUT + _OUTPUT}",
        aria_hidden=True,
    )


def _x(step: int) -> float:
    return (step + 0.5) * _GAP


def _spots(steps: Sequence[int], height: float) -> np.ndarray:
    return np.array([(_x(step), height) for step in steps])


def task_picker(t: Words, settings: Training) -> Content:
    """The menu of tasks, and beside it the choice of data."""
    groups: dict[str, list[Element | str]] = {}
    for name, listing in TASKS.items():
        groups.setdefault(listing.group, []).append(el("option", t(f"task.{name}"), value=name))
    headed = [
        Element("optgroup", {"label": t(f"task_group.{group}")}, options)
        for group, options in groups.items()
    ]
    return el(
        "div.task-picker.row",
        el("label.field", el("span", t("train.task")), el("select", headed, bind="choose")),
        _data_choice(t, settings),
    )


def named_shape(t: Words, settings: Training) -> Content:
    shape = settings.listing.kind.shape
    return el("p.note", task_shape(shape), t(f"shape.{shape}"), id="shape")


def _data_choice(t: Words, settings: Training) -> Content:
    """Nothing, unless the task has several sets of data."""
    if not settings.listing.has_choice:
        return None
    titles = {name: t(f"{settings.task}.data_{name}") for name in settings.listing.data_names}
    return choice(t(f"{settings.task}.data"), "data", titles)
