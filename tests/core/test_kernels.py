"""Training's ways through a batch, with and without PyTorch's kernels, against its own modules."""

import pytest
import torch

from rnnviz.core.cells import CLASSIC_CELLS, cell_named
from rnnviz.core.kernels import run_layers
from rnnviz.core.layers import FeedforwardLayers
from rnnviz.core.modules import TORCH_NAMES, detached, layers_of, torch_name
from tests.oracles import close, random_state


@pytest.fixture(params=["by the kernel", "by scan"])
def run(request, monkeypatch):
    """`run_layers` for a module. A cell that names no module has only `scan`."""

    def run(module, x, *more):
        layers = layers_of(module)
        with monkeypatch.context() as patch:
            if request.param == "by scan":
                patch.setattr(type(layers.cell), "module", None)
                patch.setattr(module, "forward", None)
            return run_layers(layers, module, x, *more)

    return run


def plain_pass(cell, module, layer, direction, x, truncate, state=None):
    """x is [steps, features], in the order of reading."""
    step = cell.step_module(x.shape[1], module.hidden_size)
    for name, stored in TORCH_NAMES.items():
        setattr(step, stored, getattr(module, torch_name(name, layer, direction)))
    outputs = []
    for position, vector in enumerate(x):
        if state is not None and truncate and (len(x) - position) % truncate == 0:
            state = detached(state)
        state = step(vector, state)
        outputs.append(state if isinstance(state, torch.Tensor) else state[0])
    return torch.stack(outputs)


def plain(cell, module, x, truncate):
    for layer in range(module.num_layers):
        passes = [plain_pass(cell, module, layer, 0, x, truncate)]
        if module.bidirectional:
            passes.append(plain_pass(cell, module, layer, 1, x.flip(0), truncate).flip(0))
        x = torch.cat(passes, -1)
    return x


@pytest.mark.parametrize("truncate", [0, 1, 3, 7])
@pytest.mark.parametrize("lengths", [[7, 7], [7, 1, 5, 3]])
@pytest.mark.parametrize("bidirectional", [False, True])
@pytest.mark.parametrize("name", CLASSIC_CELLS)
def test_outputs_and_gradients_are_those_of_a_plain_loop(
    run, name, bidirectional, lengths, truncate
):
    torch.manual_seed(0)
    cell = cell_named(name)
    module = cell.module(2, 3, num_layers=2, bidirectional=bidirectional).double()
    x = torch.randn(7, len(lengths), 2, dtype=torch.float64, requires_grad=True)
    output, _ = run(module, x, torch.tensor(lengths), None, truncate)
    ours = torch.cat([output[:length, column] for column, length in enumerate(lengths)])
    alone = [x[:length, column] for column, length in enumerate(lengths)]
    theirs = torch.cat([plain(cell, module, sequence, truncate) for sequence in alone])
    close(ours.detach(), theirs.detach(), 1e-10)
    upstream, leaves = torch.randn_like(ours), [x, *module.parameters()]
    found, expected = [torch.autograd.grad(each, leaves, upstream) for each in (ours, theirs)]
    torch.testing.assert_close(found, expected, rtol=0, atol=1e-10)


@pytest.mark.parametrize("truncate", [0, 3])
@pytest.mark.parametrize("steps", [1, 7])
@pytest.mark.parametrize("name", CLASSIC_CELLS)
def test_it_goes_on_from_a_state_and_hands_one_on(run, name, steps, truncate):
    torch.manual_seed(0)
    module = cell_named(name).module(2, 3, num_layers=2).double()
    x, state = torch.randn(steps, 4, 2).double(), random_state(module, 4)
    found = run(module, x, None, state, truncate)
    torch.testing.assert_close(found, module(x, state), rtol=0, atol=1e-10)


def test_each_sequence_hands_on_the_state_at_its_own_end(run):
    torch.manual_seed(0)
    module = torch.nn.GRU(2, 3, num_layers=2, bidirectional=True).double()
    x, lengths = torch.randn(5, 3, 2).double(), [2, 5, 1]
    _, last = run(module, x, torch.tensor(lengths))
    for column, length in enumerate(lengths):
        close(last[:, column], module(x[:length, column])[1], 1e-10)


@pytest.mark.parametrize("bidirectional", [False, True])
@pytest.mark.parametrize("name", CLASSIC_CELLS)
def test_feedforward_layers_give_each_input_what_it_gives_alone(name, bidirectional):
    torch.manual_seed(0)
    module = cell_named(name).module(2, 3, num_layers=2, bidirectional=bidirectional).double()
    layers = FeedforwardLayers(cell=name, depth=2, hidden=3, bidirectional=bidirectional)
    x = torch.randn(5, 4, 2).double()
    output, last = run_layers(layers, module, x)
    close(output, torch.cat([module(step)[0] for step in x.split(1)]), 1e-10)
    assert last is None
