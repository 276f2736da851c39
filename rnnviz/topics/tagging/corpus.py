"""Labelled sentences, split into those to train on and those to score. Two sets are built in.

They decide a tagger's input and head, and its ceiling: the best score that any network could get
from the tokens in its receptive field.
"""

import math
from collections import Counter
from collections.abc import Collection, Container, Hashable, Iterable, Sequence
from functools import cache
from itertools import product
from typing import NamedTuple

from rnnviz.core.heads import Tags
from rnnviz.core.layers import ReceptiveField
from rnnviz.core.spec import Embedding, OneHot
from rnnviz.errors import RnnvizError
from rnnviz.text.sentence import EDGES, Sentence
from rnnviz.text.split import Split, split
from rnnviz.text.vocabulary import Reading, Vocabulary, features
from rnnviz.training.batches import EMBEDDING_SIZE, Tokens, to_hold_out, token_input
from rnnviz.training.task import best_accuracy
from rnnviz.words import ASSETS

_MIN_AFFIX_COUNT = 4  # times that a feature other than the form must occur
_RARE_ONE_IN = 50  # tokens: what occurs no more often doesn't decide how text is split


class Corpus(NamedTuple):
    training: Sequence[Sentence]
    held_out: Sequence[Sentence] = ()
    ambiguous: frozenset[str] = frozenset()  # the held-out tokens with several tags in the data

    @classmethod
    def of(cls, sentences: Sequence[Sentence], held: set[Tokens]) -> "Corpus":
        held_tokens = {token for tokens in held for token in tokens}
        return cls(
            training=[sentence for sentence in sentences if sentence.tokens not in held],
            held_out=[sentence for sentence in sentences if sentence.tokens in held],
            ambiguous=frozenset(ambiguous(sentences) & held_tokens),
        )

    @property
    def sentences(self) -> list[Sentence]:
        return [*self.training, *self.held_out]


def held_out_from(sentences: Sequence[Sentence]) -> Corpus:
    held = set(to_hold_out(sentence.tokens for sentence in sentences))
    if not held:
        raise RnnvizError("too_few")
    return Corpus.of(sentences, held)


@cache
def built_in(lang: str) -> Corpus:
    """Each rule gives its share of held-out sentences, so both sets have the same mix of tags."""
    sentences: list[Sentence] = []
    held: set[Tokens] = set()
    for line in (ASSETS / "grammars" / f"{lang}.txt").read_text("utf-8").splitlines():
        if not line or line.startswith("#"):
            continue
        expanded = _expand(line.removeprefix("!"))
        sentences += expanded
        if line.startswith("!"):  # a sentence that the pages show, and so is never trained on
            held.add(expanded[0].tokens)
        else:
            held.update(to_hold_out(sentence.tokens for sentence in expanded))
    distinct = list(dict.fromkeys(sentences))
    return Corpus.of(distinct, held)


def _expand(rule: str) -> list[Sentence]:
    """All the sentences of a rule such as `we|they/PRON often/ADV? fish/VERB`.

    `|` parts the words that may fill a slot, and `?` lets the slot be empty.
    """
    slots = []
    for slot in rule.split():
        words, tag = slot.removesuffix("?").split("/")
        options: list[tuple[str, str] | None] = [(word, tag) for word in words.split("|")]
        if slot.endswith("?"):
            options.append(None)
        slots.append(options)
    sentences = []
    for choice in product(*slots):
        pairs = [pair for pair in choice if pair is not None]
        tokens, tags = zip(*pairs, strict=True)
        sentences.append(Sentence(tokens, tags))
    return sentences


# What a tagger reads and answers


def text_input(
    sentences: Sequence[Sentence],
    reading: Reading,
    embedding: int | None = None,
    pretrained: Collection[str] = (),
) -> OneHot | Embedding:
    """`embedding` is a size. Without one, a small vocabulary of plain tokens is one-hot."""
    tokens = Counter(token for sentence in sentences for token in sentence.tokens)
    vocabulary = Vocabulary(
        entries=_entries(tokens, reading, pretrained),
        reading=reading,
        split=_way_to_split(tokens, reading),
    )
    if embedding is None and (reading in ("chinese", "english") or pretrained):
        embedding = EMBEDDING_SIZE
    return token_input(vocabulary, embedding)


def _entries(tokens: Counter[str], reading: Reading, pretrained: Collection[str]) -> list[str]:
    """Forms, and common affixes. `pretrained` forms take the place of those seen only once."""
    counts: Counter[str] = Counter()
    for token, count in tokens.items():
        for entry in features(token, reading):
            counts[entry] += count
    min_form_count = 2 if pretrained else 1
    kept = []
    for entry, count in counts.items():
        is_affix = entry.startswith("\t")  # as `features` marks all but the form
        min_count = _MIN_AFFIX_COUNT if is_affix else min_form_count
        if count >= min_count:
            kept.append(entry)
    return list(dict.fromkeys([*kept, *pretrained]))


def _way_to_split(tokens: Counter[str], reading: Reading) -> Split:
    """Text without spaces can't be cut into words such as 我们, so users must type the spaces."""
    if reading == "chinese":
        return "chars"
    long_words = [token for token in tokens if not token.isascii() and len(split(token)) > 1]
    occurrences = sum(tokens[word] for word in long_words)
    return "spaces" if occurrences > tokens.total() / _RARE_ONE_IN else "auto"


def tag_head(sentences: Sequence[Sentence], reading: Reading) -> Tags:
    tags = {tag for sentence in sentences for tag in sentence.tags}
    if reading != "chinese":
        return Tags(classes=sorted(tags))
    # Every edge for every tag, so that any text has a valid tagging.
    word_tags = sorted({tag[2:] for tag in tags})  # B-NOUN is NOUN
    return Tags(classes=[f"{edge}-{tag}" for tag in word_tags for edge in EDGES])


# What it can reach


def ambiguous(sentences: Iterable[Sentence]) -> set[str]:
    """The tokens that have more than one tag in these sentences."""
    pairs = {pair for sentence in sentences for pair in zip(*sentence, strict=True)}
    tag_counts = Counter(token for token, _ in pairs)
    return {token for token, count in tag_counts.items() if count > 1}


def ceiling(sentences: Iterable[Sentence], field: ReceptiveField, counted: Container[str]) -> float:
    """The best accuracy on the `counted` tokens."""
    prefix_numbers: dict[Hashable, int] = {}
    cases = []
    for tokens, tags in sentences:
        contexts = _contexts(tokens, field, prefix_numbers)
        for token, context, tag in zip(tokens, contexts, tags, strict=True):
            if token in counted:
                cases.append((context, tag))
    return best_accuracy(cases)


def _contexts(
    tokens: tuple[str, ...], field: ReceptiveField, prefix_numbers: dict[Hashable, int]
) -> Sequence[Hashable]:
    """What a network sees at each step: a window, the tokens so far, or the whole sentence."""
    steps = range(len(tokens))
    if math.isfinite(field.before):
        before, after = int(field.before), int(field.after)
        padded = ("",) * before + tokens + ("",) * after
        return [padded[step : step + before + 1 + after] for step in steps]
    prefixes = []  # each gets a number, so that none is stored whole
    prefix = -1
    for token in tokens:
        prefix = prefix_numbers.setdefault((prefix, token), len(prefix_numbers))
        prefixes.append(prefix)
    if field.after:
        return [(prefixes[-1], step) for step in steps]
    return prefixes
