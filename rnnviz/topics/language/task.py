"""Language modelling: at each step, predict the next character.

The built-in text of each language is drawn from a small grammar in `assets/texts`.
"""

import re
import tomllib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Self

import numpy as np
import torch
from torch import Tensor

from rnnviz.core.heads import NextToken
from rnnviz.core.model import Model
from rnnviz.core.modules import detached
from rnnviz.core.spec import Embedding, OneHot, Spec
from rnnviz.data.hashing import fingerprint_of
from rnnviz.text.split import LINE_END, characters
from rnnviz.text.vocabulary import Vocabulary
from rnnviz.topics.language.likelihood import likelihood
from rnnviz.topics.language.passages import (
    Passages,
    held_out_from,
    line_starts,
    token_counts,
    vocabulary_of,
)
from rnnviz.topics.language.writing import write
from rnnviz.training.batches import Ragged, padded, sentence_ids, token_input
from rnnviz.training.task import (
    FEEDFORWARD,
    LSTM,
    PLAIN_RNN,
    UNSCORED,
    Batch,
    Contender,
    Evaluation,
    Recipe,
    Task,
    cross_entropy,
)
from rnnviz.words import ASSETS

CHUNK = 64  # steps of a running text in one update. The gradient goes back no further.
SAMPLE_TEMPERATURE = 0.8

_TIED_DEVIATION = 0.1  # a tied embedding gives the scores too, which must start small
_EXAMPLE_TOKENS = 40
_MOST_SCORES = 1_500_000  # tokens × classes, in a batch on the page
_MOST_LINES = 64  # likewise. Each is padded to the longest.
_CHECKPOINTS = 12
_SAMPLE_TOKENS = 64
_SAMPLE_ITEMS = 16  # at most, in a sample of a list
_LENGTH = 4500  # characters: enough to learn the words from, and few enough to learn by heart
_SYMBOL = re.compile(r"\{(\w+)\}")


@dataclass(frozen=True)
class LanguageEvaluation(Evaluation):
    """The score is the loss on the held-out passages, so lower is better."""

    training_loss: float  # measured in the same way, on a sample of the training text
    sample: str  # of what the model writes


@dataclass(eq=False)
class Language(Task[LanguageEvaluation]):
    passages: Passages
    embedding: int | None = None  # its width; None leaves the kind of input to the data
    batch_tokens: int = 1000

    networks = (FEEDFORWARD, PLAIN_RNN, LSTM)
    score_is_share = False
    ignores = ("cell", "window", "delay")

    @classmethod
    def for_the_page(cls, passages: Passages) -> Self:
        """Many classes or short lines make its batches smaller, to bound their time and memory."""
        task = cls(passages)
        limits = [task.batch_tokens, _MOST_SCORES // len(task.vocabulary)]
        if passages.form == "lines":
            limits.append(_MOST_LINES * task.counts.total() // len(passages.training))
        task.batch_tokens = min(limits)
        return task

    @cached_property
    def fingerprint(self) -> str:
        return fingerprint_of(repr(self.passages))

    @property
    def held_out_tokens(self) -> int:
        return sum(map(len, self.passages.held_out))

    # The networks

    @cached_property
    def counts(self) -> Counter[str]:
        """Of the training text's tokens."""
        return token_counts(self.passages.training)

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return vocabulary_of(self.counts)

    @cached_property
    def input(self) -> OneHot | Embedding:
        return token_input(self.vocabulary, self.embedding)

    @cached_property
    def _starts(self) -> list[int]:
        return line_starts(self.passages.training, self.vocabulary)

    def spec(self, network: Contender, recipe: Recipe) -> Spec:
        layers = network.layers(recipe)
        tied = self.embedding == recipe.hidden
        head = NextToken(form=self.passages.form, tied=tied, starts=self._starts)
        record = recipe.record() | {"tokens": self.counts.total(), "torch": str(torch.__version__)}
        return Spec(input=self.input, layers=layers, head=head, training=record)

    def initial_model(self, spec: Spec, seed: int) -> Model:
        """It starts out knowing how common each token is, which would be slow to learn."""
        model = super().initial_model(spec, seed)
        assert model.head is not None
        counts = torch.tensor([self.counts[token] for token in self.vocabulary.entries])
        counts[self.vocabulary.unknown] = self.counts.total() - counts.sum()
        smoothed = counts + 1
        model.head.bias.data.copy_((smoothed / smoothed.sum()).log())
        if model.embedding is not None:
            deviation = _TIED_DEVIATION if model.next_token.tied else 1
            table = np.random.RandomState(seed).normal(0, deviation, model.embedding.weight.shape)
            model.embedding.weight.data.copy_(torch.from_numpy(table))
        return model

    # Training

    def batches(self, model: Model, recipe: Recipe) -> Iterator[Batch]:
        ids = sentence_ids(model.vocabulary, map(characters, self.passages.training))
        stream = np.random.RandomState(recipe.seed)
        while True:
            if self.passages.form == "lines":
                yield from _epoch_of_lines(ids, self.batch_tokens, stream)
            else:
                yield from _epoch_of_text(ids.values, self.batch_tokens, stream)

    def losses(self, model: Model, recipe: Recipe) -> Iterator[Tensor]:
        """The state goes on from chunk to chunk of a running text, but its gradient doesn't."""
        state = None
        for batch in self.batches(model, recipe):
            start = detached(state) if batch.continues and state is not None else None
            x = batch.first_inputs_for(model)
            scores, state = model.run(x, batch.lengths, start, recipe.truncate)
            yield cross_entropy(scores, batch.targets)

    # Watching it learn

    @cached_property
    def held_out_counts(self) -> Counter[str]:
        return token_counts(self.passages.held_out)

    @cached_property
    def training_sample(self) -> Sequence[str]:
        return self.passages.training_sample()

    def checkpoint_steps(self, recipe: Recipe) -> set[int]:
        """Closer together at the start, where noise turns into words."""
        shares = np.linspace(0, 1, _CHECKPOINTS) ** 2
        return {round(share * recipe.steps) for share in shares.tolist()}

    def evaluate(self, model: Model, recipe: Recipe) -> LanguageEvaluation:
        held_out_loss = likelihood(model, self.passages.held_out).loss
        training_loss = likelihood(model, self.training_sample).loss
        return LanguageEvaluation(held_out_loss, training_loss, self.sample(model))

    def sample(self, model: Model) -> str:
        """Every checkpoint draws with the same random numbers, so only the weights differ."""
        is_list = self.passages.form == "lines"
        # In running text, the zero state stands for any place. A line's end says where we are.
        prompt = [LINE_END] if not is_list and self.counts[LINE_END] else []
        samples = range(_SAMPLE_ITEMS if is_list else 1)
        tokens: list[str] = []
        for sample in write(
            model, prompt, length=_SAMPLE_TOKENS, temperature=SAMPLE_TEMPERATURE, samples=samples
        ):
            if tokens and len(tokens) + len(sample.tokens) >= _SAMPLE_TOKENS:
                break
            tokens += sample.tokens_with_end
        return "".join(tokens)

    def record(self, evaluation: Evaluation) -> dict[str, object]:
        return {"held_out_loss": evaluation.score}

    def example(self, recipe: Recipe) -> str:
        first_line, _, _ = self.passages.training[0].strip().partition(LINE_END)
        return "".join(characters(first_line)[:_EXAMPLE_TOKENS])


def _epoch_of_lines(
    ids: Ragged, batch_tokens: int, stream: np.random.RandomState
) -> Iterator[Batch]:
    """Lengths are mixed in a batch, since when to end a line is part of what is learned."""
    mean_length = len(ids.values) / len(ids)
    batch_count = max(1, round(len(ids) / max(1, batch_tokens / mean_length)))
    for group in np.array_split(stream.permutation(len(ids)), batch_count):
        tokens, lengths = padded(ids, group.tolist())  # [steps, batch, 1]
        following = ids.batch(group.tolist(), UNSCORED)[1:, :, 0]
        yield Batch(tokens[:-1], following, lengths - 1)


def _epoch_of_text(
    ids: Tensor, batch_tokens: int, stream: np.random.RandomState
) -> Iterator[Batch]:
    """The text is cut into strips, which are read side by side, a chunk of each at a time."""
    steps = min(CHUNK, batch_tokens, len(ids) - 1)
    available = (len(ids) - 1) // steps  # chunks
    strips = min(batch_tokens // steps, available)
    chunks = available // strips  # in a strip
    used = strips * chunks * steps
    text = ids.roll(stream.randint(len(ids)), 0)  # so that the cuts fall elsewhere in each epoch
    tokens = text[:used].view(strips, -1, 1).transpose(0, 1)  # [chunks × steps, strips, 1]
    targets = text[1 : used + 1].view(strips, -1).T
    lengths = torch.full((strips,), steps)
    for chunk in range(chunks):
        part = slice(chunk * steps, (chunk + 1) * steps)
        yield Batch(tokens[part], targets[part], lengths, continues=chunk > 0)


@cache
def fables(lang: str) -> Language:
    """Predicting the next character of that text."""
    return Language.for_the_page(held_out_from([fable_text(lang)], "text"))


def fable_text(lang: str) -> str:
    grammar = tomllib.loads((ASSETS / "texts" / f"{lang}.toml").read_text("utf-8"))
    stream = np.random.RandomState(0)

    def expand(symbol: str) -> str:
        choices = grammar[symbol]
        chosen = choices[stream.randint(len(choices))]
        return _SYMBOL.sub(lambda match: expand(match[1]), chosen)

    text = ""
    while len(text) < _LENGTH:
        text += expand("line") + LINE_END
    return text
