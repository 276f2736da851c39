"""Recordings as files: safetensors, with every number of every trace as it was computed.

recording_header.py has the header, and docs/models.md describes the whole.
"""

import json
from collections.abc import Iterator
from typing import Any

import safetensors.torch
import torch
from torch import Tensor

from rnnviz.core.heads import OutputLayer
from rnnviz.core.modules import state_dict, stored_network
from rnnviz.core.trace import Origin, Trace, step_labels
from rnnviz.data.model_files import header_length, read_entry, unpack
from rnnviz.data.recording import Recording
from rnnviz.data.recording_header import (
    FORMAT,
    Contents,
    HeadEntry,
    NetworkGroup,
    Notes,
    ObservedGroup,
)
from rnnviz.errors import RnnvizError
from rnnviz.text.labels import is_numbered

# The limits of the page. Each sequence and each step's label takes memory besides its numbers.
MAX_MEGABYTES = 50
MAX_HEADER_MEGABYTES = 4
MAX_MODULES = 100
MAX_SEQUENCES = 10_000
MAX_STEPS = 500_000

_MAX_SAVED_HEADER = 100_000_000  # bytes: the most that safetensors reads
_FLOAT_TYPES = (torch.float16, torch.bfloat16, torch.float32, torch.float64)

Tensors = dict[str, Tensor]


# Writing


def to_bytes(recording: Recording) -> bytes:
    groups: list[NetworkGroup | ObservedGroup] = []
    tensors = {}
    for module, traces in recording.items():
        for alike in _grouped(traces):
            for name, tensor in (stored_weights(alike[0]) | _joined(alike)).items():
                tensors[f"{len(groups)}.{name}"] = tensor.detach().contiguous()
            groups.append(_describe(module, alike))
    try:
        entry = Contents(kind="recording", format=FORMAT, groups=groups).model_dump_json()
    except ValueError:  # half of a surrogate pair, which is no character
        raise RnnvizError("unsaved_label") from None
    if len(json.dumps(entry, ensure_ascii=False).encode()) > _MAX_SAVED_HEADER:
        raise RnnvizError("recording_labels", limit=_MAX_SAVED_HEADER // 10**6)
    return safetensors.torch.save(tensors, {"rnnviz": entry})


def _grouped(traces: list[Trace]) -> list[list[Trace]]:
    groups: list[list[Trace]] = []
    for trace in traces:
        if groups and _are_alike(groups[-1][-1], trace):
            groups[-1].append(trace)
        else:
            groups.append([trace])
    return groups


def _are_alike(one: Trace, other: Trace) -> bool:
    """Whether they can share their weights, and a tensor for each of their parts."""

    def kind(trace: Trace) -> object:
        parts = _parts(trace).items()
        forms = [(name, part.dtype, part.shape[:-2], part.shape[-1]) for name, part in parts]
        return forms, trace.has_network, trace.lone_cell, _head_entry(trace.head)

    if kind(one) != kind(other) or (one.has_network and not one.network.equals(other.network)):
        return False
    if one.head is None or other.head is None:
        return True
    return one.head.w_hq.equal(other.head.w_hq) and one.head.b_q.equal(other.head.b_q)


def _parts(trace: Trace) -> Tensors:
    """All but the weights. In each, the steps or the one start are the last axis but one."""
    at_inputs = {"inputs": trace.known_inputs, "input_gradient": trace.input_gradient}
    parts = {name: part for name, part in at_inputs.items() if part is not None}
    by_kind = {"initial": trace.initial, "values": trace.values, "gradient": trace.gradient or {}}
    for kind, quantities in by_kind.items():
        parts |= {f"{kind}.{name}": values for name, values in quantities.items()}
    return parts


def _joined(traces: list[Trace]) -> Tensors:
    parts = [_parts(trace) for trace in traces]
    return {name: torch.cat([part[name] for part in parts], -2) for name in parts[0]}


def stored_weights(trace: Trace) -> Tensors:
    """Under the names that a `Model` and a model file give them. An observed trace has none."""
    if not trace.has_network:
        return {}
    weights = {f"rnn.{name}": weight for name, weight in state_dict(trace.network).items()}
    if trace.head:  # copies, since safetensors refuses tensors that share their memory
        weights |= {"head.weight": trace.head.w_hq.T.clone(), "head.bias": trace.head.b_q.clone()}
    return weights


def _describe(module: str, traces: list[Trace]) -> NetworkGroup | ObservedGroup:
    first = traces[0]
    common: dict[str, Any] = {
        "module": module,
        "depth": first.depth,
        "lone_cell": first.lone_cell,
        "bidirectional": first.bidirectional,
        "features": None if first.known_inputs is None else first.inputs.shape[1],
        "has_input_gradient": first.input_gradient is not None,
        "lengths": [len(trace.tokens) for trace in traces],
        "labels": [None if is_numbered(trace.tokens) else trace.tokens for trace in traces],
        "notes": [_notes(trace) for trace in traces],
    }
    if not first.has_network:
        units = {name: first.units(name) for name in first.names}
        return ObservedGroup(**common, units=units, gradients=list(first.gradient or {}))
    network = first.network
    return NetworkGroup(
        **common,
        cell=network.layers.cell_name,
        activation=network.cell.activation,
        hidden=network.hidden,
        window=None if network.has_memory else network.layers.window,
        head=_head_entry(first.head),
        has_gradient=first.gradient is not None,
    )


def _notes(trace: Trace) -> Notes:
    return Notes(
        origin=trace.origin, detached=trace.detached, title=trace.title, tags=trace.given_tags
    )


def _head_entry(head: OutputLayer | None) -> HeadEntry | None:
    if head is None:
        return None
    return HeadEntry(classes=head.classes, chooses=head.chooses, reads=head.reads)


# Reading


def from_bytes(data: bytes) -> Recording:
    contents = _contents(data)
    try:
        tensors, _ = unpack(data)
    except RnnvizError:
        raise RnnvizError("damaged_recording") from None
    by_module: dict[str, list[Trace]] = {}
    for index, group in enumerate(contents.groups):
        own = {}
        for name, shape in group.shapes().items():
            tensor = tensors.pop(f"{index}.{name}", None)
            if tensor is None or list(tensor.shape) != shape or tensor.dtype not in _FLOAT_TYPES:
                raise RnnvizError("recording_tensor", name=f"{index}.{name}")
            own[name] = tensor
        by_module.setdefault(group.module, []).extend(_traces(group, own))
    if tensors:
        raise RnnvizError("recording_tensor", name=min(tensors)[:80])
    return Recording(by_module)


def check_limits(data: bytes) -> None:
    """Refuse what is too much for the page, before any tensor is made."""
    if len(data) > MAX_MEGABYTES * 2**20:
        size = f"{len(data) / 2**20:.1f}"
        raise RnnvizError("recording_size", size=size, limit=MAX_MEGABYTES)
    if header_length(data) > MAX_HEADER_MEGABYTES * 2**20:
        raise RnnvizError("recording_labels", limit=MAX_HEADER_MEGABYTES)
    contents = _contents(data)
    counts = {
        "recording_modules": (len({group.module for group in contents.groups}), MAX_MODULES),
        "recording_sequences": (len(contents.lengths), MAX_SEQUENCES),
        "recording_steps": (sum(contents.lengths), MAX_STEPS),
    }
    for key, (count, limit) in counts.items():
        if count > limit:
            raise RnnvizError(key, count=f"{count:,}", limit=f"{limit:,}")


def _contents(data: bytes) -> Contents:
    try:
        entry = read_entry(data) or ""
        if json.loads(entry)["format"] > FORMAT:
            raise RnnvizError("newer_recording")
        return Contents.model_validate_json(entry, strict=True)
    except (ValueError, TypeError, KeyError, RecursionError):
        raise RnnvizError("damaged_recording") from None


def _traces(group: NetworkGroup | ObservedGroup, tensors: Tensors) -> Iterator[Trace]:
    network = head = None
    if isinstance(group, NetworkGroup):
        network = stored_network(group.layers, _under("rnn.", tensors)).map(Tensor.contiguous)
        if group.head:
            w_hq, b_q = tensors["head.weight"].T, tensors["head.bias"]
            head = OutputLayer(group.head.classes, w_hq, b_q, group.head.chooses, group.head.reads)
    starts = _under("initial.", tensors)
    by_step = {
        name: tensor.split(group.lengths, -2)
        for name, tensor in tensors.items()
        if not name.startswith(("rnn.", "head.", "initial."))
    }
    for index, (length, labels, notes) in enumerate(group.sequences):
        own = {name: parts[index] for name, parts in by_step.items()}
        yield Trace(
            tokens=step_labels(labels, length),
            known_network=network,
            known_inputs=own.get("inputs"),
            initial={name: values[:, :, index : index + 1] for name, values in starts.items()},
            values=_under("values.", own),
            head=head,
            lone_cell=group.lone_cell,
            gradient=_under("gradient.", own) or None,
            input_gradient=own.get("input_gradient"),
            origin=Origin(*notes.origin) if notes.origin else None,
            detached=notes.detached,
            title=notes.title,
            given_tags=notes.tags,
        )


def _under(prefix: str, tensors: Tensors) -> Tensors:
    """Those whose names start so, by the rest of their names."""
    found = [name for name in tensors if name.startswith(prefix)]
    return {name.removeprefix(prefix): tensors[name] for name in found}
