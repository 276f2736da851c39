"""The parts of the page that show a task's run. They serve any task, which may refine them."""

import unicodedata
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, Generic, TypeVar, cast

import numpy as np

from rnnviz.arrays import Array
from rnnviz.core.model import Model
from rnnviz.errors import RnnvizError
from rnnviz.scene.settings import Settings, check_length
from rnnviz.text.labels import shortened
from rnnviz.training.norms import norm_chart
from rnnviz.training.run import Run
from rnnviz.training.settings import RunSettings
from rnnviz.training.task import E_co, Evaluation, Task
from rnnviz.training.trials import Checkpoint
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
        return self.score_chart(score_name, score_name)

    def verdict(self) -> Content:
        """The one thing to notice, once training has ended."""
        t, run, latest = self.t, self.run, self.run.latest()
        if not self.has_ended:
            return None
        diverged = {network: last.step for network, last in latest.items() if last.diverged}
        if diverged:
            networks = t("app.comma").join(self.titles()[network] for network in diverged)
            said = t("train.diverged", networks=networks, step=min(diverged.values()) + 1)
            return el("p.notice", said, role="alert", data_verdict="diverged")
        unfinished = [last.step for last in latest.values() if not last.is_last]
        if unfinished:
            said = t("train.unfinished", step=min(unfinished), steps=run.recipe.steps)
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

    def shown_step(self, network: str) -> int:
        """The step of training that the slider has gone back to, or else the last."""
        return self.run.kept_step(network, self.position)

    def shown_model(self, network: str) -> Model:
        """At that step. A network that has not begun is untrained."""
        if not self.run.kept(network):
            return self.untrained(network)
        return self.run.model(network, self.shown_step(network))

    def before_training(self, make: Callable[[], T]) -> T:
        """A task's one picture of its untrained networks. Visitors share it."""
        run = self.run
        start = run.recipe._replace(steps=0, rate=0, clip=0)
        return remember((run.settings.task, run.task.fingerprint, start), make)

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

    def input_card(
        self, label: str, examples: Sequence[str], show: Callable[[str], Content], title: str = ""
    ) -> Content:
        """A box for a text to try, at any point of training, above what `show` makes of it."""
        t, stops = self.t, self.run.stops
        try:
            body = show(check_length(self.text))
        except RnnvizError as error:
            body = refusal(t, error)
        box = text_box(label, "text", placeholder=self.task.example(self.run.recipe))
        buttons = [
            button(shortened(each, _LONGEST_BUTTON), {"text": each, "step": 1}) for each in examples
        ]
        go_back = None
        if stops:
            shown = t("train.after", step=stops[self.position])
            go_back = slider(t("train.scrub"), "position", 0, len(stops) - 1, shown=shown)
        controls = [row(box, el("div.pills.examples", buttons)), row(go_back)]
        title = title or t("train.try_input" if stops else "train.untrained")
        return el("div", card(title, controls, body), id="one-input")

    @cached_property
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

    def series(self, value: Callable[[Checkpoint[E_co]], float]) -> dict[str, Array]:
        """For each network, [2, checkpoints]: the steps, and a value at each."""
        found = {network: curves.no_points(2) for network in self.run.specs}
        for network in self.run.latest():
            points = [(each.step, value(each)) for each in self.run.curve(network)]
            found[network] = np.array(points).T
        return found

    def score_chart(self, title: str, axis_title: str) -> Content:
        """Each network's score as training goes on, under its ceiling."""
        run = self.run
        ceilings = {network: run.task.ceiling(spec) for network, spec in run.specs.items()}
        figure = curves.learning(
            self.t,
            self.series(lambda checkpoint: checkpoint.evaluation.score),
            self.titles(),
            run.recipe.steps,
            axis_title,
            share=run.task.score_is_share,
            ceilings={network: best for network, best in ceilings.items() if best is not None},
        )
        return chart(self.t, title, figure, "score")

    def loss_chart(self) -> Content:
        t = self.t
        losses = self.series(lambda checkpoint: checkpoint.loss)
        figure = curves.learning(t, losses, self.titles(), self.run.recipe.steps, t("axis.loss"))
        return chart(t, t("train.training_loss"), figure, "loss")

    def _score_text(self, score: float | None) -> str:
        if score is None:
            return "–"
        return percent(score, 1) if self.run.task.score_is_share else number(score)
