"""Two tasks for the same five networks, none of which learns both.

Parity needs a state that every 1 flips. Lookup needs room for all that was read.
"""

import re
from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from string import ascii_lowercase, digits
from typing import ClassVar, Literal

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import one_hot

from rnnviz.core.heads import Tags
from rnnviz.core.model import Model
from rnnviz.core.spec import Input, Numbers, OneHot
from rnnviz.errors import RnnvizError
from rnnviz.text.labels import token_label
from rnnviz.text.vocabulary import Vocabulary
from rnnviz.topics.modern.networks import (
    LinearAttentionLayers,
    ModernLayers,
    ModernSpec,
    SignedLayers,
    TransformerLayers,
)
from rnnviz.training.task import GRU, UNSCORED, Batch, Contender, Evaluation, Recipe, Task

MINGRU = Contender("mingru", cell="mingru")
SIGNED = Contender("signed", opens_in_explore=False)
LINEAR = Contender("linear", opens_in_explore=False)
TRANSFORMER = Contender("transformer", opens_in_explore=False)

_BATCH = 32  # sequences
_HELD_OUT_SEQUENCES = 256  # of parity
_HELD_OUT_LISTS = 128  # of lookup, for each number of pairs
_HELD_OUT_SEED = 2026
_SCORED_AT_ONCE = 64  # sequences. Attention over all of them would take 70 MB.
_CHECKPOINTS = 5  # few, since the longest inputs are slow to score


@dataclass(frozen=True)
class PuzzleEvaluation(Evaluation):
    """The score is the accuracy at the greatest difficulty."""

    by_difficulty: dict[int, float]


class Puzzle(Task[PuzzleEvaluation]):
    """A task that draws its own inputs, and can make them harder."""

    networks = (GRU, MINGRU, SIGNED, LINEAR, TRANSFORMER)
    ignores = ("cell", "window", "delay", "truncate")

    name: ClassVar[Literal["parity", "lookup"]]
    input: ClassVar[Input]
    classes: ClassVar[list[str]]
    examples: ClassVar[tuple[str, ...]]
    difficulties: ClassVar[tuple[int, ...]]  # at which it is scored
    solved: ClassVar[float]  # the least score that counts as success
    failed: ClassVar[float]  # the greatest that counts as failure
    transformer_depth: ClassVar[int] = 1  # its layers, for each layer of the other networks

    def spec(self, network: Contender, recipe: Recipe) -> ModernSpec:
        return ModernSpec(
            input=self.input,
            layers=self._layers(network, recipe),
            head=Tags(classes=self.classes),
            training=self.choices(recipe),
        )

    def _layers(self, network: Contender, recipe: Recipe) -> ModernLayers:
        depth, hidden = recipe.layers, recipe.hidden
        if network == SIGNED:
            return SignedLayers(depth=depth, hidden=hidden)
        if network == LINEAR:
            return LinearAttentionLayers(depth=depth, hidden=hidden)
        if network == TRANSFORMER:
            return TransformerLayers(depth=self.transformer_depth * depth, hidden=hidden)
        return network.layers(recipe)

    def checkpoint_steps(self, recipe: Recipe) -> set[int]:
        return {recipe.steps * part // _CHECKPOINTS for part in range(_CHECKPOINTS + 1)}

    def evaluate(self, model: Model, recipe: Recipe) -> PuzzleEvaluation:
        by_difficulty = self.by_difficulty(model)
        return PuzzleEvaluation(by_difficulty[self.difficulties[-1]], by_difficulty)

    def outcome(self, score: float) -> Literal["solved", "partly", "failed"]:
        if score >= self.solved:
            return "solved"
        return "failed" if score <= self.failed else "partly"

    def example(self, recipe: Recipe) -> str:
        return self.examples[0]

    @abstractmethod
    def by_difficulty(self, model: Model) -> dict[int, float]:
        """The accuracy on the held-out inputs, at each of the `difficulties`."""

    @abstractmethod
    def tokens(self, text: str) -> list[str]:
        """Split what a visitor typed, or refuse it if it has no answer."""

    @abstractmethod
    def inputs(self, tokens: list[str]) -> Tensor:
        """The `inputs` of a batch with this one sequence: [steps, 1, …]."""

    @abstractmethod
    def answer(self, tokens: list[str]) -> str:
        """The right class, after the last token."""


def _without_separators(text: str) -> str:
    return re.sub(r"[\s,、]", "", text)


@torch.no_grad()
def _is_right(model: Model, batch: Batch) -> Tensor:
    """[steps, batch]: 1 where the likeliest class is the target, and 0 elsewhere."""
    groups = batch.first_inputs_for(model).split(_SCORED_AT_ONCE, dim=1)
    scores = torch.cat([model.run(group)[0] for group in groups], dim=1)
    return (scores.argmax(-1) == batch.targets).double()


class Parity(Puzzle):
    """Is the count of 1s so far odd? It is trained on short inputs, and scored on long ones."""

    name = "parity"
    input = OneHot(vocabulary=Vocabulary(entries=["0", "1"], split="chars"))
    classes: ClassVar[list[str]] = ["even", "odd"]
    examples = ("101100111010011011010111", "1101", "1" * 31)
    difficulties = (2, 4, 8, 12, 16, 32, 64, 128)  # steps
    solved, failed = 0.95, 0.6
    transformer_depth = 2
    trained_steps = 12

    def batches(self, model: Model, recipe: Recipe) -> Iterator[Batch]:
        stream = np.random.RandomState(recipe.seed)
        while True:
            yield _bits(stream, self.trained_steps, _BATCH)

    @cached_property
    def held_out(self) -> Batch:
        stream = np.random.RandomState(_HELD_OUT_SEED)
        return _bits(stream, self.difficulties[-1], _HELD_OUT_SEQUENCES)

    def by_difficulty(self, model: Model) -> dict[int, float]:
        by_step = _is_right(model, self.held_out).mean(1)
        return {steps: by_step[steps - 1].item() for steps in self.difficulties}

    def tokens(self, text: str) -> list[str]:
        bits = list(_without_separators(text))
        if not_bits := [token for token in bits if token not in "01"]:
            raise RnnvizError("not_a_bit", token=token_label(not_bits[0]))
        if not bits:
            raise RnnvizError("no_bits")
        if len(bits) > self.difficulties[-1]:
            raise RnnvizError("long_input", count=len(bits), limit=self.difficulties[-1])
        return bits

    def inputs(self, tokens: list[str]) -> Tensor:
        return torch.tensor([int(bit) for bit in tokens]).view(-1, 1, 1)

    def answer(self, tokens: list[str]) -> str:
        return self.classes[tokens.count("1") % 2]


def _bits(stream: np.random.RandomState, steps: int, count: int) -> Batch:
    bits = torch.from_numpy(stream.randint(2, size=(steps, count), dtype=np.int64))
    is_odd = bits.cumsum(0) % 2
    return Batch(bits.unsqueeze(-1), is_odd, lengths=torch.full((count,), steps))


KEYS = ascii_lowercase
VALUES = digits + "?"  # a question is a key with "?" for its value

_QUESTION_MARK = VALUES.index("?")
_QUESTIONS = 8  # after each list of pairs that is drawn
_HELD_OUT_ONE_IN = 8  # lists


class Lookup(Puzzle):
    """Read pairs such as "k7", a pair a token, and then give the value of a key: "k?"."""

    name = "lookup"
    shape = "many_to_one"
    input = Numbers(features=len(KEYS) + len(VALUES))  # a one-hot key, then a one-hot value
    classes: ClassVar[list[str]] = list(digits)
    examples = ("k7 b2 s9 e4 m1 t6 e?", "k7 b2 k?", "a3 w8 h5 r0 d2 p6 k7 b2 s9 e4 m1 t6 w?")
    difficulties = (1, 2, 4, 8, 12, 16, 20, 24)  # pairs
    solved, failed = 0.85, 0.4

    def batches(self, model: Model, recipe: Recipe) -> Iterator[Batch]:
        stream = np.random.RandomState(recipe.seed)
        while True:
            pairs = stream.randint(self.difficulties[0], self.difficulties[-1] + 1)
            yield _lists(stream, pairs, _BATCH, held_out=False)

    @cached_property
    def held_out(self) -> dict[int, Batch]:
        """By the number of pairs."""
        stream = np.random.RandomState(_HELD_OUT_SEED)
        return {
            pairs: _lists(stream, pairs, _HELD_OUT_LISTS, held_out=True)
            for pairs in self.difficulties
        }

    def by_difficulty(self, model: Model) -> dict[int, float]:
        return {
            pairs: _is_right(model, batch)[-_QUESTIONS:].mean().item()
            for pairs, batch in self.held_out.items()
        }

    def tokens(self, text: str) -> list[str]:
        letters = _without_separators(text).lower()
        tokens = re.findall(r".[0-9?]*", letters)  # so that "k12" is refused whole
        for token in tokens:
            if len(token) != 2 or token[0] not in KEYS or token[1] not in VALUES:
                raise RnnvizError("not_a_pair", token=token)
        if "".join(tokens).count("?") != 1 or not letters.endswith("?"):
            raise RnnvizError("one_question")
        *keys, asked = (token[0] for token in tokens)
        if repeated := [key for key in keys if keys.count(key) > 1]:
            raise RnnvizError("key_twice", letter=repeated[0])
        if asked not in keys:
            raise RnnvizError("no_such_key", letter=asked)
        return tokens

    def inputs(self, tokens: list[str]) -> Tensor:
        keys = torch.tensor([[KEYS.index(token[0])] for token in tokens])
        values = torch.tensor([[VALUES.index(token[1])] for token in tokens])
        return _vectors(keys, values)

    def answer(self, tokens: list[str]) -> str:
        asked = tokens[-1][0]
        return next(token[1] for token in tokens if token[0] == asked)

    def example_series(self) -> tuple[list[str], Tensor]:
        tokens = self.tokens(self.examples[0])
        return tokens, self.inputs(tokens)[:, 0].double()


def _pairs(
    stream: np.random.RandomState, pairs: int, count: int, *, held_out: bool
) -> tuple[np.ndarray, np.ndarray]:
    """The keys and the values of `count` lists, each [pairs, count]. No list has a key twice.

    A list is held out if its keys and values add up to a multiple of `_HELD_OUT_ONE_IN`. So
    training never meets a held-out list, in any order of its pairs.
    """
    shuffled_keys = stream.rand(len(KEYS), count).argsort(0)
    keys = shuffled_keys[:pairs]
    values = stream.randint(len(digits), size=(pairs, count))
    # Draw each list's first value again, among the digits that give it the right kind of sum.
    rest = keys.sum(0) + values[1:].sum(0)
    sums = rest + np.arange(len(digits))[:, None]  # [digits, count]
    fits = (sums % _HELD_OUT_ONE_IN == 0) == held_out
    lots = np.where(fits, stream.rand(*fits.shape), -1)  # the digit with the highest lot is taken
    values[0] = lots.argmax(0)
    return keys, values


def _lists(stream: np.random.RandomState, pairs: int, count: int, *, held_out: bool) -> Batch:
    """Each list is followed by questions about it, and only those are scored."""
    keys, values = _pairs(stream, pairs, count, held_out=held_out)
    asked = stream.randint(pairs, size=(_QUESTIONS, count))  # which pair of its list
    answers = np.take_along_axis(values, asked, 0)
    all_keys = np.vstack([keys, np.take_along_axis(keys, asked, 0)])
    all_values = np.vstack([values, np.full_like(answers, _QUESTION_MARK)])
    targets = np.vstack([np.full_like(values, UNSCORED), answers])
    vectors = _vectors(torch.from_numpy(all_keys).long(), torch.from_numpy(all_values).long())
    lengths = torch.full((count,), len(vectors))
    return Batch(vectors, torch.from_numpy(targets).long(), lengths)


def _vectors(keys: Tensor, values: Tensor) -> Tensor:
    return torch.cat([one_hot(keys, len(KEYS)), one_hot(values, len(VALUES))], -1).float()
