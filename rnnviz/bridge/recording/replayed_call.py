"""A call of one of PyTorch's kernels. It is replayed, and checked, when a trace is first read."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import PackedSequence

from rnnviz.bridge.recording.call import Call, Copy, Steps, copied
from rnnviz.bridge.recording.kernels import KernelCall
from rnnviz.bridge.recording.replay import BatchRows, BatchRun, backpropagate_batch, replay_batch
from rnnviz.core.cell import State
from rnnviz.core.layers import RecurrentLayers
from rnnviz.core.modules import cpu_copy, network_from, working_dtype
from rnnviz.core.network import Network

_TF32 = 2.0**-10  # the precision at which cuDNN multiplies float32, by default


@dataclass(eq=False)
class UsedWeights:
    """One copy of a module's weights, for all the calls that used them."""

    layers: RecurrentLayers
    tensors: list[Tensor]
    sample: Tensor  # one weight, [1, 1], on the model's device
    warn: Callable[[], None]  # that a call can't be replayed

    @property
    def dtype(self) -> torch.dtype:
        return self.tensors[0].dtype

    @cached_property
    def network(self) -> Network:
        return network_from(self.layers, self.tensors, working_dtype(self.dtype))


class ReplayedCall(Call):
    """Inside, sequences stand in the kernel's order, which packing may have changed."""

    def __init__(
        self,
        used: UsedWeights,
        call: KernelCall,
        packed: PackedSequence | None,
        seed: Tensor | None,
    ) -> None:
        """`seed` is the CPU's random state before the call, if its dropout drew from that."""
        kept = [Copy(part) for part in call.results]
        self.call = call._replace(
            inputs=copied(call.inputs),
            state=tuple(map(copied, call.state)),
            weights=used.tensors,
            results=[part.values for part in kept],
        )
        self.used = used
        self.seed = seed
        self.had_gradients = torch.is_grad_enabled()
        self.was_learning = call.weights[0].requires_grad
        self.product_dtype = (used.sample @ used.sample).dtype  # which autocast may lower

        count = call.state[0].shape[-2]
        self.positions: list[int] = list(range(count))  # of the caller's rows, in the kernel
        if packed is not None and packed.unsorted_indices is not None:
            self.positions = packed.unsorted_indices.tolist()
        if call.sizes is None:
            self.sizes = [count] * (call.inputs.shape[:-1].numel() // count)
            lengths = [len(self.sizes)] * count
        else:
            self.sizes = call.sizes.tolist()
            lengths = np.greater.outer(self.sizes, self.positions).sum(0).tolist()
        super().__init__(lengths, kept, [self.call.inputs, *self.call.state])
        self._gradients: tuple[int, list[Steps]] | None = None  # with the arrivals that they count

    def start(self) -> list[Tensor]:
        return [part.movedim(-2, 0)[self.positions] for part in self.call.state]

    def end(self) -> list[Tensor]:
        return [part.movedim(-2, 0)[self.positions] for part in self.call.last_state]

    def network(self) -> Network | None:
        has_projection = self.call.state[0].shape[-1] != self.used.layers.hidden
        if self.call.dropout or has_projection or self._replayed is None:
            return None
        return self.used.network

    def initial(self, row: int) -> State:
        position = self.positions[row]
        return {
            name: part[:, :, position : position + 1] for name, part in self._run.initial.items()
        }

    def values(self, row: int) -> Steps:
        return self._values[self.positions[row]]

    def gradient(self, row: int) -> Steps:
        if self._replayed is None:
            return Steps(None, {})
        if self._gradients is None or self._gradients[0] != self.arrivals:
            at_states, at_inputs = self._outside(self._replayed), torch.zeros_like(self._run.inputs)
            if self.arrivals:
                at_states, at_inputs = backpropagate_batch(
                    self._run, self._replayed["h"], at_states
                )
            self._gradients = self.arrivals, self._split(at_inputs, at_states)
        return self._gradients[1][self.positions[row]]

    # The replay

    @cached_property
    def _batch(self) -> BatchRows:
        return BatchRows(self.sizes)

    @cached_property
    def _run(self) -> BatchRun:
        inputs = self._rows(self.call.steps_first(self.call.inputs))
        masks = [self._rows(mask) for mask in self._masks()]
        return BatchRun(self.used.network, self._batch, inputs, self._state(self.call.state), masks)

    def _masks(self) -> list[Tensor]:
        """What dropout multiplied each lower layer's output by, drawn as PyTorch draws it."""
        if self.seed is None:
            return []
        generator = torch.Generator().set_state(self.seed)
        output, keep = self.call.steps_first(self.call.output), 1 - self.call.dropout
        masks = [output.new_empty(output.shape) for _ in range(self.used.layers.depth - 1)]
        return [mask.bernoulli_(keep, generator=generator).div_(keep or 1) for mask in masks]

    @cached_property
    def _values(self) -> list[Steps]:
        values = self._replayed
        if values is None:  # all that the kernel shows
            output = self._rows(self.call.steps_first(self.call.output))
            values = {"h": self._by_direction(output).unsqueeze(0)}
        as_in_the_model = {name: values[name].to(self.used.dtype) for name in values}
        return self._split(self._run.inputs, as_in_the_model)

    @cached_property
    def _replayed(self) -> State | None:
        """Each quantity as [layers, directions, rows, units], if they agree with the kernel."""
        values = None
        if self.seed is not None or not self.call.dropout:
            top = {self.used.layers.depth - 1: self.call.steps_first(self.call.output)}
            values = self._replay(top, self.precision ** (1 / 2))  # half the digits
            if values is None:  # rounding may have grown in the lower layers
                values = self._replay(self._lower_outputs() | top, self._loose_tolerance())
        if values is None:
            self.used.warn()
        return values

    @cached_property
    def precision(self) -> float:
        """Of the coarsest float type in the call."""
        dtype = self.call.output.dtype
        if self.used.sample.is_cuda and dtype == self.product_dtype == torch.float32:
            return _TF32
        return max(torch.finfo(dtype).eps, torch.finfo(self.product_dtype).eps)

    def _loose_tolerance(self) -> float:
        """A third of the digits, and the rounding of X W_xh, which grows with the inputs."""
        w_xh = self.used.network.weights[0][0]["w_xh"]
        largest = (self._run.inputs.abs() @ w_xh.abs()).nan_to_num().max().item()
        return float(self.precision ** (1 / 3) + self.precision * largest)

    def _lower_outputs(self) -> dict[int, Tensor]:
        """From the kernel itself, with autocast and gradients as they were, to round alike."""
        is_cast = self.product_dtype != self.used.dtype
        autocast = torch.autocast("cpu", self.product_dtype if is_cast else None, enabled=is_cast)
        outputs, masks = {}, self._masks()
        weights = [part.detach().requires_grad_(self.was_learning) for part in self.used.tensors]
        call = self.call._replace(weights=weights)
        below = call.steps_first(call.inputs)
        # A CPU may have no kernel for the float type of a GPU's call.
        with suppress(RuntimeError), autocast, torch.set_grad_enabled(self.had_gradients):
            for layer in range(self.used.layers.depth - 1):
                outputs[layer] = call.run_layer(layer, below)
                below = outputs[layer] * masks[layer] if masks else outputs[layer]
        return outputs

    def _replay(self, outputs: dict[int, Tensor], tolerance: float) -> State | None:
        """Compared with the last state, and with these layers' outputs."""
        real = {layer: self._by_direction(self._rows(steps)) for layer, steps in outputs.items()}
        values = replay_batch(self._run, real)
        for name, last in self._state(self.call.last_state).items():
            for direction, ends in enumerate(self._batch.ends[: self.used.layers.directions]):
                if not _is_close(values[name][:, direction, ends], last[:, direction], tolerance):
                    return None
                values[name][:, direction, ends] = last[:, direction]
        for layer, states in real.items():
            if not _is_close(values["h"][layer], states, tolerance):
                return None
            values["h"][layer] = states  # so a trace's H is the module's, bit for bit
        return values

    def _outside(self, values: State) -> State:
        """The gradient from outside the module, put at the states that each result holds."""
        names = self.used.layers.keeps
        outside = {name: torch.zeros_like(values[name]) for name in names}
        output = self.kept[: -len(names)]  # a cell has none
        if output and output[0].gradient is not None:
            at_output = self._rows(self.call.steps_first(output[0].gradient))
            outside["h"][-1] += self._by_direction(at_output)
        for name, last in zip(names, self.kept[-len(names) :], strict=True):
            if last.gradient is not None:
                for direction, at_ends in enumerate(self._by_pass(last.gradient).unbind(1)):
                    outside[name][:, direction].index_add_(1, self._batch.ends[direction], at_ends)
        return outside

    # Between the kernel's shapes and the replay's

    def _split(self, inputs: Tensor, states: State) -> list[Steps]:
        lengths = self._batch.lengths
        parts = {name: quantity.split(lengths, 2) for name, quantity in states.items()}
        return [
            Steps(own_inputs, {name: parts[name][position] for name in parts})
            for position, own_inputs in enumerate(inputs.split(lengths))
        ]

    def _rows(self, steps: Tensor) -> Tensor:
        """[rows, width], one sequence after another."""
        rows = steps.detach().flatten(0, -2).to(working_dtype(self.used.dtype))
        return self._batch.by_sequence(rows)

    def _by_direction(self, rows: Tensor) -> Tensor:
        return rows.view(len(rows), self.used.layers.directions, -1).transpose(0, 1)

    def _by_pass(self, part: Tensor) -> Tensor:
        """A part of the kernel's state, as [layers, directions, batch, units]."""
        layers = self.used.layers
        copy = cpu_copy(part, working_dtype(self.used.dtype))
        return copy.view(layers.depth, layers.directions, *part.shape[-2:])

    def _state(self, parts: Sequence[Tensor]) -> State:
        return dict(zip(self.used.layers.keeps, map(self._by_pass, parts), strict=True))


def _is_close(replayed: Tensor, real: Tensor, tolerance: float) -> bool:
    """Each state's error is relative to its largest number. One that has overflowed passes."""
    error = (replayed - real).abs_().amax(-1)
    allowed = tolerance * (1 + real.abs().amax(-1))
    return bool(((error <= allowed) | ~allowed.isfinite()).all())
