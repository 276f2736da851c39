"""Who affects whom: the influence maps, computed as exactly as time allows."""

import threading
from collections.abc import Sequence

import numpy as np

from rnnviz.analysis.influence import influence, random_probes, work
from rnnviz.app.cache import remember
from rnnviz.app.scene import Scene
from rnnviz.app.views.compare import network_name
from rnnviz.core.trace import Trace
from rnnviz.errors import RnnvizError
from rnnviz.figures import charts
from rnnviz.figures.markup import Content, number, say
from rnnviz.figures.parts import chart, chips, grid, note, point
from rnnviz.palette import Array

# Budgets, in the units of `work`. One core does about 5e9 a second.
_WHOLE_MAP = 1e9
_ONE_ROW = 7e9
_QUICK = 3e8  # more than this shows progress, and waits for its turn
_MOST_PROBES = 16

_turn = threading.Lock()  # bounds the memory that visitors' long computations take together


def measured(scene: Scene, name: str, trace: Trace, rows: Sequence[int], probes: int = 0) -> Array:
    """The influence on some outputs, exact or from so many probes. `name` tells the scene's traces apart."""
    network, inputs = trace.network, trace.inputs
    cost = work(network, inputs, len(rows) * (probes or trace.output.shape[1]))

    def make() -> Array:
        directions = random_probes(network, probes) if probes else None
        if cost <= _QUICK:
            return influence(network, inputs, rows, directions)
        while not _turn.acquire(timeout=0.2):
            scene.progress(0)
        try:
            return influence(network, inputs, rows, directions, scene.progress)
        finally:
            _turn.release()

    return remember((scene.run.key, name, tuple(rows), probes), make, lambda found: found.nbytes)


def check_work(*traces: Trace) -> None:
    """Refuse before starting, if one exact row of each would take too long."""
    cost = sum(work(trace.network, trace.inputs, trace.output.shape[1]) for trace in traces)
    if cost > _ONE_ROW:
        raise RnnvizError("work", tokens=max(1, int(len(traces[0].tokens) * (_ONE_ROW / cost) * 0.95)))


def _map(scene: Scene, name: str, trace: Trace) -> tuple[Array, int | None]:
    """The map, and its probes: None if exact, 0 if only the selected row is known."""
    steps, chosen = range(len(trace.tokens)), scene.at.step

    def fits(probes: int) -> bool:
        return work(trace.network, trace.inputs, len(steps) * probes) <= _WHOLE_MAP

    if fits(trace.output.shape[1]):
        return measured(scene, name, trace, steps), None
    probes = next((count for count in (_MOST_PROBES, 8, 4, 2) if fits(count)), 0)
    values = measured(scene, name, trace, steps, probes).copy() if probes else np.full((len(steps),) * 2, np.nan)
    values[chosen] = measured(scene, name, trace, [chosen])[0]
    return values, probes


def _networks(scene: Scene) -> dict[str, Trace]:
    """Feedforward, one-way and bidirectional, as far as the weights allow."""
    trace, spec = scene.trace, scene.spec
    found = {"feedforward": trace.baseline().in_range()}
    if not spec.recurrent:
        return found | ({"window": trace} if spec.window else {})
    if spec.bi:
        return found | {
            "rnn": Trace.run(trace.network.one_way(), trace.inputs, trace.tokens).in_range(),
            "birnn": trace,
        }
    return found | {"rnn": trace} | ({} if scene.source else {"birnn": scene.variant(bi=1)})


def tinted(scene: Scene, values: Array, span: tuple[int, int]) -> Content:
    """The sentence, each token coloured by its value on the maps' scale."""

    def style(place: float) -> str:
        low, high = ("faint", "middle") if place < 0.5 else ("middle", "strong")
        return f"background:color-mix(in srgb,var(--{high}) {2 * place - (place >= 0.5):.0%},var(--{low}))"

    places = charts.places(values, span)
    styles = [style(place) if value else "border-style:dashed" for place, value in zip(places, values, strict=True)]
    return chips(scene.t("control.step"), scene.trace.tokens, styles, [number(value) for value in values])


def view(scene: Scene) -> Content:
    t, tokens, step = scene.t, scene.trace.tokens, scene.at.step
    check_work(scene.trace)  # before the other networks are run
    networks = _networks(scene)
    check_work(*networks.values())
    maps = {name: _map(scene, name, trace) for name, trace in networks.items()}
    own = maps[next((name for name, trace in networks.items() if trace is scene.trace), "feedforward")][0][step]
    span = charts.decades(*(values for values, _ in maps.values()))
    shown, methods = [], []
    for name, (values, probes) in maps.items():
        title = t(f"influence.{name}", cell=scene.spec.cell.upper())
        shown.append(chart(t, title, charts.influence(t, tokens, values, span), f"influence-{name}"))
        if probes is not None:
            methods.append(
                note(t("influence.estimated" if probes else "influence.one_row", network=title, probes=probes))
            )
    strongest = int(own.argmax())
    told = say(
        t,
        "influence.point" if own.any() else "influence.none",
        network=network_name(scene),
        token=tokens[step],
        step=step + 1,
        count=np.count_nonzero(own),
        total=len(tokens),
        strongest=tokens[strongest],
        strongest_step=strongest + 1,
        value=number(own[strongest], 3),
    )
    return [point(told), tinted(scene, own, span), grid(shown), methods, note(say(t, "influence.note"))]
