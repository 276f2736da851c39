"""The network beside its feedforward baseline, and the input vectors that both read."""

from typing import NamedTuple

from rnnviz.arrays import Array
from rnnviz.core.trace import array
from rnnviz.errors import RnnvizError
from rnnviz.palette import Scale
from rnnviz.scene.parts import left_out, network_name, one_hot_entries
from rnnviz.scene.scene import Scene
from rnnviz.scene.view import View
from rnnviz.text.vocabulary import Vocabulary
from rnnviz.topics.states.geometry import distance, repeats, similarity
from rnnviz.topics.states.headline import headline
from rnnviz.topics.states.network_view import series
from rnnviz.ui.charts import heatmaps
from rnnviz.ui.markup import Content, el, math, number, say
from rnnviz.ui.parts import card, chart, details, folded, grid, point, table, token

_MOST_CELLS = 600  # a larger one-hot matrix is drawn, not printed


def _what_is_read(scene: Scene) -> Content:
    t = scene.t
    vocabulary = scene.spec.vocabulary
    steps, features = scene.trace.inputs.shape
    if vocabulary is None:
        drawn = series(scene) if scene.reads_numbers else inputs(scene)
        return [point(say(t, "tokens.numbers", steps=steps, width=features)), drawn]
    kind = scene.spec.input.kind
    return [
        point(say(t, f"tokens.about_{kind}", size=len(vocabulary), width=features)),
        el(
            "div.split",
            card(t("tokens.matrix"), inputs(scene)),
            card(t("tokens.vocabulary"), _entries(scene, vocabulary)),
        ),
    ]


def inputs(scene: Scene) -> Content:
    t = scene.t
    tokens = scene.trace.tokens
    vectors = array(scene.trace.inputs)  # [steps, features]
    entries = one_hot_entries(scene.spec, scene.network)
    if not entries or vectors.size > _MOST_CELLS:
        row_name = t("tokens.position" if entries else "tokens.feature")
        figure = heatmaps.states(t, tokens, vectors, Scale.of(vectors), rows=row_name)
        return chart(t, t("tokens.inputs"), figure, "inputs")
    rows = []
    for step, vector in enumerate(vectors):
        heading = el("th", math(f"X_{step + 1}"), " ", token(tokens[step]), scope="row")
        cells = [el("td.hot", "1") if value else el("td", "0") for value in vector]
        rows.append([heading, *cells])
    head: list[Content] = [t("tokens.corner"), *map(token, entries)]
    return table(t("tokens.inputs"), head, rows, "numbers.one-hot")


def _entries(scene: Scene, vocabulary: Vocabulary) -> Content:
    """Each different token of the sentence, with its place in the vocabulary."""
    t = scene.t
    tokens = scene.trace.tokens
    distinct = list(dict.fromkeys(tokens))
    indices = vocabulary.ids(distinct)[:, 0].tolist()
    rows: list[list[Content]] = []
    for text, index in zip(distinct, indices, strict=True):
        position = str(index + 1) if vocabulary.knows(text) else t("tokens.unknown")
        rows.append([token(text), position, str(tokens.count(text))])
    head = [t("axis.token"), t("tokens.position"), t("tokens.times")]
    return table(t("tokens.vocabulary"), head, rows)


class _Side(NamedTuple):
    """One of the two networks."""

    key: str
    name: str
    output: Array  # [steps, directions × hidden]


def view(scene: Scene) -> Content:
    read = folded(scene.t("compare.inputs"), _what_is_read(scene), name="read")
    return [_comparison(scene), read]


def from_tokens(scene: Scene) -> Content:
    """The same view, with the input vectors first."""
    return [_what_is_read(scene), _comparison(scene)]


def _comparison(scene: Scene) -> Content:
    t = scene.t
    tokens = scene.trace.tokens
    sides = [_Side("recurrent", network_name(scene), array(scene.trace.output))]
    fault = None
    try:
        baseline = scene.remember(
            "baseline output",
            lambda: array(scene.trace.baseline().in_range().output),
            lambda output: output.nbytes,
        )
        sides.append(_Side("feedforward", t("compare.baseline"), baseline))
    except RnnvizError as error:
        fault = left_out(scene, t("compare.baseline"), error)
    scale = Scale.of(*(side.output for side in sides))
    states = []
    similarities = []
    for key, name, output in sides:
        figure = heatmaps.states(t, tokens, output, scale, scene.network.directions)
        figure = heatmaps.without_numbers(figure)
        states.append(chart(t, t("compare.states", network=name), figure, f"{key}-states"))
        figure = heatmaps.similarities(t, tokens, similarity(output))
        title = t("compare.similarity", network=name)
        similarities.append(chart(t, title, figure, f"{key}-similarity"))
    repeated = card(t("compare.repeats"), _repeats(scene, sides)) if scene.spec.vocabulary else None
    more = details(t, grid(similarities), el("p", say(t, "compare.note")), repeated)
    return [headline(scene), fault, grid(states), more]


def _repeats(scene: Scene, sides: list[_Side]) -> Content:
    t = scene.t
    tokens = scene.trace.tokens
    rows: list[list[Content]] = []
    for a, b in repeats(tokens):
        distances = [number(distance(side.output[a], side.output[b])) for side in sides]
        rows.append([token(tokens[a]), f"{a + 1}, {b + 1}", *distances])
    if not rows:
        return el("p", t("compare.no_repeats"))
    head = [t("axis.token"), t("compare.steps"), *(side.name for side in sides)]
    return table(t("compare.repeats"), head, rows)


VIEW = View("compare", view)
TOKENS_FIRST = View("tokens", from_tokens, part_of="compare")
