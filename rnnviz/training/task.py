"""What every task has: networks to compare, data, a loss, a score and a ceiling.

Whatever is fitted to the data, such as a vocabulary or a scaling, comes from its training part
alone. The inherited `loss` expects a class at every step, and any other task writes its own.
"""

import math
from abc import ABC, abstractmethod
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, Generic, Literal, NamedTuple, TypeVar

import torch
from torch import Tensor, nn

from rnnviz.core.cell import Activation
from rnnviz.core.draw import untrained
from rnnviz.core.layers import CellName, FeedforwardLayers, RecurrentLayers
from rnnviz.core.model import Model
from rnnviz.core.spec import Spec
from rnnviz.words import Words

UNSCORED = -100  # the target of padding, and of steps with nothing to predict
EXPERIMENT_SEEDS = 5  # from which an experiment trains each of its networks
_CHECKPOINTS = 15

# Where a network answers: at every step, once at the end, or after reading all of its input
TaskShape = Literal["many_to_many", "many_to_one", "encoder_decoder"]


class Recipe(NamedTuple):
    """What the user chooses. With a task and one of its networks, it fixes the trained weights."""

    cell: CellName
    layers: int
    hidden: int
    window: int
    rate: float
    steps: int  # of training, which are updates of the weights; not those of a sequence
    seed: int
    delay: int = 0  # steps from the clue to the question, in a task that makes its own sequences
    clip: float = 1.0  # a gradient with a larger norm is shortened to it; 0 is never
    truncate: int = 0  # the state is detached every so many steps of a sequence; 0 is never

    def seeds(self, count: int) -> list[int]:
        """Its own seed and the following ones, `count` in all."""
        return [(self.seed + offset) % 2**32 for offset in range(count)]

    def record(self) -> dict[str, object]:
        """What a model file keeps of it."""
        return {name: value for name, value in self._asdict().items() if name != "delay"}


class Contender(NamedTuple):
    """One of the networks that a task compares. The recipe gives its sizes."""

    name: str  # in links, and among its task's results. It holds no "_".
    kind: Literal["feedforward", "window", "recurrent", "bidirectional"] = "recurrent"
    cell: CellName | None = None  # None is whichever the recipe chose
    activation: Activation = "tanh"
    title_key: str = ""  # in the words, if it is not `network.NAME`
    opens_in_explore: bool = True

    def title(self, t: Words, recipe: Recipe) -> str:
        return t(self.title_key or f"network.{self.name}", cell=t(f"cell.{recipe.cell}"))

    def layers(self, recipe: Recipe) -> RecurrentLayers | FeedforwardLayers:
        depth, hidden = recipe.layers, recipe.hidden
        if self.kind == "feedforward":
            return FeedforwardLayers(depth=depth, hidden=hidden)
        if self.kind == "window":
            return FeedforwardLayers(depth=depth, hidden=hidden, window=recipe.window)
        return RecurrentLayers(
            cell=self.cell or recipe.cell,
            activation=self.activation,
            depth=depth,
            hidden=hidden,
            bidirectional=self.kind == "bidirectional",
        )


FEEDFORWARD = Contender("feedforward", "feedforward")
WINDOW = Contender("window", "window")
# Links call two networks "rnn", so a task may have only one of them.
PLAIN_RNN = Contender("rnn", cell="rnn")
RECURRENT = Contender("rnn", title_key="network.recurrent")
BIDIRECTIONAL = Contender("birnn", "bidirectional", title_key="network.bidirectional")
GRU = Contender("gru", cell="gru")
LSTM = Contender("lstm", cell="lstm")


class Trial(NamedTuple):
    """One network, trained once."""

    network: Contender
    recipe: Recipe


class Batch(NamedTuple):
    """Sequences side by side, padded to the longest.

    A text's inputs are rows of the vocabulary, and its targets are classes: one for each step of
    the output, or one for each sentence. A series has its numbers for both.
    """

    inputs: Tensor  # [steps, batch, features of a token, or columns]
    targets: Tensor  # [steps, batch], [batch] or [steps, batch, columns]
    lengths: Tensor  # [batch]
    first_inputs: Tensor | None = None  # what the first layer reads, if that is made beforehand
    continues: bool = False  # whether each sequence goes on from its place in the batch before

    def first_inputs_for(self, model: Model) -> Tensor:
        """[steps, batch, the first layer's inputs]"""
        if self.first_inputs is not None:
            return self.first_inputs
        return model.first_inputs(model.embed(self.inputs))


def cross_entropy(scores: Tensor, targets: Tensor) -> Tensor:
    """For scores [steps, batch, classes] and targets [steps, batch]."""
    # L = the mean over the scored steps of −log softmax(O_t)[target]
    return nn.functional.cross_entropy(
        scores.flatten(0, 1), targets.flatten(), ignore_index=UNSCORED
    )


def best_accuracy(cases: Iterable[tuple[Hashable, str]]) -> float:
    """A ceiling, from pairs of what a network sees and the right answer.

    Wherever it sees the same it must answer the same, so the commonest answer is its best.
    """
    answers: defaultdict[Hashable, Counter[str]] = defaultdict(Counter)
    for seen, answer in cases:
        answers[seen][answer] += 1
    right = sum(max(counts.values()) for counts in answers.values())
    return right / sum(counts.total() for counts in answers.values())


@dataclass(frozen=True)
class Evaluation:
    """How a model does on data that it was not trained on. A task may add fields."""

    score: float


E_co = TypeVar("E_co", bound=Evaluation, covariant=True)


class Task(ABC, Generic[E_co]):
    """A task holds no weights. It is pickled, to be trained in another process."""

    networks: ClassVar[tuple[Contender, ...]]  # the baselines, then those that should beat them
    shape: ClassVar[TaskShape] = "many_to_many"
    score_is_share: ClassVar[bool] = True  # from 0 to 1, and shown as a percentage
    ignores: ClassVar[tuple[str, ...]] = ("delay",)  # the recipe's fields that change nothing
    side_by_side: ClassVar[bool] = True  # whether its trials take turns, or each runs to its end

    def __getstate__(self) -> dict[str, object]:
        """What is pickled: all but the cached properties, which another process works out anew."""
        return {
            name: value
            for name, value in vars(self).items()
            if not isinstance(getattr(type(self), name, None), cached_property)
        }

    @classmethod
    def network(cls, name: str) -> Contender:
        return next(network for network in cls.networks if network.name == name)

    @classmethod
    def network_names(cls) -> list[str]:
        return [network.name for network in cls.networks]

    @abstractmethod
    def spec(self, network: Contender, recipe: Recipe) -> Spec:
        """One of `networks`, at the recipe's size."""

    @abstractmethod
    def batches(self, model: Model, recipe: Recipe) -> Iterator[Batch]:
        """The training data, without end, in an order that the seed fixes."""

    @abstractmethod
    def evaluate(self, model: Model, recipe: Recipe) -> E_co:
        """It is called during training, so it must change no weight and no random stream."""

    @abstractmethod
    def example(self, recipe: Recipe) -> str:
        """A text on which to open a trained model."""

    @property
    def fingerprint(self) -> str:
        """What tells two tasks of one kind apart. Without it, one gets the other's results."""
        return ""

    @property
    def held_out_tokens(self) -> int:
        """How many a checkpoint scores, where a visitor's data can make them many."""
        return 0

    def choices(self, recipe: Recipe) -> dict[str, object]:
        """The part of the recipe that this task's results depend on."""
        return {name: value for name, value in recipe._asdict().items() if name not in self.ignores}

    def record(self, evaluation: Evaluation) -> dict[str, object]:
        """What a model file keeps of its evaluation."""
        return {}

    def ceiling(self, spec: Spec) -> float | None:
        """The best score that any weights could give this network, where that is known."""
        return None

    def initial_model(self, spec: Spec, seed: int) -> Model:
        return untrained(spec, seed)

    def finished(self, model: Model) -> Model:
        """A trained model, as it is saved and explored."""
        return model

    def example_series(self) -> tuple[list[str], Tensor] | None:
        """For a model that reads numbers: the labels and values of the steps to open it on."""
        return None

    def recipe_for(self, network: Contender, recipe: Recipe) -> Recipe:
        """How this network is trained. An experiment's two differ in one field."""
        return recipe

    def optimiser(
        self, parameters: Sequence[nn.Parameter], rate: float, decay: float
    ) -> torch.optim.Optimizer:
        fused = torch.__version__ >= "2.4"  # quicker, but newer than the last torch for Intel Macs
        return torch.optim.AdamW(parameters, rate, weight_decay=decay, fused=fused)

    def loss(self, model: Model, batch: Batch, truncate: int = 0) -> Tensor:
        scores, _ = model.run(batch.first_inputs_for(model), batch.lengths, truncate=truncate)
        return cross_entropy(scores, batch.targets)

    def losses(self, model: Model, recipe: Recipe) -> Iterator[Tensor]:
        """What `fit` descends: each batch's loss, from a zero state, with the latest weights."""
        for batch in self.batches(model, recipe):
            yield self.loss(model, batch, recipe.truncate)

    def trials(self, recipe: Recipe) -> list[Trial]:
        """All that one run trains. Among them is each network with the recipe itself."""
        return [Trial(network, recipe) for network in self.networks]

    def checkpoint_steps(self, recipe: Recipe) -> set[int]:
        """After how many updates a model is evaluated. They include none, and all."""
        interval = max(1, math.ceil(recipe.steps / _CHECKPOINTS))
        return {*range(0, recipe.steps, interval), recipe.steps}
