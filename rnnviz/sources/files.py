"""An uploaded model file or recording, and the memory that it takes."""

from dataclasses import dataclass, field
from functools import cached_property

import torch

from rnnviz.bridge import state_dicts
from rnnviz.bridge.reporting.findings import Finding, examined, scope, verdict
from rnnviz.bridge.reporting.health import Health
from rnnviz.bridge.state_dicts import rebuilt
from rnnviz.core.model import Model
from rnnviz.data import limits, model_files, recording_files
from rnnviz.data.recording import Recording
from rnnviz.errors import RnnvizError
from rnnviz.scene.settings import Settings
from rnnviz.scene.source import Among, Source
from rnnviz.sources.excerpt import Excerpt, picker
from rnnviz.ui.markup import Content, el
from rnnviz.ui.parts import row
from rnnviz.words import Words

_NETWORK_BYTES_A_WEIGHT = 8
_BYTES_AN_ENTRY = 200  # of a vocabulary: its string, and its place in a list and a dict
_BYTES_A_SEQUENCE = 8000  # a trace, and the objects of its tensors
_BYTES_A_STEP = 64  # its label
_BYTES_A_WEIGHT = 16  # of the open excerpt: float64, in a network and in a model


@dataclass(frozen=True, eq=False)
class ModelFile:
    name: str
    model: Model | None = None  # of one of our own files
    tensors: state_dicts.StateDict = field(default_factory=dict)  # of any other

    @classmethod
    def read(cls, name: str, data: bytes) -> "ModelFile":
        if model_files.is_recording(data):
            raise RnnvizError("recording_for_model")
        limits.check_header(data)
        tensors, entry = model_files.unpack(data)
        if entry is None:
            return cls(name, tensors=rebuilt(_widened(tensors)))
        spec = model_files.read_spec(entry)
        limits.check_spec(spec)
        return cls(name, model_files.assemble(spec, tensors))

    @cached_property
    def held_bytes(self) -> int:
        """What stays in memory while it is open: its weights, a network, and a vocabulary."""
        tensors = self.tensors if self.model is None else self.model.weights()
        modules = state_dicts.modules(tensors).values()
        layer_weights = max(sum(map(torch.numel, module.values())) for module in modules)
        entries = max(len(tensor) for tensor in tensors.values() if tensor.dim() == 2)
        weight_bytes = sum(tensor.nbytes for tensor in tensors.values())
        head = self.model.head if self.model else None
        # In a state dict, any matrix with few enough rows may become the head.
        matrices = [self.tensors[name] for name in state_dicts.others(self.tensors)]
        heads = [m for m in matrices if m.dim() == 2 and len(m) <= limits.MAX_CLASSES]
        head_weights = head.weight.numel() if head else max(map(torch.numel, heads), default=0)
        network_bytes = _NETWORK_BYTES_A_WEIGHT * (layer_weights + head_weights)
        return weight_bytes + network_bytes + _BYTES_AN_ENTRY * entries


@dataclass(eq=False)
class OpenRecording:
    recording: Recording  # in which every module has a trace
    name: str = ""  # of its file, if it came as one
    held_bytes: int = 0  # what stays in memory while it is open
    _identity: object = field(default_factory=object)  # a cache key that doesn't keep it alive
    _last_source: Source | None = None  # kept, since making one copies the weights

    @classmethod
    def read(cls, name: str, data: bytes) -> "OpenRecording":
        recording_files.check_limits(data)
        recording = recording_files.from_bytes(data)
        traces = [trace for traces in recording.values() for trace in traces]
        steps = sum(len(trace.tokens) for trace in traces)
        networks = [trace.network for trace in traces if trace.has_network]
        weights = max((sum(map(torch.numel, each.tensors())) for each in networks), default=0)
        objects = _BYTES_A_SEQUENCE * len(traces) + _BYTES_A_STEP * steps
        return cls(recording, name, len(data) + objects + _BYTES_A_WEIGHT * weights)

    def excerpt(self, settings: Settings) -> Excerpt:
        return Excerpt.of(self.recording, settings)

    def source(self, settings: Settings) -> Source:
        """Of the excerpt that the link selects. Refused if the views can't draw it."""
        excerpt = self.excerpt(settings)
        # In a notebook, a later cell may set these.
        part = slice(excerpt.steps.start, excerpt.steps.stop)
        labels = [*excerpt.whole.tokens[part], *(excerpt.whole.given_tags or [])[part]]
        key = (self._identity, *excerpt.keys.values(), tuple(labels))
        source = self._last_source
        if source is None or source.identity != key:
            trace = excerpt.trace
            source = Source(
                excerpt.model(),
                trace.tokens,
                trace.known_inputs,
                private=True,
                identity=key,
                given=trace,
                among=Among(excerpt.sequences, excerpt.sequence, excerpt.is_whole),
            )
            self._last_source = source
        return source

    @cached_property
    def _healths(self) -> list[Health]:
        return examined(self.recording)

    def findings(self, t: Words, settings: Settings) -> Content:
        """What is wrong in any module, or else what was checked in the selected one."""
        title, found, _ = verdict(t, "", self._healths)
        if found:
            summary = el("summary", el("strong", title))
            return el(
                "details", summary, [_finding(t, each) for each in found], open="", id="findings"
            )
        module = list(self.recording)[self.excerpt(settings).module]
        health = next(health for health in self._healths if health.module == module)
        checked = t("report.space").join(scope(t, health))
        return el("p.note", el("strong", title), " · ", checked, id="findings")

    def content(self, t: Words, settings: Settings, choose_file: Content = None) -> Content:
        heading = el("h2", t("recorded.opened", name=self.name))
        controls = picker(t, self.excerpt(settings))
        found = self.findings(t, settings)
        return el("section.card", row(heading, choose_file), found, controls, id="opened")


def _finding(t: Words, finding: Finding) -> Content:
    text = el("p", el("strong", finding.heading(t)), " ", finding.text)
    return el("div.notice.finding", text, el("pre", finding.mend))


def _widened(tensors: state_dicts.StateDict) -> state_dicts.StateDict:
    """At least float32, as in a model, so that every model made of them shares them."""
    return {
        name: tensor.float() if tensor.is_floating_point() and tensor.itemsize < 4 else tensor
        for name, tensor in tensors.items()
    }
