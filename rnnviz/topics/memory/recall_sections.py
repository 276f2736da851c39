"""Remembering's sections: accuracy against delay, and the gradient that reaches each step."""

import math
from collections import defaultdict

import numpy as np

from rnnviz.arrays import Array
from rnnviz.topics.memory.recall import (
    KEEP_BIAS,
    RECALL_FAMILY,
    SEEDS,
    SOLVED,
    SYMBOLS,
    Recall,
    RecallEvaluation,
    Remembering,
)
from rnnviz.training.listing import TaskListing
from rnnviz.training.sections import Sections
from rnnviz.training.task import Evaluation
from rnnviz.training.trials import Curve
from rnnviz.ui.charts import curves
from rnnviz.ui.markup import Content, el, percent, say
from rnnviz.ui.parts import chart, grid, labelled, note, notice, point


class RecallSections(Sections[Recall, RecallEvaluation]):
    def question(self) -> Content:
        recipe = self.run.recipe
        return say(self.t, "recall.question", delay=recipe.delay, example=self.task.example(recipe))

    def picture(self) -> Content:
        return grid(self._accuracy_chart(), self._gradient_chart())

    def verdict(self) -> Content:
        t, run = self.t, self.run
        delay = run.recipe.delay
        accuracies = {network: self._accuracies(network) for network in run.specs}
        if run.active or any(len(found) < SEEDS for found in accuracies.values()):
            return None

        networks = defaultdict(list)  # by their outcome
        for network, title in self.titles().items():
            networks[_outcome(accuracies[network])].append(title)
        found = [outcome for outcome in ("always", "sometimes", "never") if outcome in networks]
        outcomes = [
            say(t, f"recall.{outcome}", networks=t("app.comma").join(networks[outcome]))
            for outcome in found
        ]
        result = t("recall.result", solved=percent(SOLVED), delay=delay)
        return point(result, outcomes, verdict=" ".join(found))

    def results(self) -> Content:
        t, run = self.t, self.run
        diverged = [curve for curve in run.curves.values() if curve and curve[-1].diverged]
        kept = 1 / (1 + math.exp(-KEEP_BIAS))  # σ(bias)
        return [
            notice(t("recall.diverged", count=len(diverged))) if diverged else None,
            grid(
                el("p", say(t, "recall.note", seeds=SEEDS, window=run.recipe.window)),
                el("p", say(t, "recall.start", bias=f"{KEEP_BIAS:g}", kept=percent(kept))),
            ),
            self._table(),
        ]

    def details(self) -> Content:
        return None

    def _at_full_delay(self, network: str) -> list[Curve[RecallEvaluation]]:
        delay = self.run.recipe.delay
        return [curve for curve in self.run.begun(network) if curve[0].trial.recipe.delay == delay]

    def _accuracies(self, network: str) -> list[float]:
        """At the full delay, by seed."""
        return [curve[-1].evaluation.score for curve in self._at_full_delay(network)]

    def _accuracy_chart(self) -> Content:
        t = self.t
        points = {}  # for each network, [trials, (delay, accuracy)]
        for network in self.run.specs:
            ends = [curve[-1] for curve in self.run.begun(network)]
            if ends:
                pairs = [(end.trial.recipe.delay, end.evaluation.score) for end in ends]
                points[network] = np.array(pairs)
        figure = curves.recalled(t, points, self.run.recipe.delay, 1 / len(SYMBOLS))
        return chart(t, t("recall.accuracy_chart"), figure, "recall")

    def _gradient_chart(self) -> Content:
        t = self.t
        shown = -1 if self.settings.when == "after" else 0
        medians = {}
        for network in self.run.specs:
            gradients = [curve[shown].evaluation.gradient for curve in self._at_full_delay(network)]
            if gradients:
                medians[network] = np.median(gradients, axis=0)
        if not medians:
            return untrained_gradients(self)
        figure = curves.fading(t, medians, t("axis.gradient"))
        title = t("recall.gradient_chart", delay=self.run.recipe.delay)
        moments = {when: t(f"recall.{when}") for when in ("before", "after")}
        return el(
            "div.stack",
            chart(t, title, figure, "gradient"),
            labelled(t("recall.when"), "when", moments),
        )

    def _table(self) -> Content:
        t = self.t

        def by_seed(network: str) -> str:
            # Without the decimal, 94.9% would read as the 95% that it falls short of.
            shares = [percent(accuracy, 1) for accuracy in self._accuracies(network)]
            return t("app.comma").join(shares) or "–"

        columns = {t("recall.by_seed", delay=self.run.recipe.delay): by_seed}
        return self.network_table(t("recall.accuracy_chart"), columns, t("recall.first_seed"))


def untrained_gradients(sections: Sections[Remembering[Evaluation], Evaluation]) -> Content:
    """How far back the error gets at first, on one sequence for each symbol."""
    t, task, recipe = sections.t, sections.task, sections.run.recipe

    def measure() -> dict[str, Array]:
        batch = task.held_out(recipe, len(SYMBOLS))
        gradients = {}
        for network in task.networks:
            truncate = task.recipe_for(network, recipe).truncate
            model = sections.untrained(network.name)
            gradients[network.name] = task.input_gradient_norms(model, batch, truncate)
        return gradients

    figure = curves.fading(t, sections.before_training(measure), t("axis.gradient"))
    title = t("recall.untrained_chart", delay=recipe.delay)
    return el("div.stack", chart(t, title, figure, "gradient"), note(t("recall.line_ends")))


def _outcome(accuracies: list[float]) -> str:
    solved = [accuracy >= SOLVED for accuracy in accuracies]
    if all(solved):
        return "always"
    return "sometimes" if any(solved) else "never"


RECALL = TaskListing(Recall, {"symbols": Recall}, RecallSections, shipped=RECALL_FAMILY)
