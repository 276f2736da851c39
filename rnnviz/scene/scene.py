"""A `Scene` is all that a view gets: a link's settings, a trace, and the reader's words.

It says what it `offers`, and not where the weights came from. Pages compute in float64.
"""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, NamedTuple, TypeVar

from rnnviz.arrays import Array
from rnnviz.core.cell import Cell, DenseCell, State
from rnnviz.core.heads import Answer
from rnnviz.core.model import Model
from rnnviz.core.network import DIRECTIONS, FORWARD, Network
from rnnviz.core.spec import MAX_HIDDEN, Spec
from rnnviz.core.trace import Place, Trace, array
from rnnviz.scene.edits import Forces, Gate, fitting, parse_forces
from rnnviz.scene.settings import TAPS, Settings
from rnnviz.scene.source import Among, known
from rnnviz.text.labels import step_number, token_label
from rnnviz.text.split import split
from rnnviz.ui.cache import PLAIN, Runner
from rnnviz.words import Words

T = TypeVar("T")

# Draws random weights for these settings and runs them on the tokens. The tuple holds more tokens
# for the vocabulary.
Redraw = Callable[[Settings, list[str], tuple[str, ...]], Trace]

# What a view may need of a scene, besides a trace
Need = Literal[
    "weights",  # the network that ran, so that it can run again
    "taps",  # quantities besides H, of which only the names and the values are known
    "matrices",  # W_xh and perhaps W_hh, behind blocks that the cell describes
    "exercise",  # targets that the page sets, and so a loss to send back and to descend
    "own_loss",  # a loss that the trace came with, and perhaps its gradient
    "classroom",  # it is an example, from which a view may draw a lesson
    "other_networks",  # the link's keys can put another network in this one's place
]


class Stretch(NamedTuple):
    """What a scene knows of the long sequence that its trace is a part of."""

    start: Callable[[Network], State]  # where the trace would start, in a whole run of that network
    answer: Answer | None


@dataclass(frozen=True)
class Scene:
    settings: Settings
    t: Words
    trace: Trace
    known_model: Model | None  # this and the next are None if the trace was only observed
    known_unscaled: Network | None
    key: Hashable  # scenes with equal keys have equal traces
    overflow: Place | None = None  # in the whole sentence. The trace then covers only its start.
    redraw: Redraw | None = None  # only random weights can be drawn again, in another shape
    runner: Runner = PLAIN
    before_descent: "Scene | None" = None  # if steps of descent led to the trace
    given: Trace | None = None  # with the numbers that it came with, if the page did not run it
    among: Among | None = None
    stretch: Stretch | None = None
    first_step: "Callable[[Scene], int] | None" = None  # the open view's
    is_saved: bool = False  # whether it is drawn for a page that has no server
    _parts: dict[Hashable, Any] = field(default_factory=dict, init=False, compare=False)

    @cached_property
    def offers(self) -> set[Need]:
        cell = self.trace.cell
        offers: dict[Need, bool] = {
            "weights": cell is not None,
            "taps": cell is None and bool(self.trace.others),
            "matrices": isinstance(cell, DenseCell),
            "exercise": self.given is None and isinstance(cell, DenseCell),
            "classroom": self.given is None,
            "own_loss": self.given is not None,
            "other_networks": self.given is None,
        }
        return {need for need, is_met in offers.items() if is_met}

    def baseline(self) -> "Scene":
        """The same weights and head on each token alone, with the same selection."""
        trace = replace(self.trace.baseline(), head=self.trace.head)
        return replace(self, trace=trace, key=(self.key, "baseline"))

    @property
    def model(self) -> Model:
        """For its vocabulary and its sizes. What ran is `network`."""
        return known(self.known_model)

    @property
    def unscaled(self) -> Network:
        """With typed weights and descent, but no memory factor and no forcing."""
        return known(self.known_unscaled)

    @property
    def is_as_given(self) -> bool:
        return self.given is not None and not self.settings.changes_weights

    @cached_property
    def replayed(self) -> Trace:
        """The trace, to subtract another run from. A given one has its own rounding errors."""
        if not self.is_as_given:
            return self.trace
        return self.trace.rerun(self.trace.inputs, self.trace.tokens)

    def run(self, network: Network) -> Trace:
        """The same steps through a variant of the network, without the head."""
        start = self.stretch.start(network) if self.stretch else self.trace.initial
        return Trace.run(network, self.trace.inputs, self.trace.tokens, start)

    @property
    def answer(self) -> Answer | None:
        """After the sequence's last step, in sight or not. None if the run doesn't get there."""
        head = self.trace.head
        if self.overflow:
            return None
        if self.stretch:
            return self.stretch.answer
        return head.answer(self.trace.output) if head else None

    def number(self, step: int) -> int:
        """What a reader calls a step of the trace. A link's `step` counts within the stretch."""
        return step_number(self.trace.tokens, step)

    @cached_property
    def forces(self) -> Forces:
        """The gates that are held open or shut."""
        return fitting(parse_forces(self.settings.force), self.network)

    @property
    def network(self) -> Network:
        return self.trace.network

    @property
    def cell(self) -> Cell:
        return self.network.cell

    @property
    def spec(self) -> Spec:
        return self.model.spec

    @property
    def reads_numbers(self) -> bool:
        """Whether its steps are a series, and not tokens. Its words then say so too."""
        return self.t.numbers

    @cached_property
    def labels(self) -> list[str]:
        """The tokens as a sentence names them: a space or a line end by its sign."""
        return [token_label(token) for token in self.trace.tokens]

    @property
    def at(self) -> Place:
        """The selected place. A selection past the network's edge stands at that edge."""
        layer = _index(self.settings.layer, self.trace.depth)
        direction = DIRECTIONS.index(self.settings.dir) if self.trace.bidirectional else FORWARD
        return Place(layer, direction, self._step)

    @cached_property
    def _step(self) -> int:
        if self.first_step and not self.settings.step:
            return self.first_step(self)
        return _index(self.settings.step, len(self.trace.tokens))

    @property
    def unit(self) -> int:
        """The finder can choose any unit of its quantity, and other views one that they draw."""
        if self.settings.view == "units":
            return _index(self.settings.unit, self.trace.units(self.quantity))
        return _index(self.settings.unit, min(self.trace.hidden, MAX_HIDDEN))

    @property
    def block(self) -> str:
        """The selected block, or the first if this cell has none of that name."""
        names = self.trace.cell.block_names if self.trace.cell else ()
        return self.settings.gate if self.settings.gate in names else next(iter(names), "")

    @property
    def quantities(self) -> dict[str, str]:
        """The trace's names, by what a link calls them."""
        others = self.trace.others
        return {"h": "h", **dict(zip(others if self.trace.cell else TAPS, others, strict=False))}

    @property
    def quantity(self) -> str:
        """The unit finder's, or H if this cell has none of that name."""
        return self.quantities.get(self.settings.quantity, "h")

    def key_for_cell(self, key: str) -> str:
        """Words that speak of W_hh have a second form, for a cell that lacks it."""
        return key if self.cell.has_w_hh else f"{key}_no_w_hh"

    def gate(self, name: str) -> Gate:
        """One of the selected unit's."""
        return Gate(self.at.layer, self.at.direction, name, self.unit)

    def cut(self, text: str) -> list[str]:
        """Another text, cut into tokens as the sentence was."""
        if self.redraw:
            return split(text, self.settings.split)
        return self.model.vocabulary.tokens(text, self.settings.split)

    def selected(self, name: str = "h") -> Array:
        """A quantity of the selected layer and direction: [steps, as many units as are drawn]."""
        return array(self.trace[name][self.at.layer, self.at.direction, :, :MAX_HIDDEN])

    def state(self) -> dict[str, object]:
        """The settings for the browser, with the selection as it stands."""
        layer, direction, step = self.at
        gates = self.trace.cell.gates if self.trace.cell else ()
        switches = {f"force_{name}": self.forces.get(self.gate(name), "") for name in gates}
        return {
            **dict(self.settings),
            **switches,
            "step": step + 1,
            "layer": layer + 1,
            "dir": DIRECTIONS[direction],
            "unit": self.unit + 1,
            "gate": self.block,
            "quantity": "h" if self.quantity == "h" else self.settings.quantity,
            "tokens": self.labels,
            "first": self.number(0),
        }

    @property
    def is_random(self) -> bool:
        """Whether the weights were drawn, and have not been trained since."""
        return self.redraw is not None and self.before_descent is None

    def variant(self, **changes: object) -> Trace:
        """The same tokens through another random network, which may overflow."""
        assert self.redraw is not None
        assert self.is_random
        entries = tuple(self.model.vocabulary.entries)  # a shortened trace has fewer tokens
        return self.redraw(self.settings.replace(**changes), self.trace.tokens, entries)

    def once(self, name: Hashable, make: Callable[[], T]) -> T:
        """What several parts of one drawing share."""
        if name not in self._parts:
            self._parts[name] = make()
        found: T = self._parts[name]
        return found

    def remember(
        self, name: Hashable, make: Callable[[], T], size: Callable[[T], int] = lambda value: 0
    ) -> T:
        """A costly result that depends only on the trace and on `name`."""
        return self.runner.remember((self.key, name), make, size)


def _index(number: int, count: int) -> int:
    """A link counts from 1, and its 0 means the last."""
    if number == 0:
        return count - 1
    return min(number, count) - 1


def trace_bytes(trace: Trace) -> int:
    """With the probabilities, which it keeps once a view has asked for them."""
    quantities = sum(values.nbytes for values in trace.values.values())
    probabilities = len(trace.tokens) * trace.head.b_q.nbytes if trace.head else 0
    return trace.inputs.nbytes + quantities + probabilities
