"""Four taggers, trained side by side on the same sentences."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch

from rnnviz.core.cells import Cell
from rnnviz.core.model import Model, Spec
from rnnviz.errors import RnnvizError
from rnnviz.learn.data import batches, describe, encode, groups, padded
from rnnviz.learn.fit import fit, untrained
from rnnviz.learn.grammar import Corpus
from rnnviz.text.features import Reading

TAGGERS = ("feedforward", "window", "rnn", "birnn")
BATCH_TOKENS = 8000  # the built-in grammars fit in one batch
_CHECKPOINTS = 15
_KEPT_WEIGHTS = 500_000  # numbers, over all of a run's earlier checkpoints


class Recipe(NamedTuple):
    cell: Cell
    layers: int
    hidden: int
    window: int
    rate: float
    steps: int
    seed: int


class Checkpoint(NamedTuple):
    network: str
    step: int
    loss: float
    accuracy: float  # on the held-out sentences
    hard_accuracy: float  # on their ambiguous tokens, or on all if none is
    weights: dict[str, np.ndarray] | None
    diverged: bool = False  # just after this step


def specs(recipe: Recipe, corpus: Corpus, reading: Reading) -> dict[str, Spec]:
    record = recipe._asdict() | {"sentences": len(corpus.training), "torch": str(torch.__version__)}
    shared = describe(corpus.training, reading) | {"layers": recipe.layers, "hidden": recipe.hidden}
    kinds: dict[str, dict[str, Any]] = {
        "feedforward": {"recurrent": False},
        "window": {"recurrent": False, "window": recipe.window},
        "rnn": {"cell": recipe.cell},
        "birnn": {"cell": recipe.cell, "bi": True},
    }
    return {name: Spec(**shared, **kind, training=record) for name, kind in kinds.items()}


def restored(spec: Spec, checkpoints: Sequence[Checkpoint], step: int | None = None) -> Model:
    """The model at the last checkpoint, up to `step`, that kept its weights."""
    kept = [c.weights for c in checkpoints if c.weights and (step is None or c.step <= step)]
    return Model(spec, {name: torch.from_numpy(values) for name, values in kept[-1].items()})


def work(networks: dict[str, Spec], recipe: Recipe, corpus: Corpus) -> float:
    """Multiply-adds of the forward passes, or their equal in time."""
    lengths = [len(sentence.tokens) for sentence in corpus.training]
    tokens, longest = min(sum(lengths), BATCH_TOKENS), max(lengths)
    scored = _CHECKPOINTS * sum(len(sentence.tokens) for sentence in corpus.held_out) / 2
    total = 0.0
    for spec in networks.values():
        a_token = spec.recurrent_parameters + (spec.outputs + 30) * len(spec.tags) + 2000
        a_step = 20 * spec.parameters + spec.recurrent * spec.layers * (1 + spec.bi) * longest * 400_000
        total += (recipe.steps * tokens + scored) * a_token + recipe.steps * a_step
    return total


def race(networks: dict[str, Spec], recipe: Recipe, corpus: Corpus) -> Iterator[list[Checkpoint]]:
    """The networks take turns, and each round of checkpoints is yielded together."""
    every = -(-recipe.steps // _CHECKPOINTS)
    keep_all = _CHECKPOINTS * sum(spec.parameters for spec in networks.values()) <= _KEPT_WEIGHTS
    runs = [_run(name, spec, recipe, corpus, every, keep_all) for name, spec in networks.items()]
    while found := [checkpoint for run in runs if (checkpoint := next(run, None))]:
        yield found


def _run(name: str, spec: Spec, recipe: Recipe, corpus: Corpus, every: int, keep_all: bool) -> Iterator[Checkpoint]:
    model = untrained(spec, recipe.seed)
    exam = _Exam(model, corpus)

    def checkpoint(step: int, loss: float, *, keep: bool, diverged: bool = False) -> Checkpoint:
        weights = {key: value.numpy().copy() for key, value in model.state_dict().items()} if keep else None
        return Checkpoint(name, step, loss, *exam.marks(), weights, diverged)

    losses = fit(model, batches(model, corpus.training, BATCH_TOKENS, recipe.seed), recipe.steps, recipe.rate)
    step, loss = 0, 0.0
    try:
        for step, loss in enumerate(losses):
            if step % every == 0 or step == recipe.steps:
                yield checkpoint(step, loss, keep=keep_all or step in (0, recipe.steps))
    except RnnvizError:
        yield checkpoint(step, loss, keep=True, diverged=True)


class _Exam:
    """The held-out sentences, encoded once."""

    def __init__(self, model: Model, corpus: Corpus) -> None:
        sentences, index = corpus.held_out, {tag: i for i, tag in enumerate(model.spec.tags)}
        ids = encode(model, [sentence.tokens for sentence in sentences])
        # For each token: its tag (-2 if training never showed it), and 1 if it is ambiguous. Padding is -1.
        keys = [
            torch.tensor([[index.get(tag, -2), token in corpus.ambiguous] for token, tag in zip(*s, strict=True)])
            for s in sentences
        ]
        found = groups(np.array([len(rows) for rows in ids]), BATCH_TOKENS)
        self.model, self.parts = model, [(*padded(ids, group), padded(keys, group)[0]) for group in found]

    @torch.no_grad()
    def marks(self) -> tuple[float, float]:
        right, kinds = [], []
        for ids, lengths, key in self.parts:
            right.append((self.model(self.model.embed(ids), lengths).argmax(-1) == key[..., 0]).flatten())
            kinds.append(key[..., 1].flatten())
        hit, kind = torch.cat(right).double(), torch.cat(kinds)
        every = hit[kind >= 0].mean().item()
        return every, hit[kind == 1].mean().item() if (kind == 1).any() else every
