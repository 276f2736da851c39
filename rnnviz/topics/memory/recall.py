"""Remembering: name the first symbol after a delay full of distractions.

`Recall` compares cells on it, and `experiments.py` ways of training.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

import numpy as np
import torch
from torch import Tensor

from rnnviz.arrays import Array
from rnnviz.core.cell import DenseCell
from rnnviz.core.heads import Tags
from rnnviz.core.model import Model
from rnnviz.core.spec import OneHot, Spec
from rnnviz.text.vocabulary import Vocabulary
from rnnviz.training.task import (
    GRU,
    LSTM,
    PLAIN_RNN,
    UNSCORED,
    WINDOW,
    Batch,
    Contender,
    E_co,
    Evaluation,
    Recipe,
    Task,
    Trial,
)

SYMBOLS = "ABCD"
DISTRACTIONS = "1234"
BATCH = 32  # sequences
SOLVED = 0.95  # the accuracy that counts as remembering
SEEDS = 3
KEEP_BIAS = 3.0  # where the gate that keeps the old state starts: σ(3) keeps 95% a step
RECALL_FAMILY = "toy-recall"  # the models that Train's default settings give
SHIPPED_DELAY = 20  # at which they were trained, which their files don't record

_HELD_OUT = 256  # sequences


class Remembering(Task[E_co]):
    """The sequences and the score, whichever networks are compared on them."""

    shape = "many_to_one"
    side_by_side = False

    def spec(self, network: Contender, recipe: Recipe) -> Spec:
        return Spec(
            input=OneHot(vocabulary=Vocabulary(entries=[*SYMBOLS, *DISTRACTIONS], split="chars")),
            layers=network.layers(recipe),
            head=Tags(classes=list(SYMBOLS)),
            training=self.recipe_for(network, recipe).record(),
        )

    def batches(self, model: Model, recipe: Recipe) -> Iterator[Batch]:
        stream = np.random.RandomState(recipe.seed)
        _sequences(stream, recipe.delay, _HELD_OUT)  # the stream's first are held out
        while True:
            yield _sequences(stream, recipe.delay, BATCH)

    def held_out(self, recipe: Recipe, count: int = _HELD_OUT) -> Batch:
        return _sequences(np.random.RandomState(recipe.seed), recipe.delay, count)

    @torch.no_grad()
    def accuracy(self, model: Model, batch: Batch) -> float:
        scores = model(model.embed(batch.inputs), batch.lengths)  # [steps, batch, symbols]
        right: Tensor = scores[-1].argmax(-1) == batch.targets[-1]
        return right.double().mean().item()

    def input_gradient_norms(self, model: Model, batch: Batch, truncate: int) -> Array:
        """[steps]: the mean length of ∂loss/∂X_t for one sequence, last step first."""
        weights = {name: values.double() for name, values in model.state_dict().items()}
        exact = Model(model.spec, weights)  # in float64, or it would vanish
        x = exact.embed(batch.inputs).requires_grad_()  # [steps, batch, features]
        loss = self.loss(exact, batch._replace(first_inputs=exact.first_inputs(x)), truncate)
        (gradient,) = torch.autograd.grad(loss, x)
        # The loss is a mean over the batch, so this sum is a mean over the sequences.
        return np.asarray(gradient.norm(dim=-1).sum(1).flip(0).numpy())

    def example(self, recipe: Recipe) -> str:
        return example_text("B", recipe.delay)


def example_text(symbol: str, delay: int) -> str:
    return symbol + "".join(np.random.RandomState(0).choice(list(DISTRACTIONS), delay))


def _sequences(stream: np.random.RandomState, delay: int, count: int) -> Batch:
    """Each is a symbol and then `delay` distractions. Only its last step is scored."""
    steps = delay + 1
    symbols = torch.arange(count) % len(SYMBOLS)
    distractions = stream.randint(len(DISTRACTIONS), size=(steps, count, 1))
    ids = torch.from_numpy(len(SYMBOLS) + distractions)  # [steps, batch, 1]
    ids[0, :, 0] = symbols
    targets = torch.full((steps, count), UNSCORED)
    targets[-1] = symbols
    return Batch(ids, targets, torch.full((count,), steps))


@dataclass(frozen=True)
class RecallEvaluation(Evaluation):
    """The score is the share of sequences whose symbol was named."""

    gradient: Array  # as `Remembering.input_gradient_norms` gives it


class Recall(Remembering[RecallEvaluation]):
    networks = (WINDOW, PLAIN_RNN, GRU, LSTM)
    ignores = ("cell",)

    def initial_model(self, spec: Spec, seed: int) -> Model:
        """A gated cell starts out keeping its state."""
        model = super().initial_model(spec, seed)
        cell = spec.layers.cell
        if isinstance(cell, DenseCell) and cell.keep_gate is not None:
            gate = cell.columns(cell.keep_gate, spec.layers.hidden)
            for name, parameter in model.rnn.named_parameters():
                if name.startswith("bias_ih"):
                    parameter.data[gate] = KEEP_BIAS
                elif name.startswith("bias_hh"):
                    parameter.data[gate] = 0
        return model

    def evaluate(self, model: Model, recipe: Recipe) -> RecallEvaluation:
        batch = self.held_out(recipe)
        gradient = self.input_gradient_norms(model, batch, recipe.truncate)
        return RecallEvaluation(self.accuracy(model, batch), gradient)

    def trials(self, recipe: Recipe) -> list[Trial]:
        """Every network, at several delays, from several seeds."""
        seeds = recipe.seeds(SEEDS)
        return [
            Trial(network, recipe._replace(seed=seed, delay=delay))
            for seed, delay, network in product(seeds, _delays(recipe), self.networks)
        ]

    def checkpoint_steps(self, recipe: Recipe) -> set[int]:
        return {0, recipe.steps}


def _delays(recipe: Recipe) -> list[int]:
    """The window's own reach, and a quarter, a half and all of the delay."""
    longest = recipe.delay
    reach = min(recipe.window, longest)
    return sorted({reach, math.ceil(longest / 4), math.ceil(longest / 2), longest})
