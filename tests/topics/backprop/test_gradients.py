"""Every gradient against autograd on PyTorch's own cells and modules."""

from dataclasses import replace
from itertools import product

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from torch import nn
from torch.nn.functional import cross_entropy

import rnnviz
from rnnviz.core.heads import OutputLayer
from rnnviz.core.layers import FeedforwardLayers
from rnnviz.core.modules import state_dict
from rnnviz.core.network import Network
from rnnviz.core.trace import Place, Trace
from rnnviz.topics.backprop.gradient import backpropagate, truncation_cuts
from tests.oracles import KINDS, close, modules_and_inputs, parts, random_state, step_module

TOLERANCE = 1e-10


def headed(trace):
    head = nn.Linear(trace.network.layers.output_size, 3).double()
    layer = OutputLayer(list("abc"), head.weight.detach().T, head.bias.detach())
    return replace(trace, head=layer), head


def loss_of(sources):
    return lambda scores: cross_entropy(scores[sources], torch.tensor(sources) % 3)


def gradient_of(trace, sent=None, truncate=0):
    steps = len(trace.tokens)
    sources = list(range(steps)) if sent is None else [sent]
    cuts = truncation_cuts(trace.network, steps, sent, truncate)
    return backpropagate(trace, loss_of(sources), sources, cuts)


def truncated_loop(module, x, initial, sent, truncate):
    """PyTorch's cells, with a copy of the weights for each step, and `.detach()` at the cuts."""
    directions = 2 if module.bidirectional else 1
    steps = range(len(x))
    x = x.unsqueeze(1)  # without a batch, nn.LSTMCell returns a copy of the C_t that H_t read
    cells, states = {}, {}
    for layer in range(module.num_layers):
        for direction in range(directions):
            order = list(steps[::-1] if direction else steps)
            end = len(x) if sent is None else order.index(sent) + 1
            cuts = {*range(end, 0, -truncate), *range(end, len(x), truncate)} if truncate else ()
            state = [part[[layer * directions + direction]] for part in parts(initial).values()]
            for position, step in enumerate(order):
                if position in cuts:
                    state = [part.detach() for part in state]
                at = Place(layer, direction, step)
                cells[at] = step_module(module, layer, direction)
                states[at] = parts(cells[at](x[step], tuple(state) if state[1:] else state[0]))
                state = list(states[at].values())
                for part in state:
                    part.retain_grad()
        x = [torch.cat([states[layer, d, s]["h"] for d in range(directions)], 1) for s in steps]
    return torch.cat(x), cells, states


def same_weight_gradients(gradient, module):
    """One bias here is two there, and each of the two has that one's gradient."""
    ours = state_dict(gradient.weights)
    for name, weight in module.named_parameters():
        found = ours[name]
        if "bias_hh" in name:
            shared = 2 * module.hidden_size if isinstance(module, nn.GRU) else len(found)
            assert not found[:shared].any()
            found = torch.cat([ours[name.replace("hh", "ih")][:shared], found[shared:]])
        close(found, weight.grad, TOLERANCE)


@settings(max_examples=30)
@given(modules_and_inputs(largest=5), st.integers(0, 3), st.sampled_from([None, 0, 1, 2, 3, 4]))
def test_states_and_shares_are_those_of_pytorchs_cells(case, truncate, sent):
    module, x = case
    sent = None if sent is None else sent % len(x)
    initial = random_state(module)
    trace, head = headed(rnnviz.trace(module, x, state=initial))
    gradient = gradient_of(trace, sent, truncate)
    output, cells, states = truncated_loop(module, x, initial, sent, truncate)
    loss_of(gradient.sources)(head(output)).backward()
    cell = trace.network.cell
    for at, state in states.items():
        for name, value in state.items():
            close(gradient[name][at], value.grad[0], TOLERANCE)
        previous = gradient.trace.previous("h", at)
        shares = [previous.outer(gradient.at_memory[block][at]) for block in cell.block_names]
        close(torch.cat(shares, 1), cells[at].weight_hh.grad.T, TOLERANCE)
    for layer, direction in {at[:2] for at in cells}:
        of_pass = [one for at, one in cells.items() if at[:2] == (layer, direction)]
        weights = gradient.weights.weights[layer][direction]
        close(weights["w_hh"], sum(one.weight_hh.grad for one in of_pass).T, TOLERANCE)
        close(weights["w_xh"], sum(one.weight_ih.grad for one in of_pass).T, TOLERANCE)


@settings(max_examples=20)
@given(modules_and_inputs(largest=5))
def test_weight_gradients_are_those_of_pytorchs_module(case):
    module, x = case
    trace, head = headed(rnnviz.trace(module, x))
    gradient = gradient_of(trace)
    scores = head(module(x)[0])
    scores.retain_grad()
    loss_of(gradient.sources)(scores).backward()
    same_weight_gradients(gradient, module)
    close(gradient.scores, scores.grad, TOLERANCE)


@pytest.mark.parametrize(("kind", "window"), list(product(KINDS, [0, 1])))
def test_a_feedforward_network_gets_nothing_from_the_next_step(kind, window):
    torch.manual_seed(0)
    module = KINDS[kind](2 * (2 * window + 1), 3, 2).double()
    x = torch.randn(4, 2, dtype=torch.float64)
    padded = nn.functional.pad(x, (0, 0, window, window))
    windows = torch.stack([padded[t : t + 2 * window + 1].flatten() for t in range(4)])
    recurrent = rnnviz.trace(module, windows).network
    sizes = recurrent.layers.model_dump(exclude={"kind"})
    network = Network(FeedforwardLayers(**sizes, window=window), recurrent.weights)
    trace, head = headed(Trace.run(network, x, list("abcd")))
    gradient = gradient_of(trace, truncate=2)
    output = module(windows.unsqueeze(0))[0][0]
    output.retain_grad()
    loss_of(gradient.sources)(head(output)).backward()
    same_weight_gradients(gradient, module)
    close(gradient["h"][-1, 0], output.grad, TOLERANCE)
    assert not gradient.from_next["h"].any()
    assert not gradient.cuts.any()


def deep_gradient(kind, truncate=0):
    torch.manual_seed(1)
    module = KINDS[kind](2, 3, 2, bidirectional=True).double()
    trace, _ = headed(rnnviz.trace(module, torch.randn(5, 2, dtype=torch.float64)))
    return gradient_of(trace, truncate=truncate)


@pytest.mark.parametrize(("kind", "truncate"), list(product(KINDS, [0, 2])))
def test_the_parts_add_up(kind, truncate):
    gradient = deep_gradient(kind, truncate)
    cell = gradient.trace.network.cell
    for name in cell.carries:
        close(gradient.own[name] + gradient.from_next[name], gradient[name])
    for block in cell.block_names:
        close(gradient[block] * gradient.slopes[block], gradient.totals[block])
    top = gradient.scores @ gradient.trace.head.w_hq.T
    close(torch.cat(gradient.own["h"][-1].unbind(), 1), top)
    handed_back = gradient.direct | {"h": gradient.direct["h"] + sum(gradient.through.values())}
    for at in map(Place._make, product(range(2), range(2), range(5))):
        if 0 <= at.previous.step < 5:
            for name in cell.carries:
                arrives = not gradient.cuts[at.direction, at.step]
                close(gradient.from_next[name][at.previous], handed_back[name][at] * arrives)


def test_the_gates_follow_the_textbooks_equations():
    lstm = deep_gradient("lstm")
    trace = lstm.trace
    close(lstm.direct["c"], trace["f"] * lstm["c"])
    close(lstm.own["c"], lstm["h"] * trace["o"] * (1 - trace["c"].tanh() ** 2))
    close(lstm["o"], lstm["h"] * trace["c"].tanh())
    close(lstm["i"], lstm["c"] * trace["g"])
    assert not lstm.direct["h"].any()
    gru = deep_gradient("gru")
    close(gru.direct["h"], gru.trace["z"] * gru["h"])
    close(gru["n"], (1 - gru.trace["z"]) * gru["h"])
    close(gru.at_memory["n"], gru.trace["r"] * gru.totals["n"])


@pytest.mark.parametrize("kind", KINDS)
def test_finite_differences(kind):
    gradient = deep_gradient(kind)
    trace = gradient.trace
    nudge = 1e-6

    def loss_with(layer, direction, entry, change):
        network = trace.network.copy()
        network.weights[layer][direction]["w_hh"][entry] += change
        output = Trace.run(network, trace.inputs, trace.tokens).output
        return loss_of(gradient.sources)(trace.head.scores(output))

    for layer, direction, entry in product(range(2), range(2), [(0, 0), (1, 2), (2, -1)]):
        rise = loss_with(layer, direction, entry, nudge) - loss_with(
            layer, direction, entry, -nudge
        )
        close(gradient.weights.weights[layer][direction]["w_hh"][entry], rise / (2 * nudge), 1e-8)
