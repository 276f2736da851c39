"""The texts that Explore offers, by the model that is to read them."""

from rnnviz.core.model import Model
from rnnviz.text.vocabulary import Vocabulary
from rnnviz.topics.memory.recall import RECALL_FAMILY, SHIPPED_DELAY, example_text
from rnnviz.topics.translation.pairs import ChineseDates, EnglishDates, Reversals

_CHINESE = ("我在画画", "我在看画", "画很美")
_ENGLISH = ("I saw the saw.", "We can can a can.")
SENTENCES = _CHINESE + _ENGLISH  # for random weights and taggers
# For the shipped language models, by what they learned from
PASSAGES = {
    "quatrains": ("春眠不觉晓，处处闻啼鸟。", "举头望明月，低头思故乡。"),
    "names": ("hannah", "isabella"),
    "shakespeare": ("To be, or not to be", "JULIET:\nO Romeo, Romeo!"),
}
_ALL_PASSAGES = tuple(text for texts in PASSAGES.values() for text in texts)
# For the shipped models that remember a letter. The two differ in nothing else.
_LETTERS = tuple(example_text(letter, SHIPPED_DELAY) for letter in "BD")


def family(name: str) -> str:
    """A shipped model's name without its network: "zh", "toy-en" or "names"."""
    return name.rpartition("-")[0]


def is_example(text: str) -> bool:
    return text in (*SENTENCES, *_ALL_PASSAGES, *_LETTERS)


def offered(name: str, model: Model | None) -> list[str]:
    """Random weights read anything. A trained model gets the examples whose tokens it knows."""
    if model is None:
        return list(SENTENCES)
    texts = _suited(name, model, _ALL_PASSAGES if model.spec.is_language_model else SENTENCES)
    return [text for text in texts if all(_known(model.vocabulary, text))]


def fitting(name: str, model: Model, text: str) -> str:
    """The text for a shipped model to open on: the visitor's own, if it can read any of it."""
    suited = _suited(name, model, _ENGLISH if family(name).endswith("en") else _CHINESE)
    if is_example(text):
        return text if text in suited else suited[0]
    if model.spec.is_language_model and not any(_known(model.vocabulary, text)):
        return suited[0]
    return text


def _suited(name: str, model: Model, otherwise: tuple[str, ...]) -> tuple[str, ...]:
    """The examples of the data that the model learned from, where those are known."""
    if family(name) == RECALL_FAMILY:
        return _LETTERS
    if model.spec.translates:
        return _translator_inputs(model.vocabulary)
    return PASSAGES.get(family(name), otherwise)


def _translator_inputs(vocabulary: Vocabulary) -> tuple[str, ...]:
    """Those of the pairs that have this vocabulary, if any have."""
    for pairs in (Reversals, ChineseDates, EnglishDates):
        if vocabulary.entries == list(pairs.source_tokens):
            return pairs.examples
    return ()


def _known(vocabulary: Vocabulary, text: str) -> list[bool]:
    return [vocabulary.knows(token) for token in vocabulary.tokens(text)]
