"""The numbers that a script needs: printed in it if they are few, or else in a file beside it."""

import zlib
from functools import cached_property, reduce

import safetensors.torch
import torch
from torch import Tensor

from rnnviz.bridge.scripts.equations import weight_symbols
from rnnviz.core.modules import state_dict, torch_name
from rnnviz.core.trace import Trace

_MOST_PRINTED = 400  # numbers
_INPUT_COST = 4  # an input counts as so many numbers, since it has all its digits


class Constants:
    def __init__(self, trace: Trace, head: dict[str, Tensor], *, with_inputs: bool) -> None:
        self.network = trace.network
        self.tensors = state_dict(trace.network)
        self.weight_names = list(self.tensors)
        if with_inputs:
            self.tensors["X"] = trace.layer_inputs(0).contiguous()
        self.tensors |= head

        self.initial_names: list[str] = []  # such as H_0; none for a start from zero
        if any(values.any() for values in trace.initial.values()):
            for carried in trace.network.cell.carries:
                name = f"{carried.upper()}_0"
                by_pass = trace.initial[carried].flatten(0, 2)  # [layers × directions, hidden]
                self.tensors[name] = by_pass.contiguous().clone()
                self.initial_names.append(name)

    @cached_property
    def in_file(self) -> bool:
        printed = 0
        for name, tensor in self.tensors.items():
            cost = _INPUT_COST if name == "X" else 1
            printed += cost * tensor.numel()
        return printed > _MOST_PRINTED

    @cached_property
    def file_name(self) -> str:
        """Named after what it holds, so that a script can't run on another network's file."""
        checksum = 0
        for tensor in self.tensors.values():
            checksum = zlib.crc32(tensor.numpy().tobytes(), checksum)
        return f"rnnviz-{checksum:08x}.safetensors"

    def to_bytes(self, metadata: dict[str, str] | None) -> bytes:
        tensors = dict(self.tensors)
        if "W_hq" in tensors:  # a language model's would be most of the file
            tensors["W_hq"] = _narrowest(tensors["W_hq"])
        return safetensors.torch.save(tensors, metadata)

    def code(self, name: str, indent: str = "") -> str:
        """An expression for one tensor."""
        if self.in_file:
            return 'saved["W_hq"].double()' if name == "W_hq" else f'saved["{name}"]'
        return _literal(self.tensors[name], indent)

    def of_pass(self, layer: int, direction: int, indent: str = "") -> dict[str, str]:
        """Expressions for one pass's weights and initial state, by their names in the equations."""
        if self.in_file:
            found = self.from_stored(layer, direction)
        else:
            weights = self.network.weights[layer][direction]
            found = {
                symbol: _literal(reduce(torch.add, (weights[name] for name in names)), indent)
                for symbol, names in weight_symbols(self.network.cell).items()
            }

        row = layer * self.network.directions + direction
        for name in self.initial_names:
            if self.in_file:
                found[name] = f"{self.code(name)}[{row}]"
            else:
                found[name] = _literal(self.tensors[name][row], indent)
        return found

    def from_stored(self, layer: int, direction: int, prefix: str = "") -> dict[str, str]:
        """Expressions for one pass's weights, from the tensors as PyTorch stores them."""
        found = {}
        for symbol, names in weight_symbols(self.network.cell).items():
            parts = [self.code(prefix + torch_name(name, layer, direction)) for name in names]
            found[symbol] = " + ".join(parts) + (".T" if symbol.startswith("W") else "")
        return found


def _narrowest(tensor: Tensor) -> Tensor:
    """In the smallest float type that loses nothing."""
    for dtype in (torch.float16, torch.float32):
        narrow = tensor.to(dtype)
        if torch.equal(narrow.to(tensor.dtype), tensor):
            return narrow
    return tensor


def _literal(tensor: Tensor, indent: str) -> str:
    if tensor.dim() == 1:
        return f"torch.tensor({tensor.tolist()!r})"
    rows = "".join(f"{indent}    {row!r},\n" for row in tensor.tolist())
    return f"torch.tensor([\n{rows}{indent}])"
