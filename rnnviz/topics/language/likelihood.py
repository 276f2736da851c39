"""How well a language model predicts a text."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from rnnviz.core.model import Model
from rnnviz.text.split import characters
from rnnviz.training.batches import Ragged, groups, padded, sentence_ids

_TOKENS_AT_ONCE = 2000  # their scores, for thousands of classes, must fit in memory
_LARGEST_EXPONENT = 700  # of a float64


class Likelihood(NamedTuple):
    tokens: int
    unknown_tokens: int  # each is scored as the one class that stands for them all
    loss: float  # the mean surprise, in nats a token

    @classmethod
    def of(cls, model: Model, ids: Ragged, by_token: Tensor) -> "Likelihood":
        """From each passage's ids, and the surprises of all their tokens."""
        unknown = int((ids.values == model.vocabulary.unknown).sum())
        return cls(len(by_token), unknown, by_token.mean().item())

    @property
    def perplexity(self) -> float:
        """The model is as unsure as if it chose evenly among this many tokens."""
        return math.exp(self.loss) if self.loss < _LARGEST_EXPONENT else math.inf


def likelihood(model: Model, passages: Sequence[str]) -> Likelihood:
    ids = sentence_ids(model.vocabulary, [characters(passage) for passage in passages])
    return Likelihood.of(model, ids, token_surprises(model, ids))


@torch.no_grad()
def token_surprises(model: Model, ids: Ragged) -> Tensor:
    """−log p(token | those before it in its passage), for all the passages' tokens, end to end."""
    found: dict[int, Tensor] = {}
    for group in groups(ids.lengths, _TOKENS_AT_ONCE):
        batch, lengths = padded(ids, group)
        by_step = _batch_surprises(model, batch)  # [steps, batch]
        for column, index in enumerate(group):
            found[index] = by_step[: lengths[column], column]
    return torch.cat([found[index] for index in range(len(ids))])


def _batch_surprises(model: Model, ids: Tensor) -> Tensor:
    """A long text is read in chunks, each from the state in which the last one ended."""
    classes = ids[..., 0].clamp(min=0)  # [steps, batch]; padding gets any class
    parts = [-model.next_token.first_scores()[classes[:1]]]
    state = None
    for start in range(0, len(ids) - 1, _TOKENS_AT_ONCE):
        end = min(start + _TOKENS_AT_ONCE, len(ids) - 1)
        scores, state = model.run(model.first_inputs(model.embed(ids[start:end])), state=state)
        targets = classes[start + 1 : end + 1]
        losses = nn.functional.cross_entropy(
            scores.flatten(0, 1), targets.flatten(), reduction="none"
        )
        parts.append(losses.view_as(targets).double())
    return torch.cat(parts)
