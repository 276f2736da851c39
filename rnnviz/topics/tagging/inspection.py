"""After training: any sentence through the four taggers, at any point of their training."""

import numpy as np

from rnnviz.arrays import Array
from rnnviz.core.model import Model, trace_tokens
from rnnviz.core.trace import Trace, array
from rnnviz.palette import Scale
from rnnviz.scene.settings import read
from rnnviz.text.sentence import Sentence
from rnnviz.topics.states.geometry import distance, repeats
from rnnviz.topics.tagging.predict import choose
from rnnviz.topics.tagging.tag_table import tag_table, tagged
from rnnviz.topics.tagging.task import Tagging, TaggingEvaluation
from rnnviz.training.sections import Sections
from rnnviz.training.task import FEEDFORWARD, RECURRENT
from rnnviz.ui.cache import remember
from rnnviz.ui.charts import curves, heatmaps
from rnnviz.ui.markup import Content, el, number, say
from rnnviz.ui.parts import (
    card,
    chart,
    grid,
    labelled,
    note,
)
from rnnviz.ui.turns import let_others_in

_EXAMPLES = {
    "zh": ("我在画画", "我在看画", "画很美", "画一只猫"),
    "en": ("we book a room", "we read a book", "water is cheap", "water the plants"),
}
_CHECKED = 250  # held-out sentences that are searched for mistakes
_LISTED = 12  # mistakes that are shown at first


class Inspection:
    def __init__(self, sections: Sections[Tagging, TaggingEvaluation]) -> None:
        self.sections = sections
        self.task = sections.task
        self.t = sections.t
        self.run = sections.run
        self.titles = sections.titles()
        self.step = self.run.stops[sections.position]

    def _kept_step(self, network: str) -> int:
        return self.run.kept_step(network, self.sections.position)

    def _model(self, network: str) -> Model:
        return self.run.model(network, self._kept_step(network))

    def sentence_card(self) -> Content:
        t, examples = self.t, _EXAMPLES.get(self.run.settings.task, ())
        return self.sections.input_card(t("train.try"), t("control.text"), examples, self._sentence)

    def _sentence(self, text: str) -> Content:
        tokens, recurrent = read(text, "auto", self.task.input.vocabulary), RECURRENT.name
        traces = {network: trace_tokens(self._model(network), tokens) for network in self.titles}
        titled = {(network, self.titles[network]): trace for network, trace in traces.items()}
        unknown = [not self.task.input.vocabulary.knows(token) for token in tokens]
        link = self.sections.explore_link(recurrent, self._kept_step(recurrent), text)
        tags = [tag_table(self.t, titled, unknown), el("p", self.titles[recurrent], " · ", link)]
        pairs = repeats(tokens)
        if not pairs:
            return [tags, note(self.t("train.no_repeat"))]
        return [tags, self._repeated_token(tokens, traces, pairs[0])]

    def _repeated_token(
        self, tokens: list[str], traces: dict[str, Trace], pair: tuple[int, int]
    ) -> Content:
        """How training moves apart the states at the two places of one token."""
        t, run, step = self.t, self.run, self.step
        token, cell = tokens[pair[0]], self.titles[RECURRENT.name]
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
            lambda: {network: self._distances(network, tokens, pair) for network in self.titles},
        )
        apart = curves.learning(
            t, distances, self.titles, run.recipe.steps, t("axis.apart"), now=step
        )
        output = array(traces[RECURRENT.name].output)  # [steps, hidden]
        states = heatmaps.states(t, tokens, output, Scale.of(output))
        states["layout"].pop("meta")  # this page has no selected step
        return [
            el("p", sentence),
            grid(
                chart(t, t("train.apart_chart", token=token), apart, "apart"),
                chart(t, t("train.states_chart", cell=cell, step=step), states, "states"),
            ),
        ]

    def _distances(self, network: str, tokens: list[str], pair: tuple[int, int]) -> Array:
        """[2, checkpoints]: each step of training, and the pair's distance after it."""
        model = self.run.model(network, 0)
        points = []
        for step in self.run.kept(network):
            let_others_in()
            model.load_state_dict(self.run.weights(network, step), assign=True)
            points.append((step, _distance(trace_tokens(model, tokens), pair)))
        return np.array(points).T

    def mistakes_card(self) -> Content:
        let_others_in()
        t, step, network = self.t, self.step, self.sections.settings.network
        held_out = self.task.corpus.held_out
        checked = held_out[:_CHECKED]

        def find() -> list[tuple[Sentence, tuple[str, ...]]]:
            chosen = choose(self._model(network), [sentence.tokens for sentence in checked])
            pairs = zip(checked, chosen, strict=True)
            return [(sentence, guesses) for sentence, guesses in pairs if guesses != sentence.tags]

        mistakes = remember((self.run.identity, "mistakes", network, step), find)
        listed = [tagged(t, sentence, guesses=guesses) for sentence, guesses in mistakes]
        key = "train.wrong" if len(checked) == len(held_out) else "train.wrong_first"
        summary = t(key, count=len(mistakes), total=len(checked), step=step)
        rest = None
        if len(listed) > _LISTED:
            rest = el(
                "details",
                el("summary", t("train.more", count=len(listed) - _LISTED)),
                el("div.beside.sentences", listed[_LISTED:]),
            )
        return card(
            t("train.mistakes"),
            labelled(t("train.whose"), "network", self.titles),
            el("p", summary, t("train.struck") if mistakes else None),
            el("div.beside.sentences", listed[:_LISTED]),
            rest,
        )


def _distance(trace: Trace, pair: tuple[int, int]) -> float:
    first, second = pair
    output = array(trace.output)
    return distance(output[first], output[second])
