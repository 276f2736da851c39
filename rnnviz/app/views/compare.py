"""The network beside its feedforward baseline."""

from rnnviz.analysis.states import distance, repeats
from rnnviz.app.scene import Scene
from rnnviz.core.trace import Trace, array
from rnnviz.figures import charts
from rnnviz.figures.markup import Content, el, number, say
from rnnviz.figures.parts import card, chart, grid, note, point, table, token
from rnnviz.palette import Scale


def network_name(scene: Scene) -> str:
    spec = scene.spec
    if not spec.recurrent:
        return scene.t("network.window" if spec.window else "network.feedforward")
    return scene.t("network.bi", cell=spec.cell.upper()) if spec.bi else spec.cell.upper()


def headline(scene: Scene) -> Content:
    """The point of the whole app, with this sentence's numbers."""
    t, trace, step = scene.t, scene.trace, scene.at.step
    output, pairs = array(trace.output), repeats(trace.tokens)
    steps = list(pairs[0]) if pairs else [step]
    alone = array(Trace.run(trace.network.alone(), trace.inputs[steps], []).output)
    named = {"token": trace.tokens[steps[0]], "network": network_name(scene)}
    if not pairs:
        moved = distance(output[step], alone[0])
        return point(
            say(t, "compare.context" if moved else "compare.no_context", moved=number(moved, 3), **named)
        )
    apart = distance(*output[steps])
    distances = {"baseline": number(distance(*alone), 3), "apart": number(apart, 3)}
    return point(
        say(
            t, "compare.two" if apart else "compare.one", a=steps[0] + 1, b=steps[1] + 1, **distances, **named
        )
    )


def view(scene: Scene) -> Content:
    t, tokens = scene.t, scene.trace.tokens
    names = {"feedforward": t("compare.baseline"), "recurrent": network_name(scene)}
    outputs = {"feedforward": array(scene.trace.baseline().output), "recurrent": array(scene.trace.output)}
    scale = Scale.of(*outputs.values())
    states, alike = [], []
    for key, output in outputs.items():
        figure = charts.states(t, tokens, output, scale, 250)
        states.append(chart(t, t("compare.states", network=names[key]), figure, f"{key}-states"))
        figure = charts.similarities(t, tokens, output)
        alike.append(chart(t, t("compare.similarity", network=names[key]), figure, f"{key}-similarity"))
    rows = [
        [token(tokens[a]), f"{a + 1}, {b + 1}", *(number(distance(o[a], o[b])) for o in outputs.values())]
        for a, b in repeats(tokens)
    ]
    head = [t("axis.token"), t("compare.steps"), *names.values()]
    repeated = table(t("compare.repeats"), head, rows) if rows else el("p", t("compare.no_repeats"))
    return [
        headline(scene),
        grid(states),
        grid(alike),
        note(say(t, "compare.note")),
        card(t("compare.repeats"), repeated),
    ]
