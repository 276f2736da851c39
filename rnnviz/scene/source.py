"""A `Source` is what a scene is made from, where its weights are not drawn at random."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple, TypeVar

from torch import Tensor

from rnnviz.core.heads import OutputLayer
from rnnviz.core.model import Model
from rnnviz.core.network import Network
from rnnviz.core.trace import Trace
from rnnviz.errors import RnnvizError
from rnnviz.text.labels import is_numbered

T = TypeVar("T")


class Among(NamedTuple):
    """The sequences that a scene's is one of."""

    traces: Sequence[Trace]
    position: int  # of the scene's own
    is_whole: bool  # whether the scene has all the steps of that one


@dataclass(frozen=True, eq=False)
class Source:
    """A model with weights of its own: shipped, trained, uploaded or recorded.

    One without a vocabulary brings its inputs too, and a label for each step. There may be more
    steps than a scene shows.
    """

    known_model: Model | None  # None for a recorded trace that was only observed
    labels: list[str] = field(default_factory=list)
    inputs: Tensor | None = None  # [steps, features]
    private: bool = False  # it came from the visitor, so a link can't carry it
    identity: object = field(default_factory=object)  # a cache key that doesn't keep it alive
    given: Trace | None = None  # a recording also brings the start and the results
    among: Among | None = None

    @property
    def model(self) -> Model:
        return known(self.known_model)

    @property
    def reads_numbers(self) -> bool:
        """A recorded module gets vectors either way, so there the steps' labels tell."""
        if self.among:
            return is_numbered(self.among.traces[self.among.position].tokens)
        return self.model.spec.vocabulary is None

    @cached_property
    def network(self) -> Network:
        return self.given.network if self.given else self.model.network()

    @cached_property
    def head(self) -> OutputLayer | None:
        """One for all its traces: a language model's takes megabytes."""
        return self.model.output_layer()


def known(part: T | None) -> T:
    """Refuses a part that a trace lacks, since it was only observed."""
    if part is None:
        raise RnnvizError("no_network")
    return part
