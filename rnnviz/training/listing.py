"""All that Train knows of a task: its data, its form and its pictures.

Each subject makes its own `TaskListing`, and `topics/tasks.py` gives it a name in links.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from rnnviz.training.own_data import OwnData
from rnnviz.training.sections import Sections
from rnnviz.training.settings import RunSettings
from rnnviz.training.task import Evaluation, Task
from rnnviz.ui.markup import Content
from rnnviz.words import Words

OWN = "own"  # the name of a visitor's own data


@dataclass(frozen=True)
class TaskListing:
    """Its words are `task.NAME`, and those that its `sections` need.

    A choice of data also needs `NAME.data`, and `NAME.data_CHOICE` for each.
    """

    kind: type[Task[Evaluation]]
    # By the name of their data. They are called at every redraw, so a slow one needs a cache.
    built_in: Mapping[str, Callable[..., Task[Evaluation]]] = field(default_factory=dict)
    sections: type[Sections[Any, Any]] = Sections
    own: type[OwnData[Any]] | None = None  # the form in which a visitor gives data
    defaults: Mapping[str, object] = field(default_factory=dict)  # where they are not the page's
    data_keys: tuple[str, ...] = ()  # link keys whose values are the arguments of `built_in`
    data_controls: Callable[[Words, RunSettings], Content] | None = None  # that set those keys
    group: str = "experiments"  # its heading in the menu of tasks, whose word is `task_group.GROUP`
    compares: str = ""  # the setting that it is about, if any, which joins the main controls
    shipped: str = ""  # the family of shipped models that its default run gives

    @property
    def data_names(self) -> list[str]:
        return [*self.built_in, OWN] if self.own else [*self.built_in]

    @property
    def has_choice(self) -> bool:
        return len(self.data_names) > 1

    def data_name(self, wanted: str) -> str:
        """A task without such data has its first."""
        return wanted if wanted in self.data_names else self.data_names[0]
