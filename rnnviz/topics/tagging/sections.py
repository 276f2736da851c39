"""Tagging's sections: scores against ceilings, curves, and the data."""

import math
from functools import partial

from rnnviz.topics.tagging.inspection import mistakes_card, sentence_card
from rnnviz.topics.tagging.own_data import PREVIEWED, OwnSentences, data_preview
from rnnviz.topics.tagging.task import Tagging, TaggingEvaluation, grammar
from rnnviz.training.listing import TaskListing
from rnnviz.training.sections import Sections
from rnnviz.training.task import FEEDFORWARD, RECURRENT
from rnnviz.ui.charts import curves
from rnnviz.ui.markup import Content, el, percent, say
from rnnviz.ui.parts import chart, grid, point
from rnnviz.words import Words

_NAMED = 4  # ambiguous words in the question
_FEW = 100  # scored tokens, under which a score is mostly luck


class TaggingSections(Sections[Tagging, TaggingEvaluation]):
    def start_label(self) -> str:
        return self.t("train.start")

    def question(self) -> Content:
        t = self.t
        ambiguous = sorted(self.task.corpus.ambiguous)
        if not ambiguous:
            return say(t, "train.no_ambiguity")
        words = t("app.comma").join(ambiguous[:_NAMED])
        if len(ambiguous) > _NAMED:
            words += "…"
        return say(t, "train.question", words=words)

    def picture(self) -> Content:
        t, task, window = self.t, self.task, self.run.recipe.window
        headline = "train.headline" if task.corpus.ambiguous else "train.headline_all"
        scores = self.scoreboard(
            t(headline, count=task.counted_tokens),
            sees=lambda network: t(f"train.sees_{network}", window=window),
        )
        course = self.score_chart(t("train.course"), t("axis.accuracy"))
        return el("div.split", scores, course)

    def result(self) -> Content:
        t, run, task = self.t, self.run, self.task
        scores = {name: percent(last.evaluation.score, 1) for name, last in run.latest().items()}
        rnn_ceiling = task.ceiling(run.specs[RECURRENT.name])
        needs_later_words = task.corpus.ambiguous and rnn_ceiling < 1
        outcome = "result" if needs_later_words else "result_all"
        sentence = say(
            t,
            f"train.{outcome}",
            cell=t(f"cell.{run.recipe.cell}"),
            feedforward_ceiling=percent(task.ceiling(run.specs[FEEDFORWARD.name]), 1),
            rnn_ceiling=percent(rnn_ceiling, 1),
            **scores,
        )
        warning = t("train.few", count=task.counted_tokens) if task.counted_tokens < _FEW else None
        return point(sentence, warning, verdict=outcome)

    def results(self) -> Content:
        t = self.t
        why_ceilings = el("p", say(t, "train.ceiling"))
        why_not_a_window = None if self.run.settings.is_own else el("p", say(t, "train.window"))
        sentence = sentence_card(self) if self.has_ended else None
        return [grid(why_ceilings, why_not_a_window), sentence]

    def details(self) -> Content:
        t = self.t
        return [
            grid(self._accuracy_on_all(), self.loss_chart()),
            self.sizes(),
            mistakes_card(self) if self.has_ended else None,
            None if self.run.settings.is_own else _grammar_preview(t, self.task),
        ]

    def _accuracy_on_all(self) -> Content:
        """Nothing, where the scores are already on all tokens."""
        t, steps = self.t, self.run.recipe.steps
        if not self.task.corpus.ambiguous:
            return None
        accuracies = self.series(lambda checkpoint: checkpoint.evaluation.accuracy)
        figure = curves.learning(
            t, accuracies, self.titles(), steps, t("axis.accuracy"), share=True
        )
        return chart(t, t("train.accuracy_chart"), figure, "accuracy")


def _grammar_preview(t: Words, task: Tagging) -> Content:
    """Closed, with sentences from all over the grammar."""
    sentences = task.corpus.sentences
    sample = sentences[:: math.ceil(len(sentences) / PREVIEWED)]
    about = t("train.grammar", count=len(sample))
    return el("details", data_preview(t, task, sample, about), id="data")


TAGGING_CHINESE = TaskListing(
    Tagging, {"zh": partial(grammar, "zh")}, TaggingSections, group="tagging", shipped="toy-zh"
)
TAGGING_ENGLISH = TaskListing(
    Tagging, {"en": partial(grammar, "en")}, TaggingSections, group="tagging", shipped="toy-en"
)
TAGGING_OWN = TaskListing(Tagging, sections=TaggingSections, own=OwnSentences, group="tagging")
