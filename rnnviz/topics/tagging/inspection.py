"""After training: any sentence through the four taggers, at any point of their training."""

from functools import partial

import numpy as np

from rnnviz.arrays import Array
from rnnviz.core.model import trace_tokens
from rnnviz.core.trace import Trace, array
from rnnviz.palette import Scale
from rnnviz.scene.settings import read
from rnnviz.text.sentence import Sentence
from rnnviz.topics.states.geometry import distance, repeats
from rnnviz.topics.tagging.predict import choose
from rnnviz.topics.tagging.tag_table import tag_table, tagged
from rnnviz.topics.tagging.task import Tagging, TaggingEvaluation
from rnnviz.training.run import Run
from rnnviz.training.sections import Sections
from rnnviz.training.task import FEEDFORWARD, RECURRENT
from rnnviz.ui.cache import remember
from rnnviz.ui.charts import curves, heatmaps
from rnnviz.ui.markup import Content, el, number, say
from rnnviz.ui.parts import card, chart, grid, labelled, note
from rnnviz.ui.turns import let_others_in

_EXAMPLES = {
    "zh": ("我在画画", "我在看画", "画很美", "画一只猫"),
    "en": ("we book a room", "we read a book", "water is cheap", "water the plants"),
}
_CHECKED = 250  # held-out sentences that are searched for mistakes
_LISTED = 12  # mistakes that are shown at first

_TaggerSections = Sections[Tagging, TaggingEvaluation]


def sentence_card(sections: _TaggerSections) -> Content:
    t, examples = sections.t, _EXAMPLES.get(sections.settings.task, ())
    show = partial(_sentence, sections)
    return sections.input_card(t("control.text"), examples, show, t("train.try"))


def _sentence(sections: _TaggerSections, text: str) -> Content:
    t, titles, vocabulary = sections.t, sections.titles(), sections.task.input.vocabulary
    tokens = read(text, "auto", vocabulary)
    traces = {network: trace_tokens(sections.shown_model(network), tokens) for network in titles}
    titled = {(network, titles[network]): trace for network, trace in traces.items()}
    unknown = [not vocabulary.knows(token) for token in tokens]
    link = sections.explore_link(RECURRENT.name, sections.shown_step(RECURRENT.name), text)
    tags = [tag_table(t, titled, unknown), el("p", titles[RECURRENT.name], " · ", link)]
    pairs = repeats(tokens)
    if not pairs:
        return [tags, note(t("train.no_repeat"))]
    return [tags, _repeated_token(sections, tokens, traces, pairs[0])]


def _repeated_token(
    sections: _TaggerSections, tokens: list[str], traces: dict[str, Trace], pair: tuple[int, int]
) -> Content:
    """How training moves apart the states at the two places of one token."""
    t, run, titles = sections.t, sections.run, sections.titles()
    token, cell, step = tokens[pair[0]], titles[RECURRENT.name], run.stops[sections.position]
    sentence = say(
        t,
        "train.apart",
        token=token,
        step=step,
        cell=cell,
        feedforward=number(_distance(traces[FEEDFORWARD.name], pair), 2),
        rnn=number(_distance(traces[RECURRENT.name], pair), 2),
    )
    distances = remember(
        (run.identity, "apart", tuple(tokens)),
        lambda: {network: _distances(run, network, tokens, pair) for network in titles},
    )
    apart = curves.learning(t, distances, titles, run.recipe.steps, t("axis.apart"), now=step)
    output = array(traces[RECURRENT.name].output)  # [steps, hidden]
    states = heatmaps.without_selection(heatmaps.states(t, tokens, output, Scale.of(output)))
    return [
        el("p", sentence),
        grid(
            chart(t, t("train.apart_chart", token=token), apart, "apart"),
            chart(t, t("train.states_chart", cell=cell, step=step), states, "states"),
        ),
    ]


def _distances(
    run: Run[TaggingEvaluation], network: str, tokens: list[str], pair: tuple[int, int]
) -> Array:
    """[2, checkpoints]: each step of training, and the pair's distance after it."""
    model = run.model(network, 0)
    points = []
    for step in run.kept(network):
        let_others_in()
        model.load_state_dict(run.weights(network, step), assign=True)
        points.append((step, _distance(trace_tokens(model, tokens), pair)))
    return np.array(points).T


def _distance(trace: Trace, pair: tuple[int, int]) -> float:
    first, second = pair
    output = array(trace.output)
    return distance(output[first], output[second])


def mistakes_card(sections: _TaggerSections) -> Content:
    let_others_in()
    t, run, network = sections.t, sections.run, sections.settings.network
    step = run.stops[sections.position]
    held_out = sections.task.corpus.held_out
    checked = held_out[:_CHECKED]

    def find() -> list[tuple[Sentence, tuple[str, ...]]]:
        chosen = choose(sections.shown_model(network), [sentence.tokens for sentence in checked])
        pairs = zip(checked, chosen, strict=True)
        return [(sentence, guesses) for sentence, guesses in pairs if guesses != sentence.tags]

    mistakes = remember((run.identity, "mistakes", network, step), find)
    listed = [tagged(t, sentence, guesses=guesses) for sentence, guesses in mistakes]
    key = "train.wrong" if len(checked) == len(held_out) else "train.wrong_first"
    summary = t(key, count=len(mistakes), total=len(checked), step=step)
    rest = None
    if len(listed) > _LISTED:
        more = el("summary", t("train.more", count=len(listed) - _LISTED))
        rest = el("details", more, el("div.beside.sentences", listed[_LISTED:]))
    return card(
        t("train.mistakes"),
        labelled(t("train.whose"), "network", sections.titles()),
        el("p", summary, t("train.struck") if mistakes else None),
        el("div.beside.sentences", listed[:_LISTED]),
        rest,
    )
