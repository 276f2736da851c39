"""Next token's sections: what each network writes as it learns, beside its two losses."""

import math
from functools import partial

import numpy as np

from rnnviz.scene.settings import Settings
from rnnviz.topics.language.own_data import OwnText, text_counts, text_preview, written
from rnnviz.topics.language.task import SAMPLE_TEMPERATURE, Language, LanguageEvaluation, fables
from rnnviz.training.listing import TaskListing
from rnnviz.training.sections import Sections
from rnnviz.training.task import LSTM
from rnnviz.training.trials import Checkpoint, Curve
from rnnviz.ui.board import Figure
from rnnviz.ui.charts import curves
from rnnviz.ui.markup import Content, Element, el, number, say
from rnnviz.ui.parts import chart, link, note, point, row

_DECIMALS = 2  # of a loss
_CLEAR_RISE = 0.05  # nats. A smaller one may be the jitter of training.


class NextTokenSections(Sections[Language, LanguageEvaluation]):
    def result(self) -> Content:
        t, run = self.t, self.run
        latest = run.latest()
        if run.recipe.steps == 0:
            return point(t("next.untrained"), verdict="untrained")
        best = {network: _loss(lowest(run.curve(network)).evaluation.score) for network in latest}
        curve = run.curve(LSTM.name)
        return point(say(t, "next.result", **best), self._course(curve), verdict=course(curve))

    def picture(self) -> Content:
        run = self.run
        if not run.has_results:
            return el("div.grid", self._untrained_columns(), id="writers")
        evaluations = [each.evaluation for curve in run.curves.values() for each in curve]
        highest = max(max(each.score, each.training_loss) for each in evaluations)
        columns = [self._column(network, highest) for network in run.latest()]
        return el("div.grid", columns, id="writers")

    def results(self) -> Content:
        sampled = f"{sum(map(len, self.task.training_sample)):,}"
        return el("p", self.t("next.note", temperature=SAMPLE_TEMPERATURE, sampled=sampled))

    def details(self) -> Content:
        samples = [
            el("div.stack", el("h3", self.coloured(network)), self._samples(network))
            for network in self.run.latest()
        ]
        return [el("div.grid", samples, id="samples"), self._grammar_preview()]

    def _grammar_preview(self) -> Content:
        if self.run.settings.is_own:
            return None
        t = self.t
        summary = el("summary", text_counts(t, self.task))
        preview = text_preview(t, self.task)
        return el("details", summary, note(t("next.grammar")), preview, id="data")

    def _course(self, curve: Curve[LanguageEvaluation]) -> Content:
        """What became of the held-out loss after its lowest point."""
        best, last = lowest(curve), curve[-1]
        return say(
            self.t,
            f"next.{course(curve)}",
            step=best.step,
            held_out=_loss(last.evaluation.score),
            training_before=_loss(best.evaluation.training_loss),
            training=_loss(last.evaluation.training_loss),
        )

    def _untrained_columns(self) -> Content:
        def write() -> dict[str, str]:
            return {name: self.task.sample(self.untrained(name)) for name in self.run.specs}

        guessing = math.log(len(self.task.vocabulary))  # the loss of an even guess
        columns = []
        for network, sample in self.before_training(write).items():
            figure = curves.two_losses(
                self.t, network, curves.no_points(3), self.run.recipe.steps, guessing
            )
            columns.append(self._card(network, sample, figure, note(self.t("train.noise"))))
        return columns

    def _column(self, network: str, highest: float) -> Element:
        t, run = self.t, self.run
        curve = run.curve(network)
        points = [(p.step, p.evaluation.training_loss, p.evaluation.score) for p in curve]
        figure = curves.two_losses(t, network, np.array(points).T, run.recipe.steps, highest)
        return self._card(network, curve[-1].evaluation.sample, figure, self._links(network))

    def _card(self, network: str, sample: str, figure: Figure, below: Content) -> Element:
        t, title = self.t, self.titles()[network]
        size = t("train.parameters", count=f"{self.run.specs[network].parameters:,}")
        return el(
            "section.card.writer",
            el("h2", self.coloured(network), el("span.note", size)),
            el("p.sample.latest", written(sample)),
            chart(t, t("next.loss_chart", network=title), figure, f"loss-{network}"),
            below,
            data_network=network,
        )

    def _links(self, network: str) -> Content:
        explore = self.latest_link(network, self.task.example(self.run.recipe))
        if explore is None:
            return None
        name = self.run.model_name(network, self.run.curve(network)[-1].step)
        query = Settings(model=name).query()  # Write has this key of Explore's too
        return row(link(self.t("next.write"), "write", query), explore)

    def _samples(self, network: str) -> Element:
        t, curve = self.t, self.run.curve(network)
        best = lowest(curve)
        head = [el("th", t(f"next.{key}"), scope="col") for key in ("steps", "wrote", "held_out")]
        rows = []
        for each in curve:
            loss: Content = _loss(each.evaluation.score)
            if each is best:
                loss = el("strong", loss, el("small", t("next.lowest")))
            sample = el("td.sample", written(each.evaluation.sample))
            rows.append(el("tr", el("td", str(each.step)), sample, el("td", loss)))
        label = t("next.samples", network=self.titles()[network])
        return el(
            "table.data.samples", el("thead", el("tr", head)), el("tbody", rows), aria_label=label
        )


def lowest(curve: Curve[LanguageEvaluation]) -> Checkpoint[LanguageEvaluation]:
    """The first checkpoint with the least held-out loss."""
    return min(curve, key=lambda checkpoint: checkpoint.evaluation.score)


def course(curve: Curve[LanguageEvaluation]) -> str:
    best, last = lowest(curve).evaluation, curve[-1].evaluation
    if best is last:
        return "falling"
    if last.score - best.score < _CLEAR_RISE:
        return "level"
    has_learned_more = round(last.training_loss, _DECIMALS) < round(best.training_loss, _DECIMALS)
    return "overfitted" if has_learned_more else "worse"


def _loss(value: float) -> str:
    return number(value, _DECIMALS)


NEXT_TOKEN = TaskListing(
    Language,
    {"zh": partial(fables, "zh"), "en": partial(fables, "en")},
    NextTokenSections,
    own=OwnText,
    defaults={"hidden": 64, "steps": 200},
    group="predicting",
)
