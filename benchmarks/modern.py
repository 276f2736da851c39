"""Parity and lookup: each network's step beside a bare PyTorch loop's, and the claims on ten seeds.

With the argument `steps` or `claims`, only that half is measured.
"""

import sys
from collections.abc import Iterator
from itertools import islice

import torch
from torch import Tensor
from torch.nn import functional as F

from benchmarks.tasks import default_runs, report_claim, report_steps_on
from rnnviz.core.model import Model
from rnnviz.topics.modern.networks import positions
from rnnviz.topics.modern.tasks import Lookup, Parity, Puzzle
from rnnviz.topics.tasks import Training
from rnnviz.training.task import Batch

SOLVERS = {"parity": ("gru", "signed"), "lookup": ("linear", "transformer")}

_TIMED_STEPS = 100

Parameters = dict[str, Tensor]


def bare_recurrence(own: Parameters, x: Tensor, *, signed: bool) -> Tensor:
    gate, candidate = F.linear(x, own["weight_ih_l0"], own["bias_ih_l0"]).chunk(2, -1)
    a = gate.clamp(-1, 1) if signed else gate.sigmoid()
    b = (1 - a) * candidate.tanh()
    states = [torch.zeros_like(a[0])]
    for a_t, b_t in zip(a, b, strict=True):
        states.append(torch.addcmul(b_t, a_t, states[-1]))
    return torch.stack(states[1:])


def bare_linear_attention(own: Parameters, x: Tensor) -> Tensor:
    q, k, v = F.linear(x.transpose(0, 1), own["w_qkv_l0"]).chunk(3, -1)
    return F.layer_norm((q @ k.mT).tril() @ v, v.shape[-1:]).transpose(0, 1)


def bare_transformer(own: Parameters, x: Tensor, depth: int, places: Tensor) -> Tensor:
    width = len(own["w_in_l0"])
    x = (width**0.5 * F.linear(x, own["w_in_l0"]) + places[: len(x)]).transpose(0, 1)
    for n in range(depth):
        q, k, v = F.linear(F.layer_norm(x, [width]), own[f"w_qkv_l{n}"]).chunk(3, -1)
        x = x + F.scaled_dot_product_attention(q, k, v, is_causal=True)
        wide = F.linear(F.layer_norm(x, [width]), own[f"w_up_l{n}"], own[f"b_up_l{n}"]).relu()
        x = x + F.linear(wide, own[f"w_down_l{n}"])
    states: Tensor = x.transpose(0, 1)
    return states


def bare_losses(model: Model, batches: Iterator[Batch]) -> Iterator[Tensor]:
    assert model.head is not None
    layers = model.spec.layers
    kind: str = layers.kind
    own: Parameters = dict(model.rnn.named_parameters())
    places = positions(64, layers.hidden)
    for batch in batches:
        x = model.embed(batch.inputs)
        if kind == "transformer":
            states = bare_transformer(own, x, layers.depth, places)
        elif kind == "linear_attention":
            states = bare_linear_attention(own, x)
        elif layers.cell_name == "gru":
            states, _ = model.rnn(x)
        else:
            states = bare_recurrence(own, x, signed=kind == "signed")
        yield F.cross_entropy(model.head(states).flatten(0, 1), batch.targets.flatten())


def measure_steps(task: Puzzle) -> None:
    recipe = Training(task=task.name, steps=_TIMED_STEPS).recipe
    for network in task.networks:
        model = task.initial_model(task.spec(network, recipe), 0)
        drawn = sorted(islice(task.batches(model, recipe), 51), key=lambda batch: len(batch.inputs))
        batch = drawn[len(drawn) // 2]  # of the median length
        torch.testing.assert_close(next(bare_losses(model, iter([batch]))), task.loss(model, batch))
        report_steps_on(batch, task, network, recipe, bare_losses)


def measure_claim(task: Puzzle) -> None:
    holds = []
    for run in default_runs(Training(task=task.name), task):
        scores = {network: last.evaluation.score for network, last in run.latest().items()}
        print(f"seed {run.recipe.seed}:", *(f"{name} {s:.1%}" for name, s in scores.items()))
        expected = ["solved" if name in SOLVERS[task.name] else "failed" for name in scores]
        holds.append([task.outcome(score) for score in scores.values()] == expected)
    report_claim(f"just {' and '.join(SOLVERS[task.name])} solve {task.name}", holds)


def main() -> None:
    torch.set_num_threads(1)
    for half, measure in {"steps": measure_steps, "claims": measure_claim}.items():
        if sys.argv[1:] in ([], [half]):
            for task in (Parity(), Lookup()):
                print(task.name)
                measure(task)


if __name__ == "__main__":
    main()
