"""A visitor's runs. A finished one stays until another run of its task has finished."""

from collections.abc import Callable
from dataclasses import dataclass, field

from rnnviz.training.run import Run
from rnnviz.training.settings import RunSettings
from rnnviz.training.task import Evaluation


@dataclass
class TrainState:
    """By the task's name."""

    runs: dict[str, Run[Evaluation]] = field(default_factory=dict)  # the last one started
    earlier: dict[str, Run[Evaluation]] = field(default_factory=dict)  # finished before that one
    unfinished_shown: dict[str, bool] = field(default_factory=dict)  # in place of the earlier one
    positions: dict[str, int] = field(default_factory=dict)  # where the visitor has gone back to
    # As they were left, by the task's class: tasks that differ only in their data share them.
    settings: dict[type, RunSettings] = field(default_factory=dict)

    @property
    def held_bytes(self) -> int:
        return sum(run.held_bytes for run in [*self.runs.values(), *self.earlier.values()])

    def start(self, run: Run[Evaluation], is_connected: Callable[[], bool]) -> None:
        """A visitor has one run going at a time. If this one is refused, the others are kept."""
        task = run.settings.task
        run.start(is_connected)
        for other in self.runs.values():
            other.end("replaced")
        if task in self.runs and self.runs[task].is_finished:
            self.earlier[task] = self.runs[task]
        self.runs[task] = run
        self.show(task, unfinished=False)

    def is_training(self, planned: Run[Evaluation]) -> bool:
        last = self.runs.get(planned.settings.task)
        return last is not None and last.active and last.trains_as(planned)

    def runs_of(self, task: str) -> list[Run[Evaluation]]:
        """Its last run, then the earlier one. That is dropped here, once the last has finished."""
        if task in self.earlier and self.runs[task].is_finished:
            del self.earlier[task]
        return [runs[task] for runs in (self.runs, self.earlier) if task in runs]

    def show(self, task: str, *, unfinished: bool) -> None:
        self.unfinished_shown[task] = unfinished
        self.positions.pop(task, None)

    def shown(self, task: str) -> Run[Evaluation] | None:
        """The run that is going, or else the finished one, or else what there is."""
        runs = self.runs_of(task)
        if not runs:
            return None
        last, oldest = runs[0], runs[-1]
        return last if last.active or self.unfinished_shown.get(task) else oldest

    def position(self, run: Run[Evaluation]) -> int:
        """The checkpoint on show, counted along `run.stops`."""
        last = max(0, len(run.stops) - 1)
        return min(self.positions.get(run.settings.task, last), last)
