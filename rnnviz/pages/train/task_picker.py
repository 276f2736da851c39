"""The choice of a task and of its data."""

from collections.abc import Sequence

from rnnviz.topics.tasks import TASKS, Training
from rnnviz.training.task import TaskShape
from rnnviz.ui.chain import ChainRow, arrow, chain, node
from rnnviz.ui.markup import Content, Element, el
from rnnviz.ui.parts import choice
from rnnviz.words import Words

_STEPS = 4
_ROWS: list[ChainRow] = [
    {"id": "output", "height": 16},
    {"id": "state", "height": 16, "gap": 14},
    {"id": "input", "height": 16, "gap": 14},
]

# The steps that read, and those that answer
_ENDS: dict[TaskShape, tuple[Sequence[int], Sequence[int]]] = {
    "many_to_many": ((0, 1, 2, 3), (0, 1, 2, 3)),
    "many_to_one": ((0, 1, 2, 3), (3,)),
    "encoder_decoder": ((0, 1), (2, 3)),
}


def task_shape(shape: TaskShape) -> Element:
    reading, answering = _ENDS[shape]
    nodes = [node("state", step, width=16, fill="forward", round=3) for step in range(_STEPS)]
    nodes += [node("input", step, width=16, fill="input", round=8) for step in reading]
    nodes += [node("output", step, width=16, fill="ink", round=8) for step in answering]
    arrows = [arrow(("state", step - 1), ("state", step)) for step in range(1, _STEPS)]
    arrows += [arrow(("input", step), ("state", step)) for step in reading]
    arrows += [arrow(("state", step), ("output", step)) for step in answering]
    return chain({"label": "", "steps": _STEPS, "rows": _ROWS, "nodes": nodes, "arrows": arrows})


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
