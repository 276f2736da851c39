"""The part of a recording that a link selects, and the controls that choose it."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

from torch import Tensor

from rnnviz.core.heads import Head, OutputLayer, Tags, Values, Verdict
from rnnviz.core.model import Model
from rnnviz.core.spec import MAX_LAYERS, Numbers, Spec
from rnnviz.core.stretches import stretch, stretch_ranges
from rnnviz.core.trace import Trace
from rnnviz.data.limits import check_size, check_spec
from rnnviz.data.recording import Recording
from rnnviz.data.recording_files import stored_weights
from rnnviz.errors import RnnvizError
from rnnviz.scene.settings import MAX_TOKENS, TAPS, Settings
from rnnviz.text.labels import are_characters, is_numbered, one_line, shortened
from rnnviz.ui.markup import Content, el
from rnnviz.ui.parts import button, menu, note, notice, page
from rnnviz.words import Words

_LISTED = 100  # sequences in the menu
_TITLE_CHARACTERS = 300
_PREVIEW_TOKENS = 40
_PREVIEW_CHARACTERS = 32


@dataclass(frozen=True, eq=False)
class Excerpt:
    """`module`, `sequence` and `stretch` count from 0, and their link keys from 1."""

    recording: Recording = field(repr=False)
    module: int
    sequence: int
    stretch: int

    @classmethod
    def of(cls, recording: Recording, settings: Settings) -> "Excerpt":
        """A selection past the recording's edge stands at that edge."""
        module = min(settings.module, len(recording)) - 1
        sequences = list(recording.values())[module]
        sequence = min(settings.sequence, len(sequences)) - 1
        count = len(_stretches(sequences[sequence]))
        return cls(recording, module, sequence, min(settings.stretch, count) - 1)

    @property
    def keys(self) -> dict[str, object]:
        """The link keys that select it."""
        numbers = {"module": self.module, "sequence": self.sequence, "stretch": self.stretch}
        return {key: index + 1 for key, index in numbers.items()}

    @property
    def sequences(self) -> list[Trace]:
        """All those of its module."""
        return list(self.recording.values())[self.module]

    @property
    def whole(self) -> Trace:
        """Its sequence, before the stretch is cut out."""
        return self.sequences[self.sequence]

    @property
    def steps(self) -> range:
        return _stretches(self.whole)[self.stretch]

    @property
    def is_whole(self) -> bool:
        """Whether its trace has every step of the sequence."""
        return len(self.finite_steps) == len(self.whole.tokens)

    @cached_property
    def finite_steps(self) -> range:
        """Those before the first that holds a NaN or an infinity."""
        part = stretch(self.whole, self.steps)
        faults = (~part.is_finite).nonzero().flatten().tolist()
        return self.steps[: faults[0]] if faults else self.steps

    @cached_property
    def trace(self) -> Trace:
        """With the recorded numbers. One that can run again has them in float64."""
        whole = self.whole
        _check_size(whole)
        if not self.finite_steps:
            raise RnnvizError("recorded_nan", step=self.steps.start + 1)
        if not whole.has_network:
            return stretch(whole, self.finite_steps)
        given = [*whole.network.tensors(), *whole.initial.values()]
        if not all(tensor.isfinite().all() for tensor in given):
            raise RnnvizError("recorded_weights")
        return _in_float64(stretch(whole, self.finite_steps))

    def model(self) -> Model | None:
        """The recorded module as a model that reads numbers, if its weights are known."""
        trace = self.trace
        if not trace.has_network:
            return None
        if len(trace.tokens) > MAX_TOKENS:
            raise RnnvizError("tokens", count=len(trace.tokens), limit=MAX_TOKENS)
        numbers = Numbers(features=trace.inputs.shape[1])
        head = _head(trace.head) if trace.head else None
        spec = Spec(input=numbers, layers=trace.network.layers, head=head)
        check_spec(spec)
        return Model(spec, stored_weights(trace))


def _check_size(trace: Trace) -> None:
    """An observed trace may have any number of units, since the views draw only the first."""
    if trace.has_network:
        check_size(trace.hidden, trace.depth, trace.inputs.shape[1])
    elif trace.depth > MAX_LAYERS or len(trace.others) > len(TAPS):
        raise RnnvizError("observed_size", layers=MAX_LAYERS, limit=len(TAPS))


def _stretches(trace: Trace) -> list[range]:
    return stretch_ranges(len(trace.tokens), trace.network.layers if trace.has_network else None)


def _in_float64(trace: Trace) -> Trace:
    """Pages compute in it. It holds every number of a narrower type exactly."""
    head = trace.head
    return replace(
        trace,
        known_network=trace.network.map(Tensor.double),
        known_inputs=trace.inputs.double(),
        initial={name: values.double() for name, values in trace.initial.items()},
        values={name: values.double() for name, values in trace.values.items()},
        head=head._replace(w_hq=head.w_hq.double(), b_q=head.b_q.double()) if head else None,
    )


def _head(layer: OutputLayer) -> Head:
    if not layer.chooses:
        return Values(names=layer.classes, reads=layer.reads)
    if layer.reads == "steps":
        return Tags(classes=layer.classes)
    return Verdict(classes=layer.classes, reads=layer.reads)


def picker(t: Words, excerpt: Excerpt, *more: Content) -> Content:
    stretches = stretch_menu(t, _stretches(excerpt.whole))
    controls = [_module_menu(t, excerpt), _sequence_controls(t, excerpt), stretches]
    return el("div.stack", el("div.row", controls, more), list(_notes(t, excerpt)), id="excerpt")


def _module_menu(t: Words, excerpt: Excerpt) -> Content:
    if len(excerpt.recording) == 1:
        return None
    names = {}
    for number, name in enumerate(excerpt.recording, 1):
        names[number] = shortened(one_line(name), 60) or t("recorded.model")
    return menu(t("opened.module"), "module", names)


def _sequence_controls(t: Words, excerpt: Excerpt) -> Content:
    """A menu of those nearby, buttons for the previous and the next, and a box to jump with."""
    sequences = excerpt.sequences
    count = len(sequences)
    if count == 1:
        return None
    nearby = page(excerpt.sequence, _LISTED, count)
    titles = {index + 1: _title(t, index, sequences[index]) for index in nearby}
    number = excerpt.sequence + 1
    arrows = [
        _arrow("‹", t("recorded.previous"), number - 1, count),
        _arrow("›", t("recorded.next"), number + 1, count),
    ]
    jump = None
    if count > _LISTED:
        box = el("input", type="number", min=1, max=count, step=1, required="", bind="sequence")
        jump = el("label.field", el("span", t("recorded.jump", count=count)), box)
    return [menu(t("recorded.sequence"), "sequence", titles), el("div.pills", arrows), jump]


def _arrow(sign: str, label: str, number: int, count: int) -> Content:
    disabled = None if 1 <= number <= count else ""
    return button(sign, {"sequence": number}, aria_label=label, disabled=disabled)


def _title(t: Words, index: int, trace: Trace) -> str:
    """With its own title and its first labels, if it has any."""
    texts = [t("recorded.title", n=index + 1, steps=len(trace.tokens)), trace.title]
    first = trace.tokens[:_PREVIEW_TOKENS]
    if not is_numbered(first):
        texts.append("".join(first) if are_characters(first) else " ".join(first))
    return " · ".join(shortened(one_line(text), _PREVIEW_CHARACTERS) for text in texts if text)


def stretch_menu(t: Words, stretches: list[range]) -> Content:
    if len(stretches) == 1:
        return None
    titles = {n: f"{steps.start + 1}–{steps.stop}" for n, steps in enumerate(stretches, 1)}
    return menu(t("recorded.steps"), "stretch", titles)


def _notes(t: Words, excerpt: Excerpt) -> Iterator[Content]:
    steps = excerpt.steps
    whole = excerpt.whole
    kind = str(whole["h"].dtype).removeprefix("torch.")
    about: list[Content] = []
    if whole.title:
        about.append(el("strong", shortened(whole.title, _TITLE_CHARACTERS), " · "))
    about.append(t("recorded.type", kind=kind))
    if not whole.has_network:
        about.append(t("observed.about"))
    if len(steps) < len(whole.tokens):
        first = steps.start + 1
        about.append(t("recorded.stretch", first=first, last=steps.stop, count=len(whole.tokens)))
    elif any(values.any() for values in whole.initial.values()):
        about.append(t("recorded.initial"))
    yield note(about)
    if 0 < len(excerpt.finite_steps) < len(steps):
        yield notice(t("recorded.nan", step=excerpt.finite_steps.stop + 1))
