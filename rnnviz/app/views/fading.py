"""Influence against distance, and the two numbers that explain it."""

from rnnviz.analysis.memory import SATURATED, doublings_per_step, saturated_share, spectral_radius
from rnnviz.app.scene import Scene
from rnnviz.app.settings import Settings
from rnnviz.app.views.common import pass_picker
from rnnviz.app.views.influence import check_work, measured
from rnnviz.figures import curves
from rnnviz.figures.markup import Content, el, number, percent, say
from rnnviz.figures.parts import button, chart, labelled, note, point, row
from rnnviz.palette import Array

_NETWORK = {
    "model": "",
    "cell": "rnn",
    "layers": 1,
    "hidden": 16,
    "bi": 0,
    "init": "scaled",
    "seed": 56,
    "edits": "",
}
PRESETS = {
    "fading": _NETWORK | {"act": "tanh", "memory": 0.8},
    "lasting": _NETWORK | {"act": "tanh", "memory": 1.8},
    "exploding": _NETWORK | {"act": "relu", "memory": 2.0},
}
LONG_TEXT = {
    "zh": "昨天下午我和妹妹在河边的小屋里慢慢地画了一幅画",
    "en": "yesterday my sister and I sat in a small hut by the river and slowly painted one more picture of it",
}
_LEVEL = 1 / 20  # doublings a step, under which a curve counts as level


def by_distance(scene: Scene) -> dict[str, Array]:
    """For each cell shown, how much the last output depends on the token so many steps before it."""
    own = scene.spec.cell if scene.spec.recurrent else "window" if scene.spec.window else "feedforward"
    traces = {own: scene.trace}
    check_work(scene.trace)
    if scene.settings.overlay and not scene.source:
        traces |= {cell: scene.variant(cell=cell) for cell in Settings.options("cell") if cell != own}
        check_work(*traces.values())
    last = len(scene.trace.tokens) - 1
    return {name: measured(scene, f"fading {name}", trace, [last])[0, ::-1] for name, trace in traces.items()}


def verdict(scene: Scene, values: Array) -> Content:
    slope = doublings_per_step(values)
    if slope is None or abs(slope) < _LEVEL:
        kind = "short" if len(values) < 2 else "nothing" if slope is None else "level"
        return say(scene.t, f"fading.{kind}", steps=round(1 / _LEVEL))
    kind = "doubles" if slope > 0 else "halves"
    if abs(slope) > 1:
        return say(scene.t, f"fading.{kind}_fast", factor=number(2 ** abs(slope), 1))
    return say(scene.t, f"fading.{kind}", steps=number(1 / abs(slope), 1))


def figure(scene: Scene, found: dict[str, Array]) -> Content:
    t = scene.t
    return chart(t, t("fading.chart"), curves.fading(t, found, t("axis.influence")), "fading")


def _causes(scene: Scene) -> Content:
    t, (layer, direction, _) = scene.t, scene.at
    radius = number(spectral_radius(scene.trace.network, layer, direction), 2)
    share = percent(saturated_share(scene.trace, layer, direction))
    gated, flat = scene.spec.cell != "rnn", "off" if scene.trace.network.activation == "relu" else "saturated"

    def reading(value: str, key: str) -> Content:
        return el(
            "div.reading",
            el("strong", value),
            el("h2", say(t, f"fading.{key}")),
            note(say(t, f"fading.{key}_note", limit=SATURATED)),
        )

    remark = note(say(t, "fading.gated")) if gated else None
    return el("div.stack", pass_picker(scene), reading(radius, "radius"), reading(share, flat), remark)


def view(scene: Scene) -> Content:
    t, found = scene.t, by_distance(scene)
    text = {"text": LONG_TEXT[t.lang], "split": "auto", "step": 0}
    presets = el("div.pills", (button(t(f"fading.{name}"), keys | text) for name, keys in PRESETS.items()))
    overlay = labelled(t("control.overlay"), "overlay", {0: t("fading.this_cell"), 1: t("fading.all_cells")})
    return [
        point(verdict(scene, next(iter(found.values())))),
        row(el("div.field", el("span", t("fading.presets")), presets), None if scene.source else overlay),
        el("div.split", figure(scene, found), _causes(scene) if scene.spec.recurrent else None),
        note(say(t, "fading.note")),
    ]
