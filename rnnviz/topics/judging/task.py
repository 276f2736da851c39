"""Judging: one label for a whole sentence. A bag of words sees the tokens, but not their order.

The built-in sentences are short reviews, from a grammar in which order decides.
"""

import re
import tomllib
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import chain, product

import numpy as np
import torch
from torch import Tensor, nn

from rnnviz.core.heads import Verdict
from rnnviz.core.model import Model
from rnnviz.core.spec import Embedding, OneHot, Spec
from rnnviz.data.hashing import fingerprint_of
from rnnviz.errors import RnnvizError
from rnnviz.text.sentence import Judged, bag_of
from rnnviz.text.split import split
from rnnviz.text.vocabulary import Vocabulary
from rnnviz.training.batches import (
    Ragged,
    Tokens,
    groups,
    padded,
    sentence_ids,
    to_hold_out,
    token_input,
)
from rnnviz.training.task import (
    RECURRENT,
    Batch,
    Contender,
    Evaluation,
    Recipe,
    Task,
    best_accuracy,
)
from rnnviz.words import ASSETS

BAG = Contender("bag", "feedforward")  # it reads each token alone, and averages
BATCH = 64  # sentences

_SMALL_VOCABULARY = 200  # a larger one leaves out the tokens that occur only once
_EVALUATION_TOKENS = 8000  # in a batch
_EXAMPLE_TOKENS = 40
_MARK_BEFORE_A_WORD = re.compile(r"([,.;:!?])(?=[A-Za-z])")


@dataclass(frozen=True)
class JudgingEvaluation(Evaluation):
    """The score is the share of the held-out sentences that get their label."""

    confusion: list[list[int]]  # how many sentences: [their label][the network's verdict]


@dataclass(eq=False)
class Judging(Task[JudgingEvaluation]):
    sentences: Sequence[Judged]  # in lower case
    examples: tuple[str, ...] = ()  # texts for a page to show, which are never trained on

    networks = (BAG, RECURRENT)
    shape = "many_to_one"
    ignores = ("delay", "window")

    def __post_init__(self) -> None:
        """Sentences of the same words stay together, so the held-out ones are new to a bag too."""
        held_bags = set(to_hold_out(sentence.bag for sentence in self.sentences))
        held_bags.update(bag_of(split(text)) for text in self.examples)
        if not held_bags:
            raise RnnvizError("too_few")
        self.training = [sentence for sentence in self.sentences if sentence.bag not in held_bags]
        self.held_out = [sentence for sentence in self.sentences if sentence.bag in held_bags]

    @cached_property
    def fingerprint(self) -> str:
        return fingerprint_of(repr(list(self.sentences)))

    @property
    def held_out_tokens(self) -> int:
        return sum(len(sentence.tokens) for sentence in self.held_out)

    # The networks

    @cached_property
    def label_counts(self) -> Counter[str]:
        """In the order in which the labels first come, which is that of the classes."""
        return Counter(sentence.label for sentence in self.sentences)

    @property
    def classes(self) -> list[str]:
        return list(self.label_counts)

    @cached_property
    def input(self) -> OneHot | Embedding:
        """Leaving rare tokens out also teaches the networks what to do with unknown ones."""
        counts = Counter(token for sentence in self.training for token in sentence.tokens)
        repeated = [token for token, count in counts.items() if count > 1]
        is_large = len(counts) > _SMALL_VOCABULARY
        entries = repeated if is_large and repeated else list(counts)
        return token_input(Vocabulary(entries=entries, reading="uncased"), None)

    def spec(self, network: Contender, recipe: Recipe) -> Spec:
        head = Verdict(classes=self.classes, reads="mean" if network == BAG else "last")
        record = recipe.record()
        record |= {"sentences": len(self.training), "torch": str(torch.__version__)}
        return Spec(input=self.input, layers=network.layers(recipe), head=head, training=record)

    # Training

    def batches(self, model: Model, recipe: Recipe) -> Iterator[Batch]:
        """Drawn at random, and not by length: sentences of like length often share their label."""
        ids, targets = self._ids_and_targets(self.training)
        stream = np.random.RandomState(recipe.seed)
        batches_in_epoch = max(1, len(ids) // BATCH)
        while True:
            order = stream.permutation(len(ids))
            for group in np.array_split(order, batches_in_epoch):
                chosen = group[:BATCH].tolist()  # the few left over wait for another epoch
                yield _batch(ids, targets, chosen)

    def loss(self, model: Model, batch: Batch, truncate: int = 0) -> Tensor:
        # L = the mean over the sentences of −log softmax(O_T)[label]
        scores = _last_scores(model, batch.inputs, batch.lengths, truncate)
        return nn.functional.cross_entropy(scores, batch.targets)

    def _ids_and_targets(self, sentences: Sequence[Judged]) -> tuple[Ragged, Tensor]:
        """Each sentence's rows of the vocabulary [steps, 1], and the classes [sentences]."""
        ids = sentence_ids(self.input.vocabulary, [sentence.tokens for sentence in sentences])
        classes = self.classes
        return ids, torch.tensor([classes.index(sentence.label) for sentence in sentences])

    # The score

    @cached_property
    def _held_out_batches(self) -> list[Batch]:
        ids, targets = self._ids_and_targets(self.held_out)
        by_length = groups(ids.lengths, _EVALUATION_TOKENS)
        return [_batch(ids, targets, group) for group in by_length]

    @torch.no_grad()
    def evaluate(self, model: Model, recipe: Recipe) -> JudgingEvaluation:
        confusion = np.zeros((len(self.classes), len(self.classes)), int)
        for batch in self._held_out_batches:
            verdicts = _last_scores(model, batch.inputs, batch.lengths).argmax(-1)
            np.add.at(confusion, (batch.targets.numpy(), verdicts.numpy()), 1)
        return JudgingEvaluation(float(confusion.trace() / confusion.sum()), confusion.tolist())

    @cached_property
    def _ceilings(self) -> dict[bool, float]:
        return {order: verdict_ceiling(self.held_out, sees_order=order) for order in (False, True)}

    def ceiling(self, spec: Spec) -> float:
        return self._ceilings[spec.layers.has_memory]

    @cached_property
    def commonest(self) -> tuple[str, float]:
        """The commonest label in training, and the score of giving it to every sentence."""
        [(label, _)] = Counter(sentence.label for sentence in self.training).most_common(1)
        right = [sentence for sentence in self.held_out if sentence.label == label]
        return label, len(right) / len(self.held_out)

    # For the page

    def example(self, recipe: Recipe) -> str:
        if self.examples:
            return self.examples[0]
        short = (each for each in self.held_out if len(each.tokens) <= _EXAMPLE_TOKENS)
        return self.text(next(short, self.held_out[0]).tokens[:_EXAMPLE_TOKENS])

    def text(self, tokens: Sequence[str]) -> str:
        """As people write it."""
        text = self.input.vocabulary.text(list(tokens))
        return _MARK_BEFORE_A_WORD.sub(r"\1 ", text)

    def of_the_same_tokens(self, tokens: Sequence[str]) -> list[Judged]:
        """The sentences of the data that have these tokens, in any order. Examples come first."""
        bag = bag_of(token.lower() for token in tokens)
        as_long = (sentence for sentence in self.sentences if len(sentence.tokens) == len(bag))
        found = [sentence for sentence in as_long if sentence.bag == bag]
        examples = [tuple(split(text)) for text in self.examples]
        shown = [sentence for sentence in found if sentence.tokens in examples]
        others = [sentence for sentence in found if sentence.tokens not in examples]
        return shown + others

    def reordered(self, tokens: Sequence[str]) -> list[str]:
        """An order to which the data gives another label, or else the tokens backwards."""
        given = tuple(token.lower() for token in tokens)
        alike = self.of_the_same_tokens(given)
        labels = {sentence.label for sentence in alike if sentence.tokens == given}
        others = (sentence.tokens for sentence in alike if sentence.label not in labels)
        return list(next(others, given[::-1]))


def verdict_ceiling(sentences: Sequence[Judged], *, sees_order: bool) -> float:
    return best_accuracy(
        (each.tokens if sees_order else each.bag, each.label) for each in sentences
    )


def verdicts_on(model: Model, sentences: Sequence[Judged]) -> list[str]:
    """The label that a trained model gives each."""
    ids = sentence_ids(model.vocabulary, [sentence.tokens for sentence in sentences])
    verdicts = torch.zeros(len(sentences), dtype=torch.long)
    for group in groups(ids.lengths, _EVALUATION_TOKENS):
        verdicts[group] = _last_scores(model, *padded(ids, group)).argmax(-1)
    return [model.spec.classes[index] for index in verdicts.tolist()]


def _last_scores(model: Model, rows: Tensor, lengths: Tensor, truncate: int = 0) -> Tensor:
    """[batch, classes], after each sentence's own last token. `rows` are the vocabulary's."""
    scores, _ = model.run(model.first_inputs(model.embed(rows)), lengths, truncate=truncate)
    return scores[lengths - 1, torch.arange(len(lengths))]


def _batch(ids: Ragged, targets: Tensor, group: Sequence[int]) -> Batch:
    """Its targets are [batch]: one for each sentence."""
    rows, lengths = padded(ids, group)
    return Batch(rows, targets[list(group)], lengths)


@cache
def reviews(lang: str) -> Judging:
    grammar = tomllib.loads((ASSETS / "grammars" / "reviews.toml").read_text("utf-8"))[lang]
    sentences = []
    for label, rules in grammar["rules"].items():
        for tokens in chain(*(_expand(rule, grammar["choices"]) for rule in rules)):
            repeats_itself = any(tokens.count(word) > 1 for word in grammar["once"])
            if not repeats_itself:
                sentences.append(Judged(tokens, label))
    return Judging(sentences, examples=tuple(grammar["examples"]))


def _expand(rule: str, choices: Mapping[str, Sequence[str]]) -> list[Tokens]:
    """All that a rule can become. A name among `choices` stands for rules of its own."""
    slots = []
    for word in split(rule):
        if word in choices:
            slots.append([tokens for each in choices[word] for tokens in _expand(each, choices)])
        else:
            slots.append([(word,)])
    return [tuple(chain(*parts)) for parts in product(*slots)]
