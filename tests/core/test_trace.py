import torch
from hypothesis import given
from hypothesis import strategies as st

import rnnviz
from tests.oracles import close, modules_and_inputs, parts, random_state


@given(modules_and_inputs(), st.booleans())
def test_the_output_and_the_last_state_equal_pytorchs(case, from_zero):
    module, x = case
    state = None if from_zero else random_state(module)
    trace, (output, final) = rnnviz.trace(module, x, state=state), module(x, state)
    close(trace.output, output)
    assert type(trace.state) is type(final)
    for name, expected in parts(final).items():  # the backward direction ends at the first token
        close(parts(trace.state)[name], expected)
        last = [passes[d, 0 if d else -1] for passes in trace[name] for d in range(len(passes))]
        close(torch.stack(last), expected)


@given(modules_and_inputs())
def test_the_baseline_is_the_module_on_each_token_alone(case):
    module, x = case
    x = torch.cat([x, x[:1]])
    output = rnnviz.trace(module, x).baseline().output
    close(output, torch.cat([module(token[None])[0] for token in x]))
    assert output[0].equal(output[-1])


def test_in_asks_for_a_quantity():
    trace = rnnviz.trace(torch.nn.GRU(1, 2), [[1.0]])
    assert "z" in trace and "f" not in trace
