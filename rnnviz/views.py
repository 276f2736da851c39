"""The views of Explore, and the one place that decides which of them a scene gets."""

from dataclasses import replace
from functools import partial
from typing import Annotated

from pydantic import Field

from rnnviz.bridge.scripts import pytorch_view
from rnnviz.errors import RnnvizError
from rnnviz.links import OneOf
from rnnviz.scene.scene import Scene
from rnnviz.scene.settings import Settings
from rnnviz.scene.view import View
from rnnviz.topics.backprop import learning_view, recorded_view
from rnnviz.topics.gates import gates_view, tapped_view
from rnnviz.topics.memory import change_view, memory_view
from rnnviz.topics.states import compare_view, network_view, states_view, units_view, weights_view
from rnnviz.ui.markup import Content, el
from rnnviz.ui.parts import button, refusal

_NETWORK = replace(network_view.VIEW, draw=partial(network_view.view, circuit=gates_view.opened))

# Each tab opens on its first view. Of two with one name, a scene gets the first that it can have.
TABS: dict[str, list[View]] = {
    "network": [_NETWORK],
    "states": [states_view.VIEW, units_view.VIEW],
    "gates": [gates_view.VIEW, tapped_view.VIEW],
    "context": [compare_view.VIEW, compare_view.TOKENS_FIRST],
    "influence": [memory_view.VIEW, memory_view.CURVE_FIRST, change_view.VIEW],
    "learning": [learning_view.VIEW, recorded_view.VIEW],
    "weights": [weights_view.VIEW],
    "pytorch": [pytorch_view.VIEW],
}
VIEWS = [view for views in TABS.values() for view in views]
VIEW_NAMES = list(dict.fromkeys(view.name for view in VIEWS))
ACTIONS = {name: action for view in VIEWS for name, action in view.actions.items()}


class ExploreLink(Settings, frozen=True):
    """Settings that name one of these views."""

    view: Annotated[str, OneOf(VIEW_NAMES)] = "network"
    present: int = Field(0, ge=0, le=1)


def views_of(scene: Scene, views: list[View] = VIEWS) -> dict[str, View]:
    """Those whose needs the scene meets, by name."""
    found: dict[str, View] = {}
    for view in views:
        if scene.offers.issuperset(view.needs):
            found.setdefault(view.name, view)
    return found


def opened(scene: Scene) -> Scene:
    """A link that names no view opens on the first that the scene can have."""
    settings = scene.settings
    if settings.view == settings.default("view"):
        scene = replace(scene, settings=settings.replace(view=next(iter(views_of(scene)))))
    view = linked_view(scene)
    return replace(scene, first_step=view.first_step) if view else scene


def linked_view(scene: Scene) -> View | None:
    """The one that the link names, if the scene can have it."""
    return views_of(scene).get(scene.settings.view)


def _whole_name(scene: Scene) -> str:
    """Of the view that the link names, or of the one that it is a part of."""
    view = next(view for view in VIEWS if view.name == scene.settings.view)
    return view.part_of or view.name


def title(scene: Scene) -> str:
    return scene.t(f"view.{_whole_name(scene)}")


def open_view(scene: Scene) -> Content:
    """That view, or the reason why it can't be drawn: for the screen, and for a saved page."""
    view = linked_view(scene)
    try:
        if view is None:
            raise RnnvizError("no_such_view", view=title(scene))
        body = view.draw(scene)
    except RnnvizError as error:
        body = refusal(scene.t, error)
    return el("div.stack", body, id=f"view-{_whole_name(scene)}")


def tabs(scene: Scene) -> Content:
    t = scene.t
    buttons = []
    for tab, views in TABS.items():
        if offered := views_of(scene, views):
            buttons.append(_opener(scene, t(f"view.{tab}"), list(offered.values())))
    return el("div.tabs", buttons, role="group", aria_label=t("view.views"))


def one_for_each_tab(scene: Scene) -> list[str]:
    """The view that each tab shows: the open one, or else its first."""
    names = []
    for views in TABS.values():
        if offered := views_of(scene, views):
            is_open = scene.settings.view in offered
            names.append(scene.settings.view if is_open else next(iter(offered)))
    return names


def _opener(scene: Scene, label: str, views: list[View]) -> Content:
    """A button for these views. While one of them is open, it stays on that one."""
    if not _is_open(scene, views):
        return button(label, {"view": views[0].name, **views[0].opens_with}, "tab", choice="")
    stay = {"view": scene.settings.view}
    if len(views) > 1:  # it must stay marked while the next of its views is computed
        return button(label, stay, "tab", aria_current=True)
    return button(label, stay, "tab", choice="")


def _is_open(scene: Scene, views: list[View]) -> bool:
    linked = linked_view(scene)
    return linked is not None and (linked.part_of or linked.name) in [view.name for view in views]
