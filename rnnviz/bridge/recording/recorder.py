"""What `record` does at each call of a module. It only copies, so that the step stays fast."""

import warnings
from collections.abc import Callable, Hashable, Sequence
from functools import cache, cached_property, partial, reduce
from operator import and_
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import PackedSequence

from rnnviz.bridge.recording import lineage
from rnnviz.bridge.recording.block import RecordBlock
from rnnviz.bridge.recording.call import Call, size_of
from rnnviz.bridge.recording.kernels import KernelCall, KernelWatcher, same_numbers, tensors_in
from rnnviz.bridge.recording.replayed_call import ReplayedCall, UsedWeights
from rnnviz.bridge.recording.resets import NO_ROWS
from rnnviz.bridge.recording.sequences import Sequences
from rnnviz.core.layers import RecurrentLayers
from rnnviz.core.modules import MODULE_CLASSES
from rnnviz.words import shell_words

_OUTSIDE_BACKWARD = -1  # PyTorch numbers each run of `backward()`, and gives this between them


class Recorder:
    """What is the same for PyTorch's modules, the user's cells and taps."""

    def __init__(self, block: RecordBlock, name: str, module: nn.Module) -> None:
        self.block = block
        self.name = name
        self.label = name or type(module).__name__  # for messages
        self.module = module
        self.sequences = Sequences(lone_cell=not isinstance(module, nn.RNNBase))
        self._key = object()  # of its marks
        # Calls without gradients, each with the last `backward()` that ran it again
        self.without_graph: dict[Call, int] = {}

    def has_numbers(self, tensor: Tensor) -> bool:
        if tensor.is_meta or torch._C._functorch.is_functorch_wrapped_tensor(tensor):
            self.block.warn("no_numbers", self.label)
            return False
        return tensor.numel() > 0

    def version(self) -> int:
        """It rises with each change of the module's weights, such as an optimiser's step."""
        return sum(part._version for part in self._parameters)

    @cached_property
    def _parameters(self) -> list[Tensor]:
        return [part for part in self.module.parameters() if not part.is_inference()]

    def await_gradients(self, call: Call, results: Sequence[Tensor]) -> None:
        """Catch them at its results. If those have no graph, wait for a repeat of the call."""
        if any(result.requires_grad for result in results):
            self.block.catch_gradients(self.label, results, call.kept)
        else:
            self.without_graph[call] = _OUTSIDE_BACKWARD

    def hear_repeat(self, compared: Sequence[Tensor], results: Sequence[Tensor]) -> None:
        """Checkpointing repeats a call. If the first had no graph, its gradient arrives here."""
        backward_id = torch._C._current_graph_task_id()
        for first, last_id in reversed(self.without_graph.items()):
            if last_id != backward_id and same_numbers(first.compared, compared):
                self.without_graph[first] = backward_id
                self.block.catch_gradients(self.label, results, first.kept)
                return

    def mark(self, result: Tensor, part: Hashable, source: lineage.Mark) -> None:
        """Mark a result as coming from `source`, and no longer from this module's earlier calls."""
        staying = {
            key: found
            for key, found in lineage.marks_of(result).items()
            if key[0] is not self._key or found.serial == source.serial
        }
        lineage.mark(result, staying | {(self._key, part): source})

    def source_of(self, tensor: Tensor, part: Hashable) -> lineage.Mark | None:
        return lineage.marks_of(tensor).get((self._key, part))

    def link(self, call: Call, sources: Sequence[lineage.Mark | None], result: Tensor) -> None:
        """Note where the parts of its state came from, and whether a gradient can go back there."""
        found = [source for source in sources if source]
        call.source = found[0] if found else None
        call.reset = reduce(and_, [each.reset for each in found]) if found else NO_ROWS
        call.is_detached = result.requires_grad and not any(each.has_graph for each in found)


def is_repeat() -> bool:
    """Whether this call runs inside `backward()`, as when checkpointing repeats it."""
    return bool(torch._C._current_graph_task_id() != _OUTSIDE_BACKWARD)


class KernelRecorder(Recorder):
    """Of `nn.RNN`, `nn.GRU`, `nn.LSTM` or one of their cells."""

    def __init__(
        self, block: RecordBlock, name: str, module: nn.Module, layers: RecurrentLayers
    ) -> None:
        super().__init__(block, name, module)
        self.kind: type = next(kind for kind in MODULE_CLASSES if isinstance(module, kind))
        self.layers = layers
        self._used: UsedWeights | None = None  # by its latest call
        self._weights: list[Tensor] = []  # the same weights, on the model's device
        self._warn_once = cache(partial(_warn_not_replayed, self.label))

    def run(self, forward: Callable[..., Any], /, input: Any, hx: Any = None) -> Any:
        packed = input if isinstance(input, PackedSequence) else None
        has_dropout = isinstance(self.module, nn.RNNBase) and self.module.dropout
        seed = torch.get_rng_state() if has_dropout and self.module.training else None
        calls: list[Call] = []

        def hear(call: KernelCall) -> list[Tensor]:
            heard = self.block.safely(self.label, self._hear, call, packed, seed, calls)
            return heard or call.results

        def watched(*given: Any) -> Any:
            with KernelWatcher(hear):
                return forward(*given)

        result = lineage.as_one_operation(watched, input, hx)
        if calls:
            self.block.safely(self.label, self._follow_state, calls[0], tensors_in(hx), result)
        return result

    def _hear(
        self,
        call: KernelCall,
        packed: PackedSequence | None,
        seed: Tensor | None,
        heard: list[Call],
    ) -> list[Tensor]:
        """Record a call of the kernel, and give the results that the model goes on with."""
        if not self.has_numbers(call.output) or (self.block.is_full and not is_repeat()):
            return call.results
        # One result may be computed from another, as an LSTM's h is from its c. Their copies get
        # only the gradient from outside the kernel.
        if len(call.results) > 1 and call.output.requires_grad:
            call = call.with_copied_results()
        given = [call.inputs, *call.state]
        if is_repeat():
            self.hear_repeat(given, call.results)
        elif self.block.has_room(size_of(given, call.results)) and (used := self._used_by(call)):
            is_drawn_here = call.dropout and call.output.is_cpu
            recorded = ReplayedCall(used, call, packed, seed if is_drawn_here else None)
            recorded.number = len(self.sequences.calls)
            # A second direction starts anew at each call.
            recorded.weights_key = recorded.serial if self.layers.bidirectional else used
            self.sequences.calls.append(recorded)
            self.await_gradients(recorded, call.results)
            heard.append(recorded)
        return call.results

    def _follow_state(self, call: Call, handed: list[Tensor], result: Any) -> None:
        """On the module's own arguments and results, which it reshapes and sorts for the kernel."""
        results = tensors_in(result)
        state = results[-len(self.layers.keeps) :]
        self.link(call, [self.source_of(part, "state") for part in handed], state[0])
        if call.source is None:  # its marks were lost, as in another thread
            call.is_detached &= not any(part.requires_grad for part in handed)
        steps = max(call.lengths)
        for part in results if steps == 1 else state:  # the output of one step is a state too
            self.mark(part, "state", lineage.Mark(call.serial, is_of_kernel=True))
        self.block.note_steps(self.name, steps, results)

    def _used_by(self, call: KernelCall) -> UsedWeights | None:
        """One for as long as the weights stay. A trace has one network, so a change ends it."""
        if not _are_the_same(call.weights, self._weights):
            if not self.block.has_room(size_of(call.weights)):
                return None
            with torch.inference_mode(False):
                self._weights = [part.detach().clone() for part in call.weights]
                copies = [part.cpu() for part in self._weights]
                sample = self._weights[0][:1, :1].clone()
            self._used = UsedWeights(self.layers, copies, sample, self._warn_once)
        return self._used


def _are_the_same(weights: list[Tensor], earlier: list[Tensor]) -> bool:
    """By their numbers, since PyTorch's count of versions misses a change through `.data`."""
    if not earlier:
        return False
    if weights[0].dtype != earlier[0].dtype or weights[0].device != earlier[0].device:
        return False
    # `equal` is the faster, but it can't compare a NaN.
    return all(map(torch.equal, weights, earlier)) or same_numbers(weights, earlier)


def _warn_not_replayed(label: str) -> None:
    warnings.warn(shell_words()("record.not_replayed", name=label), stacklevel=2)
