"""Steps of gradient descent: the button, the loss beside the baseline's, and the moving weights."""

import numpy as np

from rnnviz.core.trace import array
from rnnviz.palette import Scale
from rnnviz.scene.parts import network_name, pass_name, titled
from rnnviz.scene.scene import Scene
from rnnviz.scene.symbols import weight_symbol
from rnnviz.topics.backprop.exercise import exercise_of
from rnnviz.ui.board import Patch
from rnnviz.ui.charts import curves
from rnnviz.ui.controls import Controls
from rnnviz.ui.markup import Content, el, math, number, say, tint
from rnnviz.ui.parts import button, chart, folded, note, notice, table

_RATES = (0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 0.5, 1, 2, 3, 5, 10)
_MOST_AT_ONCE = 5  # steps in one request, while the button is held
_SHOWN_WEIGHTS = 5  # rows and columns
_LEAST_PRINTED = 0.0005  # a smaller weight gets one figure, or its column would widen


def banner(scene: Scene) -> Content:
    """For the top of a view that shows the moved weights. The view that moves them has its own."""
    if scene.before_descent is None or scene.settings.view == "learning":
        return None
    t = scene.t
    exercise = exercise_of(scene)
    diverged = exercise.descent.diverged
    return el(
        "p.notice",
        say(t, "descent.banner", count=exercise.taken),
        say(t, "descent.diverged", step=diverged) if diverged else None,
        button(t("descent.undo"), {"descent": ""}),
        id="descended",
    )


def stepped(scene: Scene, count: int) -> Patch:
    """The change of the link that takes more steps. At the limit, it changes nothing."""
    descent = exercise_of(scene).after_steps(min(count, _MOST_AT_ONCE))
    return {} if descent is None else {"descent": descent}


def view(scene: Scene) -> Content:
    verdict = "stuck" if exercise_of(scene).floor else "no_floor"
    return el(
        "div.stack",
        _controls(scene),
        _curve(scene),
        el("p", _outcome(scene), aria_live="polite", data_verdict=verdict),
        _stopped(scene),
        folded(scene.t("stepping.weights"), _weights(scene), name="moved"),
        id="descent",
    )


def _controls(scene: Scene) -> Content:
    t = scene.t
    at_end = "" if exercise_of(scene).after_steps() is None else None
    at_start = None if scene.settings.descent else ""
    step = button(t("stepping.take"), {"descend": 1}, "primary", disabled=at_end)
    return el(
        "div.row",
        el("hold-button", step, spec={"action": "descend", "most": _MOST_AT_ONCE}),
        Controls(t, scene.settings).stops("rate", _RATES),
        button(t("stepping.restart"), {"descent": ""}, disabled=at_start),
    )


def _has_baseline(scene: Scene) -> bool:
    """A network that sees one token at a time is its own."""
    return bool(scene.network.has_memory or scene.network.layers.window)


def _curve(scene: Scene) -> Content:
    t = scene.t
    exercise = exercise_of(scene)
    losses = {scene.network.layers.name: np.array(exercise.descent.losses)}
    if _has_baseline(scene):
        losses["feedforward"] = np.array(exercise.baseline.losses)
    figure = curves.descent(t, losses, exercise.floor)
    return chart(t, t("stepping.curve"), figure, "loss")


def _outcome(scene: Scene) -> Content:
    t = scene.t
    exercise = exercise_of(scene)
    losses = exercise.descent.losses
    values = {"network": network_name(scene), "loss": number(losses[-1], 3)}
    if exercise.taken == 0:
        own = say(t, "stepping.invitation", **values)
    else:
        key = "stepping.after_one" if exercise.taken == 1 else "stepping.after"
        own = say(t, key, count=exercise.taken, first=number(losses[0], 3), **values)
    if not _has_baseline(scene):
        return [own, _floor(scene)]
    baseline = say(t, "stepping.baseline", loss=number(exercise.baseline.losses[-1], 3))
    return [own, baseline, _floor(scene)]


def _floor(scene: Scene) -> Content:
    """Why the baseline is stuck, or that on these targets it is not."""
    t = scene.t
    exercise = exercise_of(scene)
    if exercise.floor == 0:
        return t("stepping.no_floor")
    targets = exercise.targets
    inputs = exercise.trace.inputs
    first_with: dict[bytes, int] = {}
    for step in targets.steps:
        first = first_with.setdefault(array(inputs[step]).tobytes(), step)
        if targets.indices[first] != targets.indices[step]:
            floor = number(exercise.floor, 3)
            steps = {"first": scene.number(first), "second": scene.number(step)}
            return say(t, "stepping.stuck", floor=floor, **steps)
    return None


def _stopped(scene: Scene) -> Content:
    t = scene.t
    exercise = exercise_of(scene)
    if exercise.descent.diverged:
        return notice(t("stepping.diverged", step=exercise.descent.diverged))
    if _has_baseline(scene) and exercise.baseline.diverged:
        return note(t("stepping.baseline_diverged", step=exercise.baseline.diverged))
    if exercise.after_steps() is None:
        return note(t("stepping.limit"))
    return None


def _weights(scene: Scene) -> Content:
    """A corner of the selected W_hh, or of W_xh where there is none, and how each weight moved."""
    t = scene.t
    layer, direction, _ = scene.at
    name = "hh" if scene.network.has_w_hh else "xh"
    whole = array(scene.network.matrices(layer, direction, scene.block)[name])
    first = array(exercise_of(scene).start.network.matrices(layer, direction, scene.block)[name])
    corner = whole[:_SHOWN_WEIGHTS, :_SHOWN_WEIGHTS]
    places = Scale.of(corner).place(corner)
    rows = []
    for row, weights in enumerate(corner):
        cells = [el("th", str(row + 1), scope="row")]
        for column, weight in enumerate(weights):
            moved = el("span.moved", _way(first[row, column], weight))
            printed = number(weight, 3 if abs(weight) >= _LEAST_PRINTED else 0)
            cells.append(el("td", printed, moved, style=tint(places[row, column])))
        rows.append(cells)
    symbol = weight_symbol(scene.cell.block(scene.block), name)
    head = [math(symbol), *(str(column + 1) for column in range(corner.shape[1]))]
    part = t("stepping.corner") if corner.shape != whole.shape else None
    about = el("p", say(t, "stepping.rule"), part)
    which = None if scene.network.is_one_pass else note(pass_name(scene, layer, direction))
    return [which, table(titled(scene, symbol), head, rows, "numbers"), about]


def _way(first: float, now: float) -> str:
    if now == first:
        return ""
    return "▲" if now > first else "▼"
