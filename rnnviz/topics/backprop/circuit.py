"""Why a gated cell can keep its gradient: along the belt it meets only the keep gate."""

from typing import NamedTuple

import torch
from torch import Tensor

from rnnviz.core.cell import State, input_share, memory_share
from rnnviz.core.scan import scan
from rnnviz.core.trace import Place, Trace
from rnnviz.topics.backprop.flow import sizes
from rnnviz.topics.backprop.gradient import Gradient
from rnnviz.topics.gates.circuit import Circuit, circuit, factor_value, pipes
from rnnviz.topics.states.geometry import reading_order


class WayBack(NamedTuple):
    wires: Circuit  # the same valves, with ∂L/∂v in place of each other number v
    # What joins the belt's gradient, `wires.new`
    from_next: float
    own: float
    through_weights: float  # to this unit's H_{t-1}, from the sums of all the units


def way_back(gradient: Gradient, at: Place, unit: int) -> WayBack:
    def of_unit(values: Tensor) -> float:
        return values[at][unit].item()

    forward = circuit(gradient.trace, at, unit)
    state = forward.state
    valves = {}
    for job, valve in forward.valves.items():
        # Forward, after = opening × before. So ∂L/∂before = opening × ∂L/∂after.
        after = of_unit(gradient["h" if job == "read" else state])
        valves[job] = valve._replace(before=valve.opening * after, after=after)
    return WayBack(
        forward._replace(valves=valves, old=valves["keep"].before, new=of_unit(gradient[state])),
        from_next=of_unit(gradient.from_next[state]),
        own=of_unit(gradient.own[state]),
        through_weights=sum(map(of_unit, gradient.through.values())),
    )


def routes(trace: Trace, layer: int, direction: int, unit: int) -> Tensor:
    """What arrives at each step, of a gradient of 1 at a unit's last state: [2, steps].

    The first route never leaves the belt. The second goes through W_hh at every step, and has its
    length over all the units. Neither depends on a loss, and paths that mix the two are left out.
    """
    order = reading_order(len(trace.tokens), direction)
    places = [Place(layer, direction, step) for step in order]
    gate = pipes(trace.network.cell)["keep"].gate
    belt = [1.0]  # the product of the keep gates of all later steps
    for at in reversed(places[1:]):
        belt.insert(0, belt[0] * factor_value(trace, at, gate)[unit].item())
    both = [torch.tensor(belt, dtype=torch.float64), _through_weights(trace, places, unit)]
    return torch.stack(both)[:, order]  # back into sentence order


@torch.inference_mode(False)
@torch.enable_grad()
def _through_weights(trace: Trace, places: list[Place], unit: int) -> Tensor:
    """The same pass again, with its belt cut at every step."""
    layer, direction, _ = places[0]
    cell = trace.network.dense_cell
    weights = trace.network.copy().weights[layer][direction]  # autograd can't use inference tensors
    inputs = trace.layer_inputs(layer)[[at.step for at in places]]
    from_inputs = input_share(weights, inputs).requires_grad_().unsqueeze(1)
    start = {name: values[layer, direction].clone() for name, values in trace.initial.items()}

    def step(from_input: Tensor, previous: State) -> State:
        cut = {name: value.detach() for name, value in previous.items()}
        return cell.combine(from_input, memory_share(weights, previous["h"]), cut)

    belt_name = pipes(cell)["keep"].source.name
    belt = [state[belt_name] for state in scan(step, from_inputs, start)]
    arrived = torch.autograd.grad(belt[-1][0, unit], belt, materialize_grads=True)
    return sizes(torch.cat(arrived))
