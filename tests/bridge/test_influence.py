import copy
import itertools
import random

import numpy as np
import pytest
import torch
from torch import nn

import rnnviz
from tests.helpers import close, refusal


@pytest.fixture(autouse=True)
def _seeded():
    torch.manual_seed(0)


def by_hand(of_one, sequences):
    """One sequence at a time, with the step of every other."""
    batch, steps = sequences.shape[:2]
    found = torch.zeros(batch, steps)
    for (row, other), step in itertools.product(
        itertools.permutations(range(batch), 2), range(steps)
    ):
        changed = sequences[row].clone()
        changed[step] = sequences[other, step]
        found[row, step] += (of_one(changed) - of_one(sequences[row])).detach().norm() / (batch - 1)
    return found


@pytest.mark.parametrize("steps", [3, 4])  # 4 is also the batch's size, and the layer's
@pytest.mark.parametrize("step_axis", [0, 1])
@pytest.mark.parametrize("result", ["every step", "last step", "h_n"])
def test_it_is_the_mean_distance_of_the_output(steps, step_axis, result):
    gru, x = nn.GRU(2, 4, batch_first=step_axis == 1), torch.randn(4, steps, 2)

    def function(inputs):
        output, h_n = gru(inputs)
        return {"every step": output, "last step": h_n[0], "h_n": h_n}[result]

    found = rnnviz.influence(function, x.movedim(1, step_axis), step_axis=step_axis)
    close(found, by_hand(function, x), 1e-5)


@pytest.mark.parametrize("dtype", [torch.long, torch.uint8, torch.bool, torch.bfloat16])
def test_only_a_step_that_really_differs_stands_in(dtype):
    ids = torch.zeros(40, 3, dtype=dtype)
    ids[17, :2] = 1
    assert rnnviz.influence(lambda x: x[:, 1:].sum(1), ids).tolist() == [[0, 1, 0]] * 40


def test_the_distance_between_complex_outputs_is_real():
    x = torch.randn(4, 6)
    found = rnnviz.influence(torch.fft.rfft, x)
    assert found.dtype == x.dtype
    close(found, by_hand(torch.fft.rfft, x), 1e-5)


def test_the_axis_may_be_a_number_of_numpys():
    x = torch.randn(4, 3)
    close(rnnviz.influence(torch.tanh, x, step_axis=np.int64(1)), by_hand(torch.tanh, x), 1e-5)


class Noisy(nn.Module):
    """It reads its first two steps."""

    def __init__(self):
        super().__init__()
        self.embedding = nn.Embedding(9, 4)
        self.lstm = nn.LSTM(4, 4, 2, dropout=0.5, batch_first=True)
        self.head = nn.Sequential(nn.BatchNorm1d(4), nn.Dropout(0.5), nn.Linear(4, 2))

    def forward(self, ids):
        return self.head(self.lstm(self.embedding(ids))[0][:, 1])


def test_a_model_in_training_runs_as_in_eval_mode_and_is_left_as_it_was():
    model, ids = Noisy(), torch.randint(9, (6, 4))
    model.embedding.eval()
    twin, given, state = copy.deepcopy(model), ids.clone(), torch.get_rng_state()
    found = rnnviz.influence(lambda x: model(x.add_(1).sub_(1)) + x.zero_()[:, :1], ids)
    assert ids.equal(given) and torch.get_rng_state().equal(state) and not found.requires_grad
    assert [m.training for m in model.modules()] == [m.training for m in twin.modules()]
    assert all(map(torch.equal, model.state_dict().values(), twin.state_dict().values()))
    assert found[:, :2].all() and not found[:, 2:].any()
    assert found.equal(rnnviz.influence(twin.eval(), ids))


def test_an_error_in_the_function_leaves_nothing_behind():
    model = Noisy()
    with pytest.raises(IndexError):
        rnnviz.influence(model, 10 + torch.arange(8).view(2, 4))
    model(torch.ones(2, 4, dtype=torch.long))
    assert all(part.training for part in model.modules())


def test_noise_that_no_mode_turns_off_is_not_influence():
    def function(x):
        return nn.functional.dropout(x[:, 0], 0.1)

    x = torch.randn(5, 3, 8)
    found = rnnviz.influence(function, x)
    assert found[:, 0].all() and not found[:, 1:].any()
    torch.manual_seed(1)
    assert found.equal(rnnviz.influence(function, x))


def test_masked_scores_and_missing_inputs():
    x = torch.tensor([[1, torch.nan], [4, torch.nan], [4, 2]])
    found = rnnviz.influence(lambda x: x.nan_to_num() + torch.tensor([0, -torch.inf]), x)
    assert found.tolist() == [[3, 0]] * 3


def test_the_calls_grow_only_with_the_steps():
    calls = []
    for batch, steps in [(8, 10), (80, 10), (8, 100)]:
        seen = []
        rnnviz.influence(lambda x, seen=seen: seen.append(0) or x, torch.randn(batch, steps))
        calls.append(len(seen))
    assert calls[0] == calls[1] and calls[2] <= 10 * calls[0]


X = torch.arange(24.0).view(4, 3, 2) / 24


@pytest.mark.parametrize(
    ("function", "inputs", "step_axis", "key"),
    [
        ("model", X, 1, "function"),
        (torch.tanh, X, 2, "axis"),
        (torch.tanh, X, 1.0, "axis"),
        (torch.tanh, X.tolist(), 1, "inputs"),
        (torch.tanh, X.flatten(), 1, "inputs"),
        (torch.tanh, X[:, :0], 1, "inputs"),
        (torch.tanh, X[:1], 1, "batch"),
        (torch.tanh, X[:, :1], 0, "batch"),
        (torch.tanh, torch.ones(4, 3), 1, "batch"),
        (nn.GRU(2, 2), X, 0, "output"),
        (torch.sum, X, 1, "output"),
        (lambda x: x.flatten(0, 1), X, 1, "output"),
        (lambda x: x[:, : 1 + int(x[0, 0, 0] > 0)], X, 1, "output"),
        (torch.zeros_like, X[:3], 0, "ambiguous"),
        (lambda x: x.cumsum(0), X, 1, "mixed"),  # as a module without batch_first does
        (lambda x: x + random.random(), X, 1, "unsteady"),
        (lambda x: x / 0, X, 1, "not_finite"),
    ],
)
def test_refusals(function, inputs, step_axis, key):
    with refusal(f"influence_{key}"):
        rnnviz.influence(function, inputs, step_axis=step_axis)
