"""All of a model but its weights: input → layers → head."""

import math
from typing import Any, ClassVar, Literal, Self

import torch
from pydantic import BaseModel, Field, model_validator
from torch import Tensor, nn

from rnnviz.core.heads import Decoder, Head, NextEntry, NextToken, Values
from rnnviz.core.layers import AnyLayers
from rnnviz.core.modules import stored_shapes
from rnnviz.errors import RnnvizError
from rnnviz.text.vocabulary import UNKNOWN, Vocabulary

MAX_HIDDEN = 512
MAX_LAYERS = 6
MAX_WINDOW = 8


class Numbers(BaseModel, frozen=True, extra="forbid"):
    """Each step is a vector already."""

    kind: Literal["numbers"] = "numbers"
    features: int = Field(ge=1)

    vocabulary: ClassVar[None] = None
    table_shape: ClassVar[None] = None  # of the learned vectors, of which it has none

    def vectors(self, values: Tensor, table: nn.Embedding | None) -> Tensor:
        return values


class OneHot(BaseModel, frozen=True, extra="forbid"):
    """A token is a 1 at its place in the vocabulary, and 0 elsewhere."""

    kind: Literal["one_hot"] = "one_hot"
    vocabulary: Vocabulary

    table_shape: ClassVar[None] = None

    @property
    def features(self) -> int:
        return len(self.vocabulary)

    def vectors(self, ids: Tensor, table: nn.Embedding | None) -> Tensor:
        forms = ids[..., :1]  # a token's first entry
        return forms == torch.arange(self.features)  # all false for an unknown token


class Embedding(BaseModel, frozen=True, extra="forbid"):
    """A token is the sum of learned vectors: one for its form, and one for each other feature."""

    kind: Literal["embedding"] = "embedding"
    vocabulary: Vocabulary
    features: int = Field(ge=1)

    @property
    def table_shape(self) -> tuple[int, int]:
        return len(self.vocabulary), self.features

    def vectors(self, ids: Tensor, table: nn.Embedding | None) -> Tensor:
        assert table is not None
        rows = ids.flatten(end_dim=-2)  # [tokens, features of a token]
        # An unknown entry looks up row 0, with a weight of 0, and so adds nothing.
        known = (rows != UNKNOWN).to(table.weight.dtype)
        sums = nn.functional.embedding_bag(
            rows.clamp(min=0), table.weight, mode="sum", per_sample_weights=known
        )
        return sums.view(*ids.shape[:-1], -1)


Input = Numbers | OneHot | Embedding


class Spec(BaseModel, frozen=True, extra="forbid"):
    """A model file stores exactly these fields."""

    input: Input = Field(discriminator="kind")
    layers: AnyLayers = Field(discriminator="kind")
    head: Head | None = Field(None, discriminator="kind")
    training: dict[str, Any] = {}  # a record of how it was made

    @model_validator(mode="after")
    def _is_within_the_limits(self) -> Self:
        layers = self.layers
        if layers.hidden > MAX_HIDDEN or layers.depth > MAX_LAYERS or layers.window > MAX_WINDOW:
            raise ValueError("the layers are too large")
        return self

    @model_validator(mode="after")
    def _can_predict_the_next_token(self) -> Self:
        if not isinstance(self.head, NextToken | NextEntry):
            return self
        if self.layers.receptive_field.after > 0:
            raise RnnvizError("sees_the_answer")
        vocabulary = self.vocabulary
        if vocabulary is None:
            raise ValueError("only text has a next token")
        if isinstance(self.head, NextToken):
            if not vocabulary.suits_a_language_model:
                raise ValueError("a language model reads characters")
            if len(self.head.starts) != len(vocabulary):
                raise ValueError("each class needs its count")
        if self.head.tied and self.input.table_shape != (len(vocabulary), self.layers.output_size):
            raise ValueError("a tied embedding must be as wide as the state")
        return self

    @model_validator(mode="after")
    def _has_the_states_that_the_head_reads(self) -> Self:
        if self.head and self.head.reads == "ends" and not self.layers.bidirectional:
            raise ValueError("only two directions have two ends")
        return self

    @model_validator(mode="after")
    def _has_a_state_to_hand_over(self) -> Self:
        if self.translates and (self.layers.bidirectional or not self.layers.has_memory):
            raise ValueError("a decoder starts from the last state of one recurrent direction")
        if self.translates and self.vocabulary is None:
            raise ValueError("only text is translated")
        return self

    @property
    def translates(self) -> bool:
        """Whether its layers are an encoder, which a decoder follows."""
        return isinstance(self.head, Decoder)

    @property
    def is_language_model(self) -> bool:
        """Whether it can write."""
        return isinstance(self.head, NextToken)

    @property
    def reads_verbatim(self) -> bool:
        """Whether every space and line end of a text is a token."""
        return self.vocabulary is not None and self.vocabulary.reading == "verbatim"

    @property
    def predicts_tokens(self) -> bool:
        return isinstance(self.head, NextToken | NextEntry)

    @property
    def is_forecaster(self) -> bool:
        """Whether it gives, at each step and from the past alone, as many numbers as it reads."""
        if not isinstance(self.head, Values) or self.vocabulary or self.head.reads != "steps":
            return False
        sees_ahead = self.layers.receptive_field.after > 0
        return len(self.outputs) == self.input.features and not sees_ahead

    @property
    def forecasts_changes(self) -> bool:
        """Whether it reads and gives how a series changes from step to step, and not its level."""
        return self.training.get("forecasts") == "change"

    @property
    def is_tied(self) -> bool:
        """Whether the head's weights are the embedding's."""
        return isinstance(self.head, NextToken | NextEntry) and self.head.tied

    @property
    def vocabulary(self) -> Vocabulary | None:
        """None for a model that reads numbers."""
        return self.input.vocabulary

    @property
    def classes(self) -> list[str]:
        """What the head chooses among, if there is one."""
        if isinstance(self.head, NextToken | NextEntry):
            assert self.vocabulary is not None
            return self.vocabulary.entries
        if self.head is None or isinstance(self.head, Values):
            return []
        return self.head.classes

    @property
    def outputs(self) -> list[str]:
        """The names of the head's outputs: of its classes, or of its numbers."""
        return self.head.names if isinstance(self.head, Values) else self.classes

    @property
    def input_size(self) -> int:
        """How many numbers the first layer reads at a step."""
        return self.layers.input_size(self.input.features)

    @property
    def head_input_size(self) -> int:
        """How many numbers the output layer reads. With attention, a state and a context."""
        if isinstance(self.head, Decoder) and self.head.attention:
            return 2 * self.layers.output_size
        return self.layers.output_size

    def shapes(self) -> dict[str, list[int]]:
        """Of the tensors in the model's file."""
        shapes = {}
        if self.input.table_shape:
            shapes["embedding.weight"] = list(self.input.table_shape)
        for name, shape in stored_shapes(self.layers, self.input.features).items():
            shapes[f"rnn.{name}"] = shape
        if self.translates:
            for name, shape in stored_shapes(self.layers, len(self.classes)).items():
                shapes[f"decoder.{name}"] = shape
        if self.head and not self.is_tied:
            shapes["head.weight"] = [len(self.outputs), self.head_input_size]
        if self.head:
            shapes["head.bias"] = [len(self.outputs)]
        return shapes

    @property
    def input_parameters(self) -> int:
        return math.prod(self.input.table_shape) if self.input.table_shape else 0

    @property
    def layer_parameters(self) -> int:
        return self.layers.parameters(self.input.features)

    @property
    def decoder_parameters(self) -> int:
        return self.layers.parameters(len(self.classes)) if self.translates else 0

    @property
    def head_parameters(self) -> int:
        if self.is_tied:
            return len(self.classes)  # the bias alone
        return (self.head_input_size + 1) * len(self.outputs)

    @property
    def parameters(self) -> int:
        recurrent = self.layer_parameters + self.decoder_parameters
        return self.input_parameters + recurrent + self.head_parameters
