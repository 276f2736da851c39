"""The opening view: the network beside its feedforward baseline, or beside its heatmap."""

from collections.abc import Callable
from functools import partial

import numpy as np

from rnnviz.arrays import Array
from rnnviz.core.spec import MAX_HIDDEN
from rnnviz.core.trace import Trace, array
from rnnviz.data.limits import MAX_INPUTS
from rnnviz.palette import Scale
from rnnviz.scene.parts import network_name, titled
from rnnviz.scene.scene import Scene
from rnnviz.scene.view import View, selected
from rnnviz.topics.states.arithmetic import opening_states
from rnnviz.topics.states.headline import marked_repeat, opening, remembers
from rnnviz.topics.translation.figures import decoded
from rnnviz.ui.charts import heatmaps, paths
from rnnviz.ui.diagram import DRAWN_UNITS, Compared, diagram, diagram_pair
from rnnviz.ui.markup import Content, Element, el
from rnnviz.ui.parts import chart
from rnnviz.words import templates

_MOST_COMPARED = 12  # tokens. Two diagrams of more would each show too small a part.


def series(scene: Scene) -> list[Content]:
    """One chart of lines. Inputs or outputs that are too many for it get a heatmap."""
    t = scene.t
    labels = scene.trace.tokens
    outputs = _outputs(scene.trace)
    answer = _long_answer(scene)
    inputs = scene.trace.known_inputs
    is_drawn = scene.reads_numbers and inputs is not None and inputs.shape[1] <= MAX_INPUTS
    sides = {  # each [steps, numbers]
        "input": array(scene.trace.inputs) if is_drawn else None,
        "output": None if answer else outputs,
    }
    lines: dict[str, dict[str, Array]] = {}
    shown: list[Content] = []
    for side, values in sides.items():
        if values is None:
            continue
        if values.shape[1] <= paths.MOST_LINES:
            lines[side] = dict(zip(_names(scene, side, values.shape[1]), values.T, strict=True))
            continue
        figure = heatmaps.states(t, labels, values, Scale.of(values), rows=t(f"signal.{side}"))
        figure["layout"]["margin"] = dict(paths.ALIGNED)
        shown.append(chart(t, t(f"signal.title_{side}"), figure, f"{side}-series"))
    if lines:
        figure = paths.series(t, labels, lines.get("input", {}), lines.get("output", {}))
        title = t(f"signal.title_{'_'.join(lines)}")
        shown.append(chart(t, title, figure, "series-lines"))
    return [*shown, answer] if answer else shown


def _long_answer(scene: Scene) -> Content:
    """Several numbers that are given once, such as a forecast of the next steps, in their order."""
    if scene.answer is None:
        return None
    t = scene.t
    head, scores = scene.answer
    if head.chooses or head.reads == "steps" or len(scores) == 1:
        return None
    figure = paths.answer(t, list(head.classes), array(scores))
    return chart(t, t("signal.title_answer", count=len(scores)), figure, "series-answer")


def _outputs(trace: Trace) -> Array | None:
    """Of a head of numbers. They are NaN at the steps where it is not meant to answer."""
    if trace.head is None or trace.head.chooses:
        return None
    outputs = array(trace.head.scores(trace.output))
    if trace.head.reads != "steps":
        outputs[:-1] = np.nan
    return outputs


def _names(scene: Scene, side: str, count: int) -> list[str]:
    name = scene.t(f"signal.{side}")
    if count == 1:
        return [name]
    head = scene.trace.head
    parts = head.classes if head and side == "output" else range(1, count + 1)
    return [f"{name} {part}" for part in parts]


def heatmap(scene: Scene) -> Content:
    """Of the states, under any numbers that go in or come out."""
    scale = Scale.of(array(scene.trace["h"][..., :MAX_HIDDEN]))
    figure = heatmaps.states(scene.t, scene.trace.tokens, scene.selected(), scale)
    above = series(scene)
    if above:
        figure["layout"]["margin"] = dict(paths.ALIGNED)
    states = chart(scene.t, titled(scene, scene.t("states.heatmap")), figure, "states")
    return el("div.stack", above, states) if above else states


def marked_diagram(scene: Scene) -> Element:
    """With the two steps that the headline speaks of, and an example's glosses."""
    return diagram(
        scene.t,
        scene.trace,
        predicts=scene.spec.predicts_tokens,
        repeat=marked_repeat(scene, scene.trace),
        glosses=glosses(scene),
    )


def glosses(scene: Scene) -> list[str] | None:
    """A word or two for each token of an example that the reader may not know."""
    sentence = " ".join(scene.trace.tokens)
    glosses = templates(scene.t.lang).get(f"gloss.{sentence}")
    return glosses.split(" | ") if glosses else None


def _baseline(scene: Scene) -> Scene | None:
    """The same weights and head on each token alone, where the two can stand side by side."""
    is_short_text = not scene.reads_numbers and len(scene.trace.tokens) <= _MOST_COMPARED
    if not is_short_text or "classroom" not in scene.offers or not scene.network.has_memory:
        return None
    baseline = scene.baseline()
    return baseline if baseline.trace.overflow() is None else None


def _comparison(scene: Scene, baseline: Trace) -> Element:
    t = scene.t
    name = network_name(scene)
    passes = "pair.both_ways" if scene.network.bidirectional else "pair.passes_on"
    recurrent = Compared(
        scene.trace,
        title=name[0].upper() + name[1:],
        remark=t(passes if remembers(scene) else "pair.cut_off"),
        repeat=marked_repeat(scene, scene.trace),
    )
    feedforward = Compared(
        baseline,
        title=t("pair.feedforward" if baseline.depth == 1 else "network.feedforward"),
        remark=t("pair.alone"),
        repeat=marked_repeat(scene, baseline),
    )
    predicts = scene.spec.predicts_tokens
    return diagram_pair(t, recurrent, feedforward, predicts=predicts, glosses=glosses(scene))


def _heatmaps(scene: Scene) -> Content:
    """For the steps or the units that the diagram has no room for."""
    return selected(scene, heatmap, "layer", "dir")


def view(scene: Scene, circuit: Callable[[Scene], Content] | None = None) -> Content:
    """`circuit` draws what a gated cell's state opens on."""
    baseline = _baseline(scene)
    opened = partial(opening_states, products=True, circuit=circuit)
    pictures: Content
    if baseline is None:
        pictures = el("div.split", opened(marked_diagram(scene), scene), _heatmaps(scene))
    else:
        pair = opened(_comparison(scene, baseline.trace), scene, baseline)
        pictures = [pair, _heatmaps(scene) if scene.trace.hidden > DRAWN_UNITS else None]
    return [opening(scene), pictures, decoded(scene)]


VIEW = View("network", view, free_keys=lambda scene: ["step", "layer", "dir", "gate", "fold"])
