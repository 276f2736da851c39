"""The parts of the page that show a task's run. They serve any task, which may refine them."""

import unicodedata
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar, Generic, TypeVar, cast

import numpy as np

from rnnviz.arrays import Array
from rnnviz.core.model import Model
from rnnviz.errors import RnnvizError
from rnnviz.scene.settings import Settings
from rnnviz.training.norms import norm_chart
from rnnviz.training.run import Run
from rnnviz.training.settings import RunSettings
from rnnviz.training.task import E_co, Evaluation, Task
from rnnviz.training.trials import Checkpoint
from rnnviz.ui.board import Figure
from rnnviz.ui.cache import remember
from rnnviz.ui.charts import curves
from rnnviz.ui.markup import Content, Element, el, number, percent, say
from rnnviz.ui.parts import (
    button,
    card,
    chart,
    labelled,
    link,
    point,
    refusal,
    row,
    shortened,
    slider,
    table,
    text_box,
)
from rnnviz.ui.tags import Score, scoreboard
from rnnviz.words import Words

T = TypeVar("T")
Task_co = TypeVar("Task_co", bound=Task[Evaluation], covariant=True)

_LONGEST_BUTTON = 32  # characters


@dataclass
class Sections(Generic[Task_co, E_co]):
    """From the top of the page down.

    They need two strings, `question` and `score`, in the words' section named after the task.
    """

    reads_symbols: ClassVar[bool] = False  # whether a typed full-width digit is a digit too

    t: Words
    run: Run[E_co]
    settings: RunSettings  # as they are now, which may no longer be the run's
    position: int = 0  # the checkpoint on show, counted along `run.stops`

    @property
    def task(self) -> Task_co:
        return cast(Task_co, self.run.task)

    def new_data(self) -> Content:
        """A look at this run's data, to go above an earlier run's results for other data."""
        return None

    def question(self) -> Content:
        """What the networks are asked to do, as a few sentences."""
        return say(self.t, f"{self.settings.task}.question")

    def start_label(self) -> str:
        return self.t("train.start_both" if len(self.run.specs) == 2 else "train.start_all")

    def picture(self) -> Content:
        """What makes the task's claim: the networks beside their baselines."""
        score_name = self.t(f"{self.settings.task}.score")
        return chart(self.t, score_name, self.score_figure(score_name), "score")

    def verdict(self) -> Content:
        """The one thing to notice, once training has ended."""
        run, latest = self.run, self.run.latest()
        if not self.has_ended:
            return None
        divergence = self.divergence()
        if divergence:
            return divergence
        unfinished = [last.step for last in latest.values() if not last.is_last]
        if unfinished:
            said = self.t("train.unfinished", step=min(unfinished), steps=run.recipe.steps)
            return point(said, verdict="unfinished")
        return self.result()

    def result(self) -> Content:
        """The verdict once every network has trained to its end."""
        return None

    def results(self) -> Content:
        """What to read and try next."""
        t, run = self.t, self.run
        score_name = t(f"{self.settings.task}.score")
        columns = {
            score_name: self.latest_score,
            t("train.best"): lambda network: self._score_text(run.task.ceiling(run.specs[network])),
        }
        return self.network_table(score_name, columns, t("train.model"))

    def details(self) -> Content:
        """What is folded away, above the `norms`."""
        return self.loss_chart()

    def norms(self) -> Content:
        """One network's gradient, before and after clipping."""
        t, latest = self.t, self.run.latest()
        if not latest:
            return None
        titles = {network: self.titles()[network] for network in latest}
        network = self.run.shown_norms(self.settings.norms)
        return el(
            "div.stack",
            norm_chart(t, self.run.task, latest[network], titles[network], "norms"),
            labelled(t("train.whose"), "norms", titles),
            id="gradient-norms",
        )

    def results_file(self) -> tuple[str, bytes] | None:
        """The name and content of the download for a button that sets `results_file`."""
        return None

    # What the sections are built from

    @property
    def has_ended(self) -> bool:
        """Whether training is over, and every network has results."""
        return not self.run.active and len(self.run.latest()) == len(self.run.specs)

    def titles(self) -> dict[str, str]:
        run = self.run
        return {network.name: network.title(self.t, run.recipe) for network in run.task.networks}

    def coloured(self, network: str) -> Element:
        """Its title, in its colour."""
        return el(f"span.coloured.{curves.role(network)}", self.titles()[network])

    def untrained(self, network: str) -> Model:
        """Where its training starts."""
        return self.run.task.initial_model(self.run.specs[network], self.run.recipe.seed)

    def before_training(self, make: Callable[[], T]) -> T:
        """A task's one picture of its untrained networks. Visitors share it."""
        run = self.run
        start = run.recipe._replace(steps=0, rate=0, clip=0)
        return remember((run.settings.task, run.task.fingerprint, start, self.t.lang), make)

    def explore_link(self, network: str, step: int, text: str) -> Element:
        """A way into Explore for one trained network."""
        query = Settings(model=self.run.model_name(network, step), text=text).query()
        return link(self.t("train.explore"), "", query)

    def latest_link(self, network: str, text: str) -> Element | None:
        """The same for its last weights, once the run has ended."""
        curve = self.run.curve(network)
        if self.run.active or not curve or not self.task.network(network).opens_in_explore:
            return None
        return self.explore_link(network, curve[-1].step, text)

    def latest_score(self, network: str) -> str:
        curve = self.run.curve(network)
        return self._score_text(curve[-1].evaluation.score if curve else None)

    def network_table(
        self, title: str, columns: Mapping[str, Callable[[str], str]], link_heading: str
    ) -> Content:
        """A row for each network: its size, what each of `columns` says of it, and its link."""
        rows = []
        for network, spec in self.run.specs.items():
            cells = [say_of(network) for say_of in columns.values()]
            way_in = self.latest_link(network, self.text)
            rows.append([self.coloured(network), f"{spec.parameters:,}", *cells, way_in])
        head = [self.t("train.whose"), self.t("weights.count"), *columns, link_heading]
        return table(title, head, rows, "data.prose")

    def sizes(self) -> Content:
        """Each network's number of parameters."""
        specs, label = self.run.specs, self.t("weights.count")
        rows = [[self.coloured(name), f"{spec.parameters:,}"] for name, spec in specs.items()]
        return table(label, [self.t("train.whose"), label], rows, "data.prose")

    def scrubber(self) -> Content:
        """The slider that goes back through training."""
        stops = self.run.stops
        if not stops:
            return None
        shown = self.t("train.after", step=stops[self.position])
        return slider(self.t("train.scrub"), "position", 0, len(stops) - 1, shown=shown)

    def input_card(
        self, title: str, label: str, examples: Sequence[str], show: Callable[[str], Content]
    ) -> Content:
        """A box for a text to try, at any point of training, above what `show` makes of it."""
        try:
            body = show(self.text)
        except RnnvizError as error:
            body = refusal(self.t, error)
        box = text_box(label, "text", placeholder=self.task.example(self.run.recipe))
        buttons = [
            button(shortened(each, _LONGEST_BUTTON), {"text": each, "step": 1}) for each in examples
        ]
        controls = [row(box, el("div.pills.examples", buttons)), row(self.scrubber())]
        return el("div", card(title, controls, body), id="one-input")

    @property
    def text(self) -> str:
        """What that box holds, or else the task's example."""
        text = self.settings.text or self.task.example(self.run.recipe)
        return unicodedata.normalize("NFKC", text) if self.reads_symbols else text

    def scoreboard(self, headline: str, sees: Callable[[str], str]) -> Content:
        """Each network's score against its ceiling, and a few words on what it `sees`."""
        latest = self.run.latest()
        rows = []
        for network, title in self.titles().items():
            ceiling = self.task.ceiling(self.run.specs[network])
            score = latest[network].evaluation.score if network in latest else None
            way_in = self.latest_link(network, self.text)
            rows.append(Score(network, title, sees(network), score, ceiling, way_in))
        return scoreboard(self.t, headline, rows)

    def divergence(self) -> Element | None:
        t, titles = self.t, self.titles()
        steps = {name: last.step for name, last in self.run.latest().items() if last.diverged}
        if not steps:
            return None
        networks = t("app.comma").join(titles[network] for network in steps)
        said = t("train.diverged", networks=networks, step=min(steps.values()) + 1)
        return el("p.notice", said, role="alert", data_verdict="diverged")

    def series(self, value: Callable[[Checkpoint[E_co]], float]) -> dict[str, Array]:
        """For each network, [2, checkpoints]: the steps, and a value at each."""
        found = {network: curves.no_points(2) for network in self.run.specs}
        for network in self.run.latest():
            points = [(each.step, value(each)) for each in self.run.curve(network)]
            found[network] = np.array(points).T
        return found

    def score_figure(self, axis_title: str) -> Figure:
        run = self.run
        ceilings = {}
        for network, spec in run.specs.items():
            ceiling = run.task.ceiling(spec)
            if ceiling is not None:
                ceilings[network] = ceiling
        return curves.learning(
            self.t,
            self.series(lambda checkpoint: checkpoint.evaluation.score),
            self.titles(),
            run.recipe.steps,
            axis_title,
            share=run.task.score_is_share,
            ceilings=ceilings,
        )

    def loss_chart(self) -> Content:
        t = self.t
        losses = self.series(lambda checkpoint: checkpoint.loss)
        figure = curves.learning(t, losses, self.titles(), self.run.recipe.steps, t("axis.loss"))
        return chart(t, t("train.training_loss"), figure, "loss")

    def _score_text(self, score: float | None) -> str:
        if score is None:
            return "–"
        return percent(score, 1) if self.run.task.score_is_share else number(score)
