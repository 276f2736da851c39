"""The list of Train's tasks, the link that chooses among them, and the names of what they train.

To add a task, write a `Task` and its `TaskListing`, and enter that in `TASKS`. The shortest
example is `tests/pages/train/echo.py`.
"""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import Field, field_validator, model_validator

from rnnviz.data.migrations import settings_in_name, values_in_name
from rnnviz.links import Stride
from rnnviz.topics.forecast.sections import FORECASTING
from rnnviz.topics.forecast.task import DRAWN_POINTS, Wave
from rnnviz.topics.judging.sections import JUDGING
from rnnviz.topics.language.sections import NEXT_TOKEN
from rnnviz.topics.memory.experiment_sections import CLIPPING, TRUNCATION
from rnnviz.topics.memory.recall_sections import RECALL
from rnnviz.topics.modern.sections import LOOKUP, PARITY
from rnnviz.topics.tagging.sections import TAGGING_CHINESE, TAGGING_ENGLISH, TAGGING_OWN
from rnnviz.topics.translation.sections import TRANSLATING
from rnnviz.training.listing import OWN, TaskListing
from rnnviz.training.run import Run
from rnnviz.training.settings import RunSettings
from rnnviz.training.stored import restore
from rnnviz.training.task import Evaluation, Task
from rnnviz.words import ASSETS, Words

# By their names in a link, which hold no "_", in the page's order
TASKS = {
    "zh": TAGGING_CHINESE,
    "en": TAGGING_ENGLISH,
    "own": TAGGING_OWN,
    "next": NEXT_TOKEN,
    "forecast": FORECASTING,
    "judge": JUDGING,
    "translate": TRANSLATING,
    "recall": RECALL,
    "clipping": CLIPPING,
    "truncation": TRUNCATION,
    "parity": PARITY,
    "lookup": LOOKUP,
}


class Training(RunSettings, frozen=True):
    """The link of Train. A task may have defaults of its own, in place of the fields'."""

    # The `data_keys` of tasks
    period: int = Field(Wave().period, ge=6, le=32)
    ripple: Annotated[float, Stride(0.05)] = Field(Wave().ripple, ge=0, le=1)
    noise: Annotated[float, Stride(0.01)] = Field(Wave().noise, ge=0, le=0.3)
    drawn: str = Field("", pattern=rf"^([0-9]{{{2 * DRAWN_POINTS}}})?$")

    @field_validator("task")
    @classmethod
    def _is_a_task(cls, name: str) -> str:
        if name and name not in TASKS:
            raise ValueError("no such task")
        return name

    @field_validator("data")
    @classmethod
    def _is_a_choice_of_data(cls, name: str) -> str:
        if name and not any(each.has_choice and name in each.data_names for each in TASKS.values()):
            raise ValueError("no such data")
        return name

    @field_validator("norms")
    @classmethod
    def _is_a_network(cls, name: str) -> str:
        if not any(name in each.kind.network_names() for each in TASKS.values()):
            raise ValueError("no such network")
        return name

    @model_validator(mode="before")
    @classmethod
    def _with_the_tasks_defaults(cls, values: Any) -> Any:
        if not isinstance(values, dict):
            return values
        return {**_defaults(str(values.get("task"))), **values}

    def default(self, key: str) -> object:
        return _defaults(self.task).get(key, super().default(key))

    def replace(self, **values: object) -> Self:
        """With another task, the keys that were left at their defaults take that task's."""
        chosen = {key: value for key, value in self if value != self.default(key)}
        return self.model_validate(chosen | values)

    @property
    def listing(self) -> TaskListing:
        return TASKS[self.task]

    @property
    def is_own(self) -> bool:
        return self.listing.data_name(self.data) == OWN

    @property
    def data_values(self) -> list[object]:
        return [getattr(self, key) for key in self.listing.data_keys]

    def built_in(self) -> Task[Evaluation]:
        """The task with the data that the link names or describes."""
        make = self.listing.built_in[self.listing.data_name(self.data)]
        return make(*self.data_values)

    def default_run(self) -> Run[Evaluation] | None:
        """The stored run of this task and choice of data, whatever the other settings are."""
        if self.is_own:
            return None
        return _default_run(self.task, self.listing.data_name(self.data))

    def title(self, t: Words, network: str) -> str:
        return self.listing.kind.network(network).title(t, self.recipe)

    def model_name(self, network: str, step: int, fingerprint: str = "") -> str:
        name = "_".join(["trained", network, *values_in_name(dict(self) | {"steps": step})])
        if self.is_own:
            return f"{name}-data-{fingerprint}"
        if not (self.listing.has_choice or self.listing.data_keys):
            return name
        data = "_".join([self.listing.data_name(self.data), *map(str, self.data_values)])
        return f"{name}-data-{data}"

    @classmethod
    def from_model_name(cls, name: str) -> tuple[Self, str] | None:
        """The settings and the network, if this is such a name."""
        name, _, data = name.partition("-data-")
        kind, _, rest = name.partition("_")
        network, *values = rest.split("_")
        named = settings_in_name(values)
        if kind != "trained" or named is None:
            return None
        settings, refused = cls().changed(named)
        if refused or not settings.task or network not in settings.listing.kind.network_names():
            return None
        with_data = settings._with_data(data)
        return None if with_data is None else (with_data, network)

    def _with_data(self, data: str) -> Self | None:
        """With the data that a model's name ends on. None if the task can have no such data."""
        listing = self.listing
        name, *values = data.split("_")
        if listing.data_keys and name in listing.built_in:
            described = dict(zip(listing.data_keys, values, strict=False))
            chosen = {"data": name} if listing.has_choice else {}
            settings, refused = self.changed(chosen | described)
            return None if refused else settings
        if listing.has_choice:
            return self.replace(data=data if data in listing.built_in else OWN) if data else None
        return self if self.is_own or not data else None


def _defaults(task: str) -> Mapping[str, object]:
    return TASKS[task].defaults if task in TASKS else {}


def planned_default(task: str, data: str) -> Run[Evaluation]:
    """What a click trains while no setting has been changed."""
    settings = Training(task=task, data=data if TASKS[task].has_choice else "")
    return Run(settings, settings.built_in())


def default_run_path(task: str, data: str) -> Path:
    return ASSETS / "runs" / f"{task}-{data}.safetensors"


@cache
def _default_run(task: str, data: str) -> Run[Evaluation] | None:
    return restore(planned_default(task, data), default_run_path(task, data))


def task_of_shipped(name: str) -> Task[Evaluation]:
    """The task that trained one of the lesson's shipped models."""
    family, _, _ = name.rpartition("-")
    task = next(task for task, listing in TASKS.items() if listing.shipped == family)
    return Training(task=task).built_in()
