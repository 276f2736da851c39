"""What `tap` records. Each tap of "h" is one call, and other names are laid beside those."""

from collections import deque

from torch import Tensor, nn

from rnnviz.bridge.recording import lineage
from rnnviz.bridge.recording.block import CallFrame, RecordBlock
from rnnviz.bridge.recording.call import Copy, ObservedCall, Piece, size_of
from rnnviz.bridge.recording.recorder import Recorder, is_repeat


class TapRecorder(Recorder):
    """Of the taps in one module's `forward`."""

    def __init__(self, block: RecordBlock, name: str, module: nn.Module) -> None:
        super().__init__(block, name, module)
        self.other_names: set[str] = set()
        self._is_recurrent = False  # some h was computed from the one before
        self.lacks_step_axis: bool | None = None  # every h is shaped as a sequence, and is alone
        self._is_called_by_step = False  # its last `forward` tapped a single step

    def hear(self, frame: CallFrame, tensor: Tensor, name: str, step_axis: int | None) -> None:
        is_shaped = isinstance(tensor, Tensor) and tensor.dim() > (step_axis is not None)
        if not is_shaped or step_axis not in (None, 0, 1) or not (isinstance(name, str) and name):
            self.block.warn("tap_arguments", self.label)
            return
        if not self.has_numbers(tensor):
            return
        if is_repeat():
            self.hear_repeat([tensor], [tensor])
            return
        if not self.block.has_room(size_of([], [tensor])):
            return
        piece = Piece(Copy(tensor), int(step_axis == 0), has_steps=step_axis is not None)
        call = ObservedCall([piece], frame.number, self.version())
        self.await_gradients(call, [tensor])
        if name != "h":
            self.other_names.add(name)
            frame.others.setdefault(name, []).append(piece)
            return
        source, before = self._state_before(frame, tensor, piece)
        if self.lacks_step_axis is not False:
            x = frame.input
            is_like_input = x is not None and tensor.dim() == 3 and x.shape[:2] == tensor.shape[:2]
            self.lacks_step_axis = is_like_input and step_axis is None and source is None
        call.name_states([piece], before, [])
        self.link(call, [source], tensor)
        self.mark(tensor, "h", lineage.Mark(call.serial))
        self.sequences.calls.append(call)
        frame.tapped.append(call)
        self.block.note_steps(self.name, call.lengths[0], [tensor])

    def _state_before(
        self, frame: CallFrame, h: Tensor, piece: Piece
    ) -> tuple[lineage.Mark | None, list[Piece]]:
        """The call that this one goes on from, and the state between them, if that can be seen."""
        source = self.source_of(h, "h")
        if frame.tapped:  # a loop in one `forward`
            first = frame.tapped[0].serial
            if source and source.serial >= first:
                self._is_recurrent = True
                if source.serial in frame.continued or not source.is_one_call:
                    self.block.warn("tap_layers", self.label)
                frame.continued.add(source.serial)
                return source, []
            is_next = not self._is_recurrent and not piece.has_steps
            return lineage.Mark(frame.tapped[-1].serial) if is_next else None, []
        # A new `forward` goes on if it is handed the state. Its input may come of the last output.
        one_step = h.select(1 - (piece.batch_axis or 0), 0) if piece.has_steps else h
        given = frame.tensors
        for slot in frame.possible_states():
            handed = self.source_of(given[slot], "h")
            if handed and given[slot].squeeze().shape == one_step.squeeze().shape:
                self.block.has_room(size_of([given[slot]]))
                return handed, [Piece(Copy(given[slot].reshape(one_step.shape)), 0)]
        return source if self._is_called_by_step else None, []  # it holds the state itself

    def add_others(self, frame: CallFrame, calls: list[ObservedCall]) -> None:
        """When a `forward` ends, give each of its calls the same steps of the other names."""
        self._is_called_by_step = [call.lengths[0] for call in frame.tapped] == [1]
        if not calls or self.block.is_full:
            return
        for name, tapped in frame.others.items():
            steps = deque(piece.at(t) for piece in tapped for t in range(piece.lengths[0]))
            rows = [len(call.lengths) for call in calls for _ in range(call.lengths[0])]
            if [len(piece.lengths) for piece in steps] != rows:
                self.block.warn("tap_steps", self.label, quantity=name)
            elif len(tapped) == len(calls) == 1:
                calls[0].others[name] = tapped
            else:  # either may have come step by step, and the other at once
                for call in calls:
                    call.others[name] = [steps.popleft() for _ in range(call.lengths[0])]
