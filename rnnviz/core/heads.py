"""The last part of a model, which turns the top layer's states into an answer."""

from typing import ClassVar, Literal, NamedTuple

import torch
from pydantic import BaseModel, Field, NonNegativeInt
from torch import Tensor

# Where a head is meant to answer: at all steps, or once. `last` reads PyTorch's `output[-1]`, and
# `ends` the state in which each of two directions ends, as in `h_n`. `mean` reads the average of
# all the states, which makes feedforward layers a bag of words.
Reads = Literal["steps", "last", "ends", "mean"]


# What a language model learns: items of one line each, or running text
Form = Literal["lines", "text"]

_UNSEEN_START = 0.01  # added to every count, so that no first token is impossible


class OutputLayer(NamedTuple):
    classes: list[str]  # or the names of its numbers
    w_hq: Tensor  # [directions × hidden, classes]
    b_q: Tensor  # [classes]
    chooses: bool = True  # by a softmax. If not, its scores are its answer.
    reads: Reads = "steps"

    def scores(self, h: Tensor) -> Tensor:
        # O_t = H_t W_hq + b_q
        return head_inputs(h, self.reads) @ self.w_hq + self.b_q

    def answer(self, h: Tensor) -> "Answer":
        """After the last of the states [steps, directions × hidden]."""
        last = head_inputs(h, self.reads)[-1].double()
        return Answer(self, last @ self.w_hq.double() + self.b_q.double())

    def within(self, steps: range, count: int) -> "OutputLayer | None":
        """Itself, if these `steps`, out of `count`, have the states that it answers from."""
        if self.reads == "steps":
            return self
        if self.reads == "last":
            return self if steps.stop == count else None
        return self if len(steps) == count else None


class Answer(NamedTuple):
    """What a head gives after a whole sequence."""

    head: OutputLayer
    scores: Tensor  # [classes]


def head_inputs(h: Tensor, reads: Reads) -> Tensor:
    """Of states [steps, ..., directions × hidden]. A single answer is read from the last row."""
    if reads == "mean":
        # (H_1 + … + H_t) / t
        counts = torch.ones_like(h[..., :1]).cumsum(0)
        return h.cumsum(0) / counts
    if reads != "ends":
        return h
    forward, backward = h.chunk(2, -1)
    return torch.cat([forward, backward[:1].expand_as(backward)], -1)  # it ends at the first step


class Tags(BaseModel, frozen=True, extra="forbid"):
    """One of these classes at each step."""

    kind: Literal["tags"] = "tags"
    classes: list[str] = Field(min_length=1)

    reads: ClassVar[Reads] = "steps"


class Verdict(BaseModel, frozen=True, extra="forbid"):
    """One of these classes for the whole sequence."""

    kind: Literal["verdict"] = "verdict"
    classes: list[str] = Field(min_length=1)
    reads: Literal["last", "ends", "mean"] = "last"


class Values(BaseModel, frozen=True, extra="forbid"):
    """A number for each of these names, such as a forecast. There is no softmax."""

    kind: Literal["numbers"] = "numbers"
    names: list[str] = Field(min_length=1)
    reads: Reads = "steps"


class NextToken(BaseModel, frozen=True, extra="forbid"):
    """The token that follows each step. Its classes are the entries of the model's vocabulary.

    A model of lines reads each line from the zero state, and ends one by choosing the line's end.
    """

    kind: Literal["next_token"] = "next_token"
    form: Form
    tied: bool = False  # W_hq is the embedding's transpose, and has no weights of its own
    starts: list[NonNegativeInt]  # for each class, how many lines of the training text it begins

    reads: ClassVar[Reads] = "steps"

    def first_scores(self) -> Tensor:
        """Of the first token, which has no state before it: log-probabilities, [classes]."""
        counts = torch.tensor(self.starts, dtype=torch.float64) + _UNSEEN_START
        return (counts / counts.sum()).log()


class NextEntry(BaseModel, frozen=True, extra="forbid"):
    """The next token, in any vocabulary. Nothing says how a text begins, so it can't write."""

    kind: Literal["next_entry"] = "next_entry"
    tied: bool = False

    reads: ClassVar[Reads] = "steps"


class Decoder(BaseModel, frozen=True, extra="forbid"):
    """A second network like the first, which starts from its last state and writes a sequence.

    The first class ends the sequence. `topics/translation/model.py` runs both networks.
    """

    kind: Literal["decoder"] = "decoder"
    classes: list[str] = Field(min_length=2)
    attention: bool  # whether it also looks back at every state of the first network

    reads: ClassVar[Reads] = "steps"


Head = Tags | Verdict | Values | NextToken | NextEntry | Decoder
