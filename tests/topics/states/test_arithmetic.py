import math

import torch
from hypothesis import given

import rnnviz
from rnnviz.core.terms import terms
from rnnviz.core.trace import Place
from rnnviz.topics.gates.circuit import factor_value
from tests.oracles import close, modules_and_inputs, random_state


def places(trace):
    return map(Place._make, torch.ones(trace["h"].shape[:3]).nonzero().tolist())


@given(modules_and_inputs())
def test_a_cells_description_gives_what_its_step_gives(case):
    trace = rnnviz.trace(*case, state=random_state(case[0]))
    cell = trace.network.cell
    assert {*cell.block_names, *(update.name for update in cell.updates)} == set(trace.names)
    for at in places(trace):
        for block in cell.blocks:
            activation = getattr(torch, block.activation)
            close(activation(terms(trace, at, block.name).total), trace[block.name][at])
        for name, products in cell.updates:
            factors = [[factor_value(trace, at, factor) for factor in found] for found in products]
            close(sum(map(math.prod, factors)), trace[name][at])


@given(modules_and_inputs())
def test_the_gates_rebuild_the_states_by_the_equations(case):
    trace = rnnviz.trace(*case)
    for at in places(trace):
        now = {name: trace[name][at] for name in trace.names}
        if "z" in now:
            close((1 - now["z"]) * now["n"] + now["z"] * trace.previous("h", at), now["h"])
        if "c" in now:
            close(now["f"] * trace.previous("c", at) + now["i"] * now["g"], now["c"])
            close(now["o"] * now["c"].tanh(), now["h"])
