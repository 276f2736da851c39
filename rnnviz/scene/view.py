"""A `View` is one way to draw a scene. It declares what it needs, and never asks for its origin."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from typing import Any

from rnnviz.core.network import DIRECTIONS
from rnnviz.scene.scene import Need, Scene
from rnnviz.ui.board import Patch
from rnnviz.ui.markup import Content, el


@dataclass(frozen=True)
class View:
    name: str  # in a link, and under [view] in the words
    draw: Callable[[Scene], Content]
    needs: tuple[Need, ...] = ("weights",)  # with none, a trace that was only observed gets it too
    # What its controls can ask for besides link keys. Each gets an argument, and gives new keys.
    actions: Mapping[str, Callable[[Scene, Any], Patch]] = field(default_factory=dict)
    # The step that shows its point, which is selected until the visitor chooses. Else the last is.
    first_step: Callable[[Scene], int] | None = None
    # The link keys that a saved page can change, since the browser has all their numbers
    free_keys: Callable[[Scene], Sequence[str]] = lambda scene: ()
    opens_with: Patch = field(default_factory=dict)  # what its button sets, besides the view
    part_of: str = ""  # the view whose button stands for this one


def selections(scene: Scene, *keys: str) -> list[dict[str, object]]:
    """Every choice of values for some of the keys "layer", "dir", "step" and "gate"."""
    options: dict[str, Sequence[object]] = {
        "layer": range(1, scene.trace.depth + 1),
        "dir": DIRECTIONS[: scene.trace.directions],
        "step": range(1, len(scene.trace.tokens) + 1),
        "gate": scene.cell.block_names,
    }
    choices = product(*(options[key] for key in keys))
    return [dict(zip(keys, values, strict=True)) for values in choices]


def selected(scene: Scene, draw: Callable[[Scene], Content], *keys: str) -> Content:
    """A part that depends on these keys of the selection.

    A saved page has no server to ask. So it gets the part for every selection, and shows one.
    """
    if not scene.is_saved:
        return draw(scene)
    parts = []
    for selection in selections(scene, *keys):
        link_keys = dict(selection)
        if selection.get("gate") in scene.cell.block_names[:1]:
            link_keys["gate"] = ""  # as a link names the first
        part = draw(replace(scene, settings=scene.settings.replace(**link_keys)))
        parts.append(el("div.stack", part, when=json.dumps(selection)))
    return parts
