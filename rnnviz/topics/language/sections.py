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
        if run.has_results:
            cards = [
                self._card(network, run.curve(network)[-1].evaluation.sample, self._links(network))
                for network in run.latest()
            ]
        else:
            noise = note(self.t("train.noise"))
            samples = self.before_training(self._untrained_samples)
            cards = [self._card(network, sample, noise) for network, sample in samples.items()]
        return el("div.grid", cards, id="writers")

    def results(self) -> Content:
        sampled = f"{sum(map(len, self.task.training_sample)):,}"
        how = self.t("next.note", temperature=SAMPLE_TEMPERATURE, sampled=sampled)
        return [el("div.grid", self._loss_charts(), id="losses"), el("p", how)]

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

    def _untrained_samples(self) -> dict[str, str]:
        return {name: self.task.sample(self.untrained(name)) for name in self.run.specs}

    def _loss_charts(self) -> list[Element]:
        """One for each network, all on one scale."""
        t, run = self.t, self.run
        evaluations = [each.evaluation for curve in run.curves.values() for each in curve]
        guessing = math.log(len(self.task.vocabulary))  # the loss of an even guess
        highest = max((max(e.score, e.training_loss) for e in evaluations), default=guessing)
        charts = []
        for network in run.specs:
            curve = run.curve(network)
            points = [(p.step, p.evaluation.training_loss, p.evaluation.score) for p in curve]
            losses = np.array(points).T if points else curves.no_points(3)
            figure = curves.two_losses(t, network, losses, run.recipe.steps, highest)
            title = t("next.loss_chart", network=self.titles()[network])
            charts.append(chart(t, title, figure, f"loss-{network}"))
        return charts

    def _card(self, network: str, sample: str, below: Content) -> Element:
        size = self.t("train.parameters", count=f"{self.run.specs[network].parameters:,}")
        return el(
            "section.card.writer",
            el("h2", self.coloured(network), el("span.note", size)),
            el("p.sample.latest", written(sample)),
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
