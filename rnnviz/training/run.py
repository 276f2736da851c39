"""One click of Train: what was asked, and the results so far."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Generic, Self

import torch

from rnnviz.core.model import Model
from rnnviz.core.spec import Spec
from rnnviz.errors import RnnvizError
from rnnviz.training.budget import budget_used
from rnnviz.training.pool import POOL, Ending, TrainingJob
from rnnviz.training.settings import RunSettings
from rnnviz.training.task import E_co, Evaluation, Task, Trial
from rnnviz.training.trials import Checkpoint, Curve, Snapshot, train_trials
from rnnviz.ui.markup import Content, el, percent
from rnnviz.ui.work import size_of
from rnnviz.words import Words

_KEPT_PARAMETERS = 60_000  # of all networks. Larger runs keep only their first and last weights.
_BYTES_A_PARAMETER = 4


@dataclass(eq=False)
class Run(Generic[E_co]):
    """A run that has not started shows what would be trained."""

    settings: RunSettings
    task: Task[E_co]
    only: str | None = None  # one network to train, in place of all the task's trials
    job: TrainingJob | None = None
    is_stored: bool = False  # trained ahead of time, and shared by all visitors
    identity: object = field(default_factory=object)  # a cache key that keeps no results alive

    def __post_init__(self) -> None:
        self.recipe = self.settings.recipe
        self.trials = self.task.trials(self.recipe)
        if self.only:
            self.trials = [Trial(self.task.network(self.only), self.recipe)]
        # The pool's thread replaces this whole, so a page may read it at any time.
        self.curves: dict[Trial, Curve[E_co]] = {trial: [] for trial in self.trials}

    @cached_property
    def specs(self) -> dict[str, Spec]:
        """By the networks' names, as are all of a run's results."""
        task = self.task
        return {network.name: task.spec(network, self.recipe) for network in task.networks}

    @cached_property
    def budget_used(self) -> float:
        return budget_used(self.task, self.recipe)

    @property
    def budget_text(self) -> str:
        """Rounded up, so that a run just over the budget does not read 100%."""
        return percent(math.ceil(100 * self.budget_used) / 100)

    @property
    def held_bytes(self) -> int:
        return self.expected_bytes if self.active else self._task_bytes + self._result_bytes

    @property
    def expected_bytes(self) -> int:
        """What its data and weights will take, once it has finished."""
        snapshots = 2 if self._is_large else len(self.task.checkpoint_steps(self.recipe))
        return self._task_bytes + _BYTES_A_PARAMETER * self.parameters * snapshots

    @cached_property
    def _task_bytes(self) -> int:
        return size_of(self.task) if self.settings.is_own else 0  # built-in data is shared

    @cached_property
    def _result_bytes(self) -> int:
        return size_of(self.curves)

    @property
    def parameters(self) -> int:
        return sum(spec.parameters for spec in self.specs.values())

    @property
    def _is_large(self) -> bool:
        return self.parameters > _KEPT_PARAMETERS

    def start(self, is_connected: Callable[[], bool]) -> TrainingJob:
        """Train in the pool, for a visitor who may leave."""
        if self.budget_used > 1:
            raise RnnvizError("budget", share=self.budget_text)
        job = TrainingJob(
            partial(train_trials, self.task, self.trials, self.recipe), self.receive, is_connected
        )
        POOL.submit(job)
        self.job = job
        return job

    def end(self, ending: Ending) -> None:
        if self.job is not None:
            self.job.end(ending)

    def complete(self) -> Self:
        """Train in this process, to the end."""
        for checkpoints in train_trials(self.task, self.trials, self.recipe):
            self.receive(checkpoints)
        return self

    def receive(self, checkpoints: list[Checkpoint[E_co]]) -> None:
        curves = dict(self.curves)
        for latest in checkpoints:
            # A step comes a second time if training diverged just after it.
            earlier = [point for point in curves[latest.trial] if point.step < latest.step]
            if self._is_large and len(earlier) > 1:
                earlier[-1] = replace(earlier[-1], weights=None)
            curves[latest.trial] = [*earlier, latest]
        self.curves = curves

    @property
    def active(self) -> bool:
        return self.job is not None and self.job.active

    @property
    def is_finished(self) -> bool:
        return not self.active and self.progress == 1

    def trains_as(self, other: "Run[Evaluation]") -> bool:
        """Whether two runs of one task give the same results."""
        same_data = self.task.fingerprint == other.task.fingerprint
        return same_data and self.task.choices(self.recipe) == other.task.choices(other.recipe)

    @property
    def has_results(self) -> bool:
        return any(self.curves.values())

    @property
    def progress(self) -> float:
        done = 0.0
        for curve in self.curves.values():
            if curve:
                done += 1 if curve[-1].is_last else curve[-1].step / self.recipe.steps
        return done / len(self.trials)

    def curve(self, network: str) -> Curve[E_co]:
        """The checkpoints of the network's trial with the run's own recipe."""
        return self.curves.get(Trial(self.task.network(network), self.recipe), [])

    def begun(self, network: str) -> list[Curve[E_co]]:
        """The checkpoints of each of the network's trials so far, whatever its recipe."""
        trials = self.curves.items()
        return [curve for trial, curve in trials if curve and trial.network.name == network]

    def latest(self) -> dict[str, Checkpoint[E_co]]:
        """The end of each network's `curve`, if it has begun."""
        return {network: self.curve(network)[-1] for network in self.specs if self.curve(network)}

    def shown_norms(self, wanted: str) -> str:
        """That network if it has begun, or else the last that has."""
        begun = list(self.latest())
        return wanted if wanted in begun or not begun else begun[-1]

    def kept(self, network: str) -> dict[int, Snapshot]:
        """The network's weights, by the step of training."""
        return {point.step: point.weights for point in self.curve(network) if point.weights}

    @property
    def stops(self) -> list[int]:
        """The steps of training that can be gone back to."""
        return sorted({step for network in self.specs for step in self.kept(network)})

    def kept_step(self, network: str, position: int) -> int:
        """The step at this position along `stops`, or the network's last if it ended sooner."""
        stop = self.stops[position]
        return max(step for step in self.kept(network) if step <= stop)

    def evaluation(self, network: str, step: int) -> E_co:
        return next(point.evaluation for point in self.curve(network) if point.step == step)

    def model_name(self, network: str, step: int) -> str:
        return self.settings.model_name(network, step, self.task.fingerprint)

    def weights(self, network: str, step: int) -> dict[str, torch.Tensor]:
        snapshot = self.kept(network)[step]
        return {name: torch.from_numpy(values) for name, values in snapshot.items()}

    def model(self, network: str, step: int) -> Model:
        spec = self.specs[network]
        evaluation = self.evaluation(network, step)
        record = spec.training | {"steps": step} | self.task.record(evaluation)
        model = Model(spec.model_copy(update={"training": record}), self.weights(network, step))
        return self.task.finished(model)

    def status(self, t: Words) -> Content:
        """Where the job stands, while it does."""
        if self.job is None or not self.job.active:
            return None
        ahead = POOL.ahead_of(self.job)
        if self.job.state == "running":
            text = t("train.running", share=percent(self.progress))
        elif ahead:
            text = t("train.queued", ahead=ahead)
        else:
            text = t("train.starting")
        return [el("progress", value=self.progress, aria_label=text), el("span.note", text)]
