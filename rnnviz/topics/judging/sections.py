"""Judging's sections: scores against ceilings, a verdict token by token, and confusion matrices."""

import math
from functools import partial

from rnnviz.core.model import Model, trace_tokens
from rnnviz.scene.settings import read
from rnnviz.text.labels import shortened
from rnnviz.topics.judging import verdicts
from rnnviz.topics.judging.own_data import OwnJudged, counts
from rnnviz.topics.judging.task import BAG, Judging, JudgingEvaluation, reviews
from rnnviz.topics.judging.verdicts import RunningVerdict
from rnnviz.training.listing import TaskListing
from rnnviz.training.sections import Sections
from rnnviz.training.task import RECURRENT
from rnnviz.ui.markup import Content, el, percent, say
from rnnviz.ui.parts import card, chart, grid, note, point

_PREVIEWED = 12  # sentences
_FEW = 100  # held-out sentences, under which a score is mostly luck
_LONGEST_TITLE = 60  # characters


class JudgingSections(Sections[Judging, JudgingEvaluation]):
    def question(self) -> Content:
        examples, cell = self.task.examples, self.titles()[RECURRENT.name]
        if not examples:
            return say(self.t, "judge.own_question", cell=cell)
        return say(self.t, "judge.question", one=examples[0], other=examples[1], cell=cell)

    def picture(self) -> Content:
        return el("div.split", self._scoreboard(), self._one_bag())

    def result(self) -> Content:
        t, task, cell = self.t, self.task, self.titles()[RECURRENT.name]
        scores = {name: last.evaluation.score for name, last in self.run.latest().items()}
        ceiling = task.ceiling(self.run.specs[BAG.name])
        label, guessing = task.commonest
        if scores[RECURRENT.name] > ceiling:
            outcome = "needs_order"
        elif max(scores.values()) <= guessing:
            outcome = "no_better"
        else:
            outcome = "bag_suffices" if scores[RECURRENT.name] <= scores[BAG.name] else "ahead"
        shown = {name: percent(score, 1) for name, score in scores.items()}
        held = len(task.held_out)
        return point(
            say(t, "judge.result", cell=cell, **shown),
            say(t, f"judge.{outcome}", cell=cell, ceiling=percent(ceiling, 1), label=label),
            t("judge.few", count=held) if held < _FEW else None,
            verdict=outcome,
        )

    def results(self) -> Content:
        t = self.t
        why = grid(el("p", say(t, "judge.bag")), el("p", say(t, "judge.ceiling")))
        if not self.has_ended:
            return why
        examples = self.task.examples
        return [why, self.input_card(t("control.text"), examples, self._two_orders, t("judge.try"))]

    def details(self) -> Content:
        t = self.t
        course = self.score_chart(t("judge.score"), t("axis.accuracy"))
        confusion = self._confusion_card() if self.has_ended else None
        return [confusion, grid(course, self.loss_chart()), self.sizes(), self._grammar_preview()]

    def _grammar_preview(self) -> Content:
        t, sentences = self.t, self.task.sentences
        if self.run.settings.is_own:
            return None
        sample = sentences[:: math.ceil(len(sentences) / _PREVIEWED)]
        listed = [
            el("div.sentence", self.task.text(tokens), el("strong", label))
            for tokens, label in sample
        ]
        return el(
            "details",
            el("summary", counts(t, self.task)),
            note(t("judge.grammar", count=len(sample))),
            el("div.beside.sentences", listed),
            id="data",
        )

    def _one_bag(self) -> Content:
        """Why a bag of words has a ceiling."""
        t, task = self.t, self.task
        if not task.examples:
            return None
        tokens = task.input.vocabulary.tokens(task.examples[0])
        return card(t("judge.one_bag"), verdicts.one_bag(t, task.of_the_same_tokens(tokens)[:2]))

    def _scoreboard(self) -> Content:
        t, task = self.t, self.task
        headline = t("judge.headline", count=f"{len(task.held_out):,}")
        label, guessing = task.commonest
        return el(
            "div.stack",
            self.scoreboard(headline, sees=lambda network: t(f"judge.sees_{network}")),
            el("p", t("judge.guessing", label=label, share=percent(guessing, 1))),
        )

    def _two_orders(self, text: str) -> Content:
        """The sentence, beside the same tokens in another order."""
        t, task = self.t, self.task
        tokens = read(text, "auto", task.input.vocabulary)
        models = {network: self.shown_model(network) for network in self.run.specs}
        running = _running(models, tokens)
        # Of two labels, always the same one is followed, so that up always means the same.
        label = task.classes[0] if len(task.classes) == 2 else running[RECURRENT.name].label
        sides = [self._side(tokens, running, label, "verdict")]
        other = task.reordered(tokens)
        if other != [token.lower() for token in tokens]:
            sides.append(self._side(other, _running(models, other), label, "reordered-verdict"))
        has_unknown = bool(task.input.vocabulary.unknown_among(tokens))
        reordered = el("p", t("judge.reordered")) if len(sides) > 1 else None
        legend = note(
            t("judge.moves", label=label),
            t("tags.unknown") if has_unknown else None,
        )
        return [reordered, grid(sides), legend]

    def _side(
        self, tokens: list[str], running: dict[str, RunningVerdict], label: str, name: str
    ) -> Content:
        t, titles = self.t, self.titles()
        title = shortened(self.task.text(tokens), _LONGEST_TITLE)
        unknown = [not self.task.input.vocabulary.knows(token) for token in tokens]
        return el(
            "div.stack",
            chart(t, title, verdicts.running(t, tokens, running, titles, label), name),
            verdicts.contributions(t, tokens, running, titles, label, unknown),
        )

    def _confusion_card(self) -> Content:
        t, run = self.t, self.run
        matrices = []
        for network in run.specs:
            confusion = run.evaluation(network, self.shown_step(network)).confusion
            title = self.coloured(network)
            matrices.append(verdicts.confusion_matrix(t, title, self.task.classes, confusion))
        legend = note(t("judge.confusion_note", step=run.stops[self.position]))
        return card(t("judge.confusion"), grid(matrices, wide=len(self.task.classes) > 5), legend)


def _running(models: dict[str, Model], tokens: list[str]) -> dict[str, RunningVerdict]:
    return {name: RunningVerdict.of(trace_tokens(model, tokens)) for name, model in models.items()}


JUDGING = TaskListing(
    Judging,
    {"zh": partial(reviews, "zh"), "en": partial(reviews, "en")},
    JudgingSections,
    own=OwnJudged,
    defaults={"cell": "lstm"},
    group="answering",
)
