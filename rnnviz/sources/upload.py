"""A visitor's uploaded model, with their answers to the questions that its file leaves open."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import torch

from rnnviz.bridge import state_dict_heads, state_dicts
from rnnviz.core.cell import Activation
from rnnviz.core.model import Model
from rnnviz.core.stretches import stretch_ranges
from rnnviz.data.limits import MAX_CLASSES
from rnnviz.data.model_files import is_recording
from rnnviz.data.time_series import changes
from rnnviz.data.vocabulary_files import special_rows
from rnnviz.errors import RnnvizError
from rnnviz.scene.settings import MAX_CHARACTERS, UPLOAD
from rnnviz.scene.source import Source
from rnnviz.sources import examples
from rnnviz.sources.files import ModelFile, OpenRecording
from rnnviz.sources.head_form import HeadForm
from rnnviz.sources.input_forms import GivenInput, InputFile, InputKind, KeptSeries, VocabularyForm
from rnnviz.ui.visit import Visit

UNANSWERED, NUMBERS, ONE_HOT = "", ":numbers", ":one-hot"  # feeds that name no embedding
MAX_MEGABYTES = 50

# A patch of the link, which undoes what the visitor did to other weights
AS_IN_THE_FILE = {"edits": "", "force": "", "memory": 1, "tags": "", "descent": ""}

_SUGGESTED_WORDS = 6
_FIRST_EXCERPT = {"module": 1, "sequence": 1, "stretch": 1, "start": 0, "end": 0, "follow": ""}


@dataclass(frozen=True, eq=False)
class ModelUpload:
    """An answer makes a new one, which replaces the old only if it is good."""

    file: ModelFile | None = None
    prefix: str = ""
    activation: Activation | None = None  # until the visitor says
    feed: str = NUMBERS
    head_form: HeadForm | None = None  # of a state dict, once it is known what that reads
    inputs: dict[InputKind, GivenInput] = field(default_factory=dict)

    def with_file(self, file: ModelFile) -> "ModelUpload":
        """Its first module that can be opened. The table and the vocabulary stay."""
        upload = ModelUpload(file, inputs=self.inputs)
        if file.model is not None:
            return upload.with_feed(NUMBERS)
        errors = []
        for prefix in state_dicts.networks(file.tensors):
            try:
                return upload.with_module(prefix)
            except RnnvizError as error:
                errors.append(error)
        raise errors[0]

    def with_module(self, prefix: str) -> "ModelUpload":
        upload = replace(self, prefix=prefix, activation=None)
        if not upload.embeddings:
            return upload.with_feed(NUMBERS)
        evident = state_dicts.evident_embedding(self.tensors, upload.bare.spec.input.features)
        return upload.with_feed(evident or UNANSWERED)

    def with_feed(self, feed: str) -> "ModelUpload":
        """An earlier table or vocabulary is read again, if it must now have another size."""
        upload = replace(self, feed=feed)
        upload = replace(upload, head_form=upload._guessed_head())
        given = upload.input
        if given is None or given.size == upload.input_size:
            return upload
        return upload.with_input_file(given.file)

    def _guessed_head(self) -> HeadForm | None:
        if not self.tensors or self.feed == UNANSWERED:
            return None
        spec = self.bare.spec
        linears = state_dict_heads.linears(self.tensors, spec.layers.output_size, self.feed)
        form = HeadForm(
            linears,
            spec.layers.bidirectional,
            tokens=0 if self.feed == NUMBERS else self.input_size,
            embedding=self.tensors.get(self.feed),
        )
        evident = state_dict_heads.evident_linear(self.tensors, linears, self.feed)
        if evident is None or linears[evident].outputs > MAX_CLASSES:
            return form
        runs_whole = len(self.module) + len(state_dicts.others(self.tensors)) == len(self.tensors)
        return form.with_layer(evident) if runs_whole else form

    def with_input_file(self, file: InputFile) -> "ModelUpload":
        if self.input_kind is None:
            return self
        before = self.input or GivenInput(file)
        given = before.after_reading(file, self.input_kind, self.input_size)
        return replace(self, inputs=self.inputs | {self.input_kind: given})

    def with_form(self, form: KeptSeries | VocabularyForm) -> "ModelUpload":
        assert self.input_kind and self.input
        return replace(self, inputs=self.inputs | {self.input_kind: replace(self.input, form=form)})

    @property
    def tensors(self) -> state_dicts.StateDict:
        return self.file.tensors if self.file else {}

    @property
    def module(self) -> state_dicts.StateDict:
        return state_dicts.networks(self.tensors)[self.prefix]

    @cached_property
    def bare(self) -> Model:
        """For its sizes: the model without the input file, and with tanh until the visitor says."""
        assert self.file is not None
        return self.file.model or state_dicts.model_of(self.module, self.activation or "tanh")

    @property
    def asks_activation(self) -> bool:
        """A state dict is the same with tanh as with ReLU."""
        return bool(self.tensors) and len(self.bare.spec.layers.cell.activations) > 1

    @property
    def embeddings(self) -> list[str]:
        return state_dicts.embeddings(self.tensors, self.bare.spec.input.features)

    @property
    def input_kind(self) -> InputKind | None:
        """None if no input file is needed, or while it isn't known which."""
        if self.file is None or self.bare.spec.vocabulary or self.feed == UNANSWERED:
            return None
        return "table" if self.feed == NUMBERS else "vocabulary"

    @property
    def input_size(self) -> int:
        embedding = self.tensors.get(self.feed)
        return self.bare.spec.input.features if embedding is None else len(embedding)

    @property
    def input(self) -> GivenInput | None:
        return self.inputs.get(self.input_kind) if self.input_kind else None

    @property
    def form(self) -> KeptSeries | VocabularyForm | None:
        return self.input.form if self.input else None

    @property
    def stretches(self) -> list[range]:
        """Of its table, once that can be read."""
        steps = len(self.form.labels) if isinstance(self.form, KeptSeries) else 0
        return stretch_ranges(steps, self.bare.spec.layers) if steps else []

    @cached_property
    def source(self) -> Source | None:
        """None until every question is answered."""
        form = self.form
        if self.asks_activation and self.activation is None:
            return None
        if self.file and self.bare.spec.vocabulary:
            return Source(self.bare, private=True)
        if isinstance(form, KeptSeries) and form.labels:
            labels, values = form.labels, form.values
            inputs = torch.from_numpy(
                changes(values) if self.bare.spec.forecasts_changes else values
            )
            return Source(self._with_head(self.bare), labels, inputs, private=True)
        if isinstance(form, VocabularyForm):
            embedding = self.tensors.get(self.feed)
            activation = self.bare.spec.layers.activation
            model = state_dicts.model_of(self.module, activation, form.vocabulary, embedding)
            return Source(self._with_head(model), private=True)
        return None

    def _with_head(self, model: Model) -> Model:
        form = self.head_form
        if form is None or form.linear is None or form.head is None:
            return model
        return state_dict_heads.with_head(model, form.linear, form.head)

    @property
    def unused(self) -> list[str]:
        """The tensors of a state dict that have no part in what is shown."""
        used = [self.feed] if self.feed in self.tensors else []
        if self.head_form and self.head_form.linear:
            used += self.head_form.linear.tensors
        return state_dicts.unused(self.tensors, self.module, used) if self.tensors else []


@dataclass
class UploadState:
    upload: ModelUpload = field(default_factory=ModelUpload)
    encoding: str = "utf-8"  # for the next input file
    recording: OpenRecording | None = None  # while one is open, the upload has no file

    @property
    def held_bytes(self) -> int:
        parts = [self.recording, self.upload.file, *self.upload.inputs.values()]
        return sum(part.held_bytes for part in parts if part)


def current(visit: Visit) -> ModelUpload:
    return visit.state(UploadState).upload


def recording(visit: Visit) -> OpenRecording | None:
    return visit.state(UploadState).recording


def take_file(visit: Visit, name: str, data: bytes) -> None:
    take = _take_recording if is_recording(data) else take_model
    take(visit, name, data)


def _take_recording(visit: Visit, name: str, data: bytes) -> None:
    file = OpenRecording.read(name, data)
    kept = visit.state(UploadState)
    kept.upload = ModelUpload(inputs=kept.upload.inputs)
    kept.recording = file
    visit.change(AS_IN_THE_FILE | _FIRST_EXCERPT | {"step": 0})


def take_model(visit: Visit, name: str, data: bytes) -> None:
    file = ModelFile.read(name, data)
    upload = current(visit).with_file(file)
    accept(visit, upload)
    visit.state(UploadState).recording = None
    visit.change(AS_IN_THE_FILE)


def take_input(visit: Visit, name: str, data: bytes) -> None:
    file = InputFile(name, data, visit.state(UploadState).encoding)
    accept(visit, current(visit).with_input_file(file))
    visit.change({"stretch": 1})


def accept(visit: Visit, upload: ModelUpload) -> None:
    """Make it the visitor's upload, unless its model is refused."""
    source = upload.source  # which may refuse
    visit.state(UploadState).upload = upload
    if source and source.model.spec.vocabulary:
        _offer_readable_text(visit, source.model)


def _offer_readable_text(visit: Visit, model: Model) -> None:
    """If the model knows none of the text, or not all of our own, put some of its words there."""
    vocabulary = model.vocabulary
    text = getattr(visit.link, "text", "")[:MAX_CHARACTERS]
    known = [vocabulary.knows(token) for token in vocabulary.tokens(text)]
    is_readable = all(known) if examples.is_example(text) else any(known)
    if is_readable:
        return
    has_own_examples = model.spec.is_language_model or model.spec.translates
    passages = examples.offered(UPLOAD, model) if has_own_examples else []
    if passages:
        visit.change({"text": passages[0]})
        return
    special = {vocabulary.entries[number] for number in special_rows(vocabulary.entries)}
    words = [entry for entry in vocabulary.entries if entry.isalpha() and entry not in special]
    visit.change({"text": vocabulary.text(words[:_SUGGESTED_WORDS]) or text})
