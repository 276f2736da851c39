"""Between our notation and PyTorch's modules, which store the transposes under other names.

A cell that PyTorch lacks is stored in the same way, so files and training know no difference.
"""

from collections.abc import Mapping, Sequence

import torch
from torch import Tensor, nn

from rnnviz.core.cell import Cell, State, Weights
from rnnviz.core.cells import all_cells
from rnnviz.core.layers import AnyLayers, CellLayers, Layers, RecurrentLayers
from rnnviz.core.network import BACKWARD, Network

TORCH_NAMES = {"w_xh": "weight_ih", "w_hh": "weight_hh", "b_xh": "bias_ih", "b_hh": "bias_hh"}

# PyTorch's recurrent classes, and the cell that each runs
MODULE_CLASSES: dict[type[nn.Module], Cell] = {
    kind: cell for cell in all_cells() for kind in (cell.module, cell.step_module) if kind
}

RecurrentModule = nn.RNNBase | nn.RNNCellBase
ModuleState = Tensor | tuple[Tensor, ...]  # h, or an LSTM's (h, c)


# Weights


def torch_name(name: str, layer: int, direction: int) -> str:
    """For example, "w_hh" of the second layer's backward pass is "weight_hh_l1_reverse"."""
    suffix = "_reverse" if direction == BACKWARD else ""
    return f"{TORCH_NAMES.get(name, name)}_l{layer}{suffix}"


def stored_shapes(layers: Layers, features: int) -> dict[str, list[int]]:
    """Of the tensors in a state dict."""
    shapes = {}
    for layer, direction in layers.passes:
        for name, shape in layers.shapes(features, layer).items():
            shapes[torch_name(name, layer, direction)] = shape[::-1]
    return shapes


def state_dict(network: Network) -> dict[str, Tensor]:
    """A copy of the network's weights, as PyTorch stores them."""
    stored = {}
    for layer, direction in network.layers.passes:
        for name, part in network.weights[layer][direction].items():
            stored[torch_name(name, layer, direction)] = cpu_copy(part.t(), part.dtype)
    return stored


def stored_network(layers: AnyLayers, stored: Mapping[str, Tensor]) -> Network:
    """The other way, and no copy: a gradient of its weights reaches the stored tensors."""
    weights: list[list[Weights]] = [[] for _ in range(layers.depth)]
    for layer, direction in layers.passes:
        names = layers.shapes(1, layer)
        own = {name: stored[torch_name(name, layer, direction)].t() for name in names}
        weights[layer].append(own)
    return Network(layers, weights)


def make_module(layers: Layers, features: int, dropout: float = 0) -> nn.Module:
    """What holds the layers' weights in a model: PyTorch's own module, if it has this cell."""
    cell = layers.cell if isinstance(layers, CellLayers) else None
    if cell is None or cell.module is None:
        shapes = stored_shapes(layers, features).items()
        return nn.ParameterDict([(name, torch.zeros(shape)) for name, shape in shapes])
    return cell.module(
        input_size=layers.input_size(features),
        hidden_size=layers.hidden,
        num_layers=layers.depth,
        bidirectional=layers.bidirectional,
        dropout=dropout if layers.depth > 1 else 0,  # it acts between layers
        **cell.module_options,
    )


# A user's own module


def layers_of(module: nn.Module) -> RecurrentLayers | None:
    """If it is one of PyTorch's recurrent modules. A lone cell, like `nn.GRUCell`, is a layer."""
    for kind, cell in MODULE_CLASSES.items():
        if isinstance(module, kind) and isinstance(module, RecurrentModule):
            return RecurrentLayers(
                cell=cell.name,
                activation=getattr(module, "nonlinearity", "tanh"),
                depth=getattr(module, "num_layers", 1),
                hidden=module.hidden_size,
                bidirectional=getattr(module, "bidirectional", False),
            )
    return None


def network_of(module: RecurrentModule, dtype: torch.dtype) -> Network:
    """With a copy of the module's weights."""
    layers = layers_of(module)
    assert layers is not None
    names = [n for n in stored_shapes(layers, module.input_size) if module.bias or "weight" in n]
    if isinstance(module, nn.RNNCellBase):
        names = [name.removesuffix("_l0") for name in names]
    return network_from(layers, [getattr(module, name) for name in names], dtype)


def network_from(layers: AnyLayers, used: Sequence[Tensor], dtype: torch.dtype) -> Network:
    """With a copy of the weights that a kernel used, which stand in the order of a state dict.

    A pass has two matrices, then perhaps two biases, and with `proj_size` a last matrix.
    """
    count = len(used) // (layers.depth * layers.directions)
    names = [*TORCH_NAMES, "w_hr"] if count >= len(TORCH_NAMES) else ["w_xh", "w_hh", "w_hr"]
    copies = (cpu_copy(part.t(), dtype) for part in used)
    weights: list[list[Weights]] = [[] for _ in range(layers.depth)]
    for layer, _ in layers.passes:
        own = {name: next(copies) for name in names[:count]}
        for bias in ("b_xh", "b_hh"):
            own.setdefault(bias, torch.zeros_like(own["w_xh"][0]))
        weights[layer].append(own)
    return Network(layers, weights)


def working_dtype(dtype: torch.dtype) -> torch.dtype:
    """Half floats are too coarse to add up in."""
    return torch.promote_types(dtype, torch.float32)


def cpu_copy(tensor: Tensor, dtype: torch.dtype) -> Tensor:
    return tensor.detach().to("cpu", dtype, copy=True, memory_format=torch.contiguous_format)


# States


def named_state(cell: Cell, state: ModuleState) -> State:
    """A module's state, by the letters of its parts."""
    parts = (state,) if isinstance(state, Tensor) else state
    return dict(zip(cell.carries, parts, strict=True))


def module_state(cell: Cell, state: Mapping[str, Tensor]) -> ModuleState:
    """The other way: what the cell carries, as its module takes and returns it."""
    parts = tuple(state[name] for name in cell.carries)
    return parts[0] if len(parts) == 1 else parts


def detached(state: ModuleState) -> ModuleState:
    """The same numbers, through which no gradient flows back."""
    if isinstance(state, Tensor):
        return state.detach()
    return tuple(part.detach() for part in state)
