"""How one layer's hidden state moves through the sentence."""

from rnnviz.core.trace import array
from rnnviz.scene.parts import pass_picker, undrawn_note
from rnnviz.scene.scene import Scene
from rnnviz.scene.view import View
from rnnviz.topics.states import plane
from rnnviz.topics.states.geometry import project
from rnnviz.topics.states.network_view import heatmap
from rnnviz.ui.charts import paths
from rnnviz.ui.markup import Content, el, say, share_text
from rnnviz.ui.parts import button, chart, chips, grid, menu, point, row

_NARROW = 10  # the most tokens at which the charts fit side by side
_PATH_HEIGHT = 360  # whole on a laptop's first screen


def view(scene: Scene) -> Content:
    t = scene.t
    tokens = scene.trace.tokens
    hidden = scene.trace.hidden
    values = scene.selected()
    wide = len(tokens) > _NARROW
    units = {unit: str(unit) for unit in range(1, values.shape[1] + 1)}
    controls = row(
        chips(t("control.step"), tokens, tags=scene.trace.given_tags),
        pass_picker(scene, menu(t("axis.unit"), "unit", units)),
        plane.invitation(scene),
        button(t("view.units"), {"view": "units"}) if scene.among else None,  # among many sequences
    )
    lines = paths.lines(t, tokens, values, scene.unit)
    over_time = [heatmap(scene), chart(t, t("states.lines"), lines, "units")]
    if plane.applies(scene):
        return [controls, plane.view(scene), grid(over_time, wide=wide)]
    return [
        point(say(t, "states.point", hidden=hidden)) if "classroom" in scene.offers else None,
        controls,
        undrawn_note(scene, ["h"]),
        grid(el("div.stack", over_time), _flattened_path(scene), wide=wide),
    ]


def _flattened_path(scene: Scene) -> Content:
    t = scene.t
    layer, direction, _ = scene.at
    states = scene.trace["h"][layer, direction]
    points, shares = scene.remember(("path", layer, direction), lambda: project(array(states)))
    path = paths.trajectory(t, scene.trace.tokens, points, shares, direction)
    path["layout"]["height"] = _PATH_HEIGHT
    verdict = "flat" if shares.any() else "still"
    about = say(t, f"states.{verdict}", share=share_text(shares.sum()))
    said = el("p", about, data_verdict=verdict)
    return el("div.stack", chart(t, t("states.path"), path, "path"), said)


# In the plane, each step has arrows of its own.
VIEW = View(
    "states", view, needs=(), free_keys=lambda scene: [] if plane.applies(scene) else ["step"]
)
