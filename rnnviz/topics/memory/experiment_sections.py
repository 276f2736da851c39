"""An experiment's sections: its two networks side by side, from every seed."""

from abc import ABC, abstractmethod
from collections import Counter

import numpy as np

from rnnviz.topics.memory.experiments import ORTHOGONAL_GAIN, Clipping, Experiment, Truncation
from rnnviz.topics.memory.recall import SOLVED, SYMBOLS
from rnnviz.topics.memory.recall_sections import untrained_gradients
from rnnviz.training.fit import DIVERGED_RATIO
from rnnviz.training.listing import TaskListing
from rnnviz.training.norms import by_seed, norm_chart
from rnnviz.training.sections import Sections
from rnnviz.training.task import EXPERIMENT_SEEDS, Evaluation
from rnnviz.training.trials import Checkpoint, Curve
from rnnviz.ui.markup import Content, el, percent, say
from rnnviz.ui.parts import chart, grid, labelled, point, table


class ExperimentSections(Sections[Experiment, Evaluation], ABC):
    def question(self) -> Content:
        t, run = self.t, self.run
        recipe, name = run.recipe, run.settings.task
        return say(
            t,
            f"{name}.question" if self.differs() else f"{name}.no_difference",
            delay=recipe.delay,
            example=run.task.example(recipe),
            clip=f"{recipe.clip:g}",
            truncate=recipe.truncate,
        )

    def verdict(self) -> Content:
        t, run = self.t, self.run
        recipe, name = run.recipe, run.settings.task
        if run.active or not all(run.curves.values()):
            return None
        outcomes = [self._outcomes(network, title) for network, title in self.titles().items()]
        conclusion = self._conclusion()
        section = name if conclusion in ("holds", "reversed") else "experiment"
        steadier = min(run.specs, key=lambda network: self._counts(network)["blew_up"])
        said = t(f"{section}.{conclusion}", steps=recipe.steps, network=self.titles()[steadier])
        return point(outcomes, said, verdict=conclusion)

    def start_label(self) -> str:
        return self.t("train.start_all")  # each network, from every seed

    def picture(self) -> Content:
        titles = self.titles()
        return grid(self._accuracy_chart(network, title) for network, title in titles.items())

    def results(self) -> Content:
        fixed = say(self.t, f"{self.run.settings.task}.fixed", gain=ORTHOGONAL_GAIN)
        return [self.cause(), el("p", fixed), self._table()]

    def details(self) -> Content:
        return el("p", self.t("experiment.rules", solved=percent(SOLVED), ratio=DIVERGED_RATIO))

    @abstractmethod
    def differs(self) -> bool:
        """Whether the settings leave any difference between the two networks."""

    @abstractmethod
    def cause(self) -> Content:
        """The picture that explains the result."""

    def by_seed(self, network: str) -> dict[int, Curve[Evaluation]]:
        """The network's trials so far, by seed."""
        return {curve[0].trial.recipe.seed: curve for curve in self.run.begun(network)}

    def _counts(self, network: str) -> Counter[str]:
        return Counter(_outcome(curve[-1]) for curve in self.by_seed(network).values())

    def _outcomes(self, network: str, title: str) -> Content:
        t, counts = self.t, self._counts(network)
        parts = [t("experiment.learned", count=counts["learned"], total=EXPERIMENT_SEEDS)]
        if counts["blew_up"]:
            parts.append(t("experiment.blew_up_count", count=counts["blew_up"]))
        if counts["failed"]:
            parts.append(t("experiment.failed_count", count=counts["failed"]))
        outcomes = t("experiment.and").join(parts)
        return say(t, "experiment.outcomes", network=title, outcomes=outcomes)

    def _conclusion(self) -> str:
        first, second = [self._counts(network) for network in self.run.specs]
        if first["learned"] != second["learned"]:
            return "holds" if first["learned"] < second["learned"] else "reversed"
        if first["blew_up"] != second["blew_up"]:
            return "steadier" if first["learned"] else "steadier_only"
        return "level" if first["learned"] else "neither"

    def _accuracy_chart(self, network: str, title: str) -> Content:
        t, begun = self.t, self.by_seed(network)
        series = {}
        for seed, curve in begun.items():
            series[seed] = np.array([(each.step, each.evaluation.score) for each in curve]).T
        diverged = [seed for seed, curve in begun.items() if curve[-1].diverged]
        figure = by_seed(t, network, series, diverged, self.run.recipe.steps, 1 / len(SYMBOLS))
        return chart(t, t("experiment.chart", network=title), figure, f"accuracy-{network}")

    def _table(self) -> Content:
        t, run = self.t, self.run
        if not run.has_results:
            return None
        seeds = run.recipe.seeds(EXPERIMENT_SEEDS)
        names = [t("experiment.seed", seed=seed) for seed in seeds]
        rows = []
        for network in run.specs:
            begun = self.by_seed(network)
            ends = [self._end(begun[seed][-1]) if seed in begun else "–" for seed in seeds]
            link = self.latest_link(network, run.task.example(run.recipe))
            rows.append([self.coloured(network), *ends, link])
        head = [t("experiment.table"), *names, t("recall.first_seed")]
        return table(t("experiment.table"), head, rows, "data.prose")

    def _end(self, last: Checkpoint[Evaluation]) -> str:
        if last.diverged:
            return self.t("experiment.blew_up_at", step=last.step + 1)
        return percent(last.evaluation.score, 1)


class ClippingSections(ExperimentSections):
    def differs(self) -> bool:
        return self.run.recipe.clip > 0

    def cause(self) -> Content:
        """One seed's norms in both networks, on the same axis."""
        t, run = self.t, self.run
        if not run.has_results:
            return None
        seeds = run.recipe.seeds(EXPERIMENT_SEEDS)
        seed = seeds[self.settings.trial - 1]
        trials = {network: self.by_seed(network) for network in run.specs}
        ends = {network: found[seed][-1] for network, found in trials.items() if seed in found}
        sizes = [norm for last in ends.values() for norm in last.norms]
        sizes += [last.blow_up.norm for last in ends.values() if last.blow_up]
        charts = [
            norm_chart(t, run.task, last, self.titles()[network], f"norms-{network}", sizes)
            for network, last in ends.items()
        ]
        options = {trial: str(seed) for trial, seed in enumerate(seeds, 1)}
        return [labelled(t("control.seed"), "trial", options), grid(charts)]

    def norms(self) -> Content:
        return None  # `cause` shows them


class TruncationSections(ExperimentSections):
    def differs(self) -> bool:
        return 0 < self.run.recipe.truncate <= self.run.recipe.delay

    def cause(self) -> Content:
        return untrained_gradients(self)


def _outcome(last: Checkpoint[Evaluation]) -> str:
    if last.diverged:
        return "blew_up"
    return "learned" if last.evaluation.score >= SOLVED else "failed"


CLIPPING = TaskListing(
    Clipping,
    {"symbols": Clipping},
    ClippingSections,
    defaults={"hidden": 24, "delay": 15, "rate": 0.3, "steps": 300, "clip": 0.1},
    compares="clip",
)
TRUNCATION = TaskListing(
    Truncation,
    {"symbols": Truncation},
    TruncationSections,
    defaults={"hidden": 24, "delay": 12, "rate": 0.005, "truncate": 3},
    compares="truncate",
)
