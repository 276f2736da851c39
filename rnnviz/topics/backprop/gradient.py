"""Backpropagation through time: a loss's gradient at every quantity, and the parts it is made of.

Autograd goes back through `scan`, and gives the gradient at every state. It gives a tensor only the
sum over all its uses, so a hook hands each step a copy, whose gradient is that of the one path.
The parts within a step then come from that step alone.
"""

from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor

from rnnviz.core.cell import DenseCell, State, input_share, memory_share
from rnnviz.core.network import Network, outputs
from rnnviz.core.scan import cuts_every, truncation
from rnnviz.core.trace import Place, Trace
from rnnviz.topics.states.geometry import reading_order

ByName = dict[str, Tensor]  # each [layers, directions, steps, hidden], like a trace's

# An activation's derivative, from the value that it gave
SLOPES: dict[str, Callable[[Tensor], Tensor]] = {
    "sigmoid": lambda value: value * (1 - value),
    "tanh": lambda value: 1 - value * value,
    "relu": lambda value: (value > 0).to(value.dtype),
}


@dataclass(frozen=True, eq=False)
class Gradient:
    """Of one loss L on one trace. `gradient["h"]` is ∂L/∂H_t, and so for every quantity."""

    trace: Trace
    sources: list[int]  # the steps whose loss is sent back
    cuts: Tensor  # [directions, steps]: true where truncation lets a step hand nothing back
    values: ByName  # ∂L/∂v, for each quantity v
    # The two parts of a carried state's gradient: own + from_next = values
    own: ByName  # H_t: from the output, or the layer above. C_t: through H_t.
    from_next: ByName  # from the step that read this state
    # What a step hands back, unless it is cut off. They add up to the earlier step's `from_next`.
    through: ByName  # to H_{t-1}, through each block's part of W_hh, if there is one
    direct: ByName  # past all weights, such as F_t ⊙ ∂L/∂C_t
    # For each block
    totals: ByName  # at its sum, before the activation: values ⊙ slopes
    slopes: ByName  # α′ there
    # At H_{t-1} W_hh + b_hh. It is `totals`, unless a gate resets the block.
    at_memory: ByName  # A step's share of ∂L/∂W_hh is H_{t-1}ᵀ times this.
    scores: Tensor  # ∂L/∂O_t, [steps, classes]
    weights: Network  # each weight's gradient, in that weight's place

    def __getitem__(self, name: str) -> Tensor:
        return self.values[name]

    @property
    def nbytes(self) -> int:
        parts = [self.values, self.own, self.from_next, self.through, self.direct]
        parts += [self.totals, self.slopes, self.at_memory, self.trace.values]
        tensors = [tensor for by_name in parts for tensor in by_name.values()]
        tensors += [self.scores, *self.weights.tensors()]
        tensors += self.trace.network.tensors()
        return sum(tensor.nbytes for tensor in tensors)


@torch.inference_mode(False)
@torch.enable_grad()
def backpropagate(
    trace: Trace, loss: Callable[[Tensor], Tensor], sources: list[int], cuts: Tensor
) -> Gradient:
    """`loss` gets the head's scores, [steps, classes], and reads those of the steps `sources`."""
    cell = trace.network.dense_cell
    network = trace.network.map(leaf)
    at_scores, from_above, from_next = _through_time(trace, network, loss, cuts)

    # Every place's step again, as one batch, from its two shares
    from_input, from_memory, previous = _step_inputs(trace)
    state = cell.combine(from_input, from_memory, previous)
    at_h = from_above + from_next["h"]
    through_h = _send_back(state, {"h": at_h}, to={name: state[name] for name in cell.carries})
    arriving = from_next | {"h": at_h}
    at_shares = _send_back(state, arriving, to={"input": from_input, "memory": from_memory})
    at_memory = _by_block(cell, at_shares["memory"])
    w_hh = _by_block(cell, _every_w_hh(trace.network)) if cell.has_w_hh else {}
    return Gradient(
        trace=trace,
        sources=sources,
        cuts=cuts,
        values=_send_back(state, arriving, to=state),
        own=through_h | {"h": from_above},
        from_next=from_next,
        through={block: at_memory[block] @ w_hh[block].mT for block in w_hh},
        direct=_send_back(state, arriving, to=previous),
        totals=_by_block(cell, at_shares["input"]),
        slopes={block.name: SLOPES[block.activation](trace[block.name]) for block in cell.blocks},
        at_memory=at_memory,
        scores=at_scores,
        weights=weight_gradients(network),
    )


def _through_time(
    trace: Trace, network: Network, loss: Callable[[Tensor], Tensor], cuts: Tensor
) -> tuple[Tensor, Tensor, ByName]:
    """The gradient at the scores, at each H from above, and at each state from the next step."""
    assert trace.head is not None
    steps = len(trace.tokens)
    carries = network.cell.carries
    handed_up: list[Tensor] = []  # each layer's states
    handed_on: dict[Place, State] = {}  # the copy of a place's state that the next step read

    def read(layer: int, direction: int, inputs: Tensor, start: State) -> State:
        order = reading_order(steps, direction)
        truncate = truncation(cuts[direction, order].unsqueeze(1))

        def hook(t: int, state: State) -> State:
            if t == 0:
                return state
            copy = {name: state[name].clone() for name in carries}
            for tensor in copy.values():
                tensor.retain_grad()
            handed_on[Place(layer, direction, order[t - 1])] = copy
            return truncate(t, copy)

        return network.read(layer, direction, inputs, start, hook)

    for passes in network.run(trace.inputs.unsqueeze(1), trace.initial, read=read):
        handed_up += [values["h"] for values in passes]
    scores = trace.head.scores(outputs(passes)[:, 0])
    for tensor in (scores, *handed_up):
        tensor.retain_grad()
    loss(scores).backward()

    from_above = torch.stack([gradient_at(h) for h in handed_up]).view_as(trace["h"])
    from_next = {name: torch.zeros_like(from_above) for name in carries}
    for place, copy in handed_on.items():
        for name, tensor in copy.items():
            from_next[name][place] = gradient_at(tensor)
    return gradient_at(scores), from_above, from_next


def _step_inputs(trace: Trace) -> tuple[Tensor, Tensor, State]:
    """What `combine` got at every place: both shares and the previous state, as new leaves."""
    network = trace.network
    previous = {name: trace.all_previous(name) for name in network.cell.carries}
    from_input, from_memory = [], []
    for layer, direction in network.layers.passes:
        weights = network.weights[layer][direction]
        from_input.append(input_share(weights, trace.layer_inputs(layer)))
        from_memory.append(memory_share(weights, previous["h"][layer, direction]))
    shape = (*trace["h"].shape[:3], -1)
    return (
        leaf(torch.stack(from_input).view(shape)),
        leaf(torch.stack(from_memory).view(shape)),
        {name: leaf(values) for name, values in previous.items()},
    )


def _send_back(state: State, arriving: ByName, to: ByName) -> ByName:
    """What reaches these tensors, of the gradient that is `arriving` at a step's `state`."""
    # This sum's gradient at the state is `arriving`. Passing that itself would load SymPy: 30 MB.
    total = torch.stack([(state[name] * arriving[name]).sum() for name in arriving]).sum()
    found = torch.autograd.grad(total, list(to.values()), retain_graph=True, materialize_grads=True)
    return {name: gradient.detach() for name, gradient in zip(to, found, strict=True)}


def _by_block(cell: DenseCell, side_by_side: Tensor) -> ByName:
    return dict(zip(cell.block_names, side_by_side.chunk(len(cell.blocks), -1), strict=True))


def _every_w_hh(network: Network) -> Tensor:
    """[layers, directions, hidden, blocks × hidden]"""
    return torch.stack([torch.stack([each["w_hh"] for each in layer]) for layer in network.weights])


def truncation_cuts(network: Network, steps: int, sent: int | None, truncate: int) -> Tensor:
    """[directions, steps]: true for a step that hands no gradient to the one read before it.

    There is a cut every `truncate` steps, counted back from the step `sent`, or else from a pass's
    last. So that step's loss reaches exactly `truncate` states of each direction. 0 cuts nowhere.
    """
    cuts = torch.zeros(network.directions, steps, dtype=torch.bool)
    if truncate == 0 or not network.has_memory:
        return cuts
    for direction in range(network.directions):
        order = reading_order(steps, direction)
        last = steps - 1 if sent is None else order.index(sent)
        # The first step reads the initial state, and has nothing to cut.
        cuts[direction, order[1:]] = cuts_every(truncate, steps, torch.tensor([last]))[1:, 0]
    return cuts


def weight_gradients(network: Network) -> Network:
    """Of weights that were each made a `leaf`, after a backward pass.

    The equations have one bias where PyTorch has two, and its gradient stands in `b_xh`. Only a
    block that is reset has a second.
    """
    is_reset = torch.tensor([block.reset is not None for block in network.cell.blocks])
    has_second_bias = is_reset.repeat_interleave(network.hidden)  # [blocks × hidden]
    return network.map(gradient_at).map(lambda b: b.where(has_second_bias, 0), only="b_hh")


def leaf(tensor: Tensor) -> Tensor:
    """The same numbers in a new tensor, so that visitors who share a model share no gradient."""
    return tensor.detach().requires_grad_()


def gradient_at(tensor: Tensor) -> Tensor:
    """Zeros, if the loss doesn't depend on it."""
    return torch.zeros_like(tensor) if tensor.grad is None else tensor.grad
