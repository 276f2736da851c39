"""`rnnviz.influence`: the measure of topics/memory/influence.py, for a user's own function."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from numbers import Integral

import torch
from torch import Tensor, nn

from rnnviz.bridge.recording.listening import without_compiling
from rnnviz.core.modules import working_dtype
from rnnviz.errors import RnnvizError
from rnnviz.topics.backprop.flow import sizes
from rnnviz.topics.memory.influence import stand_ins

Function = Callable[[Tensor], Tensor]

_ROUNDING = 1e-5  # a movement under this share of the largest output is not a real one
_LEAK = 0.01  # other sequences' outputs may move by this share of the changed one's


def influence(function: Function, inputs: Tensor, *, step_axis: int = 1) -> Tensor:
    """[batch, steps]: how far each sequence's output moves when one of its steps is replaced.

    `inputs` holds numbers or ids, as [batch, steps, …], or with `step_axis=0` as [steps, batch, …].
    `function` takes such a tensor, and returns one with the batch on its first or second axis.

    A step is replaced by the same step of up to four other sequences, which differ from it there.
    The result is the mean Euclidean distance. It is 0 for a step that all sequences share.

    Modules run as in eval mode, without a gradient. They, the inputs and the random state are left
    as they were. Raises `RnnvizError` unless two sequences differ, and for a function that mixes
    the sequences or does not repeat its result.
    """
    _check_arguments(function, inputs, step_axis)
    step_axis = int(step_axis)  # True counts as 1, but not to PyTorch
    sequences = inputs.detach().movedim(step_axis, 1)  # [batch, steps, …]
    batch, steps = sequences.shape[:2]
    if not _unlike_the_first(sequences).any():
        raise RnnvizError("influence_batch", count=batch)
    with torch.no_grad(), without_compiling(), _as_in_eval_mode():
        outputs = _Outputs(function, sequences, step_axis)
        axis = outputs.batch_axis()
        found = outputs.unchanged.real.new_zeros(batch, steps)  # the outputs may be complex
        for step, values in enumerate(sequences.unbind(1)):
            choices = stand_ins(_comparable(values))  # [batch, replacements]
            for others in choices.unbind(1):
                changed = sequences.clone()
                changed[:, step] = values[others]
                found[:, step] += _by_sequence(outputs.movement(changed), axis) / choices.shape[1]
    return found.to(inputs.device)


def _check_arguments(function: object, inputs: object, step_axis: object) -> None:
    if not callable(function):
        raise RnnvizError("influence_function", kind=type(function).__name__)
    if not isinstance(step_axis, Integral) or step_axis not in (0, 1):
        raise RnnvizError("influence_axis", axis=repr(step_axis))
    if not isinstance(inputs, Tensor) or inputs.dim() < 2 or inputs.numel() == 0:
        raise RnnvizError("influence_inputs", found=_described(inputs))


class _Outputs:
    """What a function returns for a batch, and how far that moves for a changed batch."""

    def __init__(self, function: Function, sequences: Tensor, step_axis: int) -> None:
        self.function = function
        self.sequences = sequences
        self.step_axis = step_axis
        self.unchanged = self._call(sequences)
        self.rounding = _ROUNDING * self.unchanged.nan_to_num(posinf=0, neginf=0).abs().max()
        if self.movement(sequences).max() > self.rounding:
            raise RnnvizError("influence_unsteady")

    def movement(self, changed: Tensor) -> Tensor:
        """Of each number in the output. A score that is masked with −∞ both times has none."""
        output = self._call(changed)
        if output.shape != self.unchanged.shape:
            raise RnnvizError("influence_output", count=len(changed), found=_described(output))
        moved = (output - self.unchanged).abs().where(output != self.unchanged, 0)
        if not moved.isfinite().all():
            raise RnnvizError("influence_not_finite")
        return moved

    def batch_axis(self) -> int:
        """Change the first sequence alone: along the batch's axis, only the first row moves."""
        batch, steps = self.sequences.shape[:2]
        changed = self.sequences.clone()
        changed[0] = self.sequences[_unlike_the_first(self.sequences).argmax()]
        moved = self.movement(changed)
        has_moved = moved > self.rounding + _LEAK * moved.max()
        axes = [
            axis
            for axis, size in enumerate(moved.shape[:2])
            if size == batch and not has_moved.movedim(axis, 0)[1:].any()
        ]
        if not axes:
            raise RnnvizError("influence_mixed")
        if len(axes) > 1 and self.step_axis == 0 and steps == batch:
            raise RnnvizError("influence_ambiguous", shape=list(moved.shape))
        return axes[0]

    def _call(self, sequences: Tensor) -> Tensor:
        """On a copy, and with the same random draws each time, so that no noise counts."""
        inputs = sequences.movedim(1, self.step_axis).clone(memory_format=torch.contiguous_format)
        accelerators = [] if inputs.device.type == "cpu" else [inputs.device]
        with torch.random.fork_rng(accelerators, device_type=inputs.device.type):
            torch.default_generator.manual_seed(0)
            output = self.function(inputs)
        batch = len(sequences)
        if not isinstance(output, Tensor) or batch not in output.shape[:2] or output.numel() == 0:
            raise RnnvizError("influence_output", count=batch, found=_described(output))
        return output.to(working_dtype(output.dtype), copy=True)


@contextmanager
def _as_in_eval_mode() -> Iterator[None]:
    """For each module that this thread calls. A function hides them, so a hook finds them."""
    thread = threading.get_ident()
    switched: list[nn.Module] = []

    def switch(module: nn.Module, _: object) -> None:
        if threading.get_ident() == thread:
            for part in module.modules():
                if part.training:
                    switched.append(part)
                    part.training = False

    hook = nn.modules.module.register_module_forward_pre_hook(switch)
    try:
        yield
    finally:
        hook.remove()
        for part in switched:
            part.training = True


def _by_sequence(moved: Tensor, axis: int) -> Tensor:
    """The length of each sequence's movement: [batch]."""
    return sizes(moved.movedim(axis, 0).reshape(moved.shape[axis], -1))


def _comparable(values: Tensor) -> Tensor:
    """[batch, numbers] on the CPU. A missing value, NaN, is then equal to another."""
    return values.cpu().reshape(len(values), -1).nan_to_num(nan=torch.inf)


def _unlike_the_first(sequences: Tensor) -> Tensor:
    """[batch]: in how many numbers each sequence differs from the first."""
    rows = _comparable(sequences)
    return (rows != rows[0]).sum(1)


def _described(value: object) -> str:
    return str(list(value.shape)) if isinstance(value, Tensor) else type(value).__name__
