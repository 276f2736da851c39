"""Labelled sentences, and their two forms: a tag for each word, or a tag for each character."""

from typing import NamedTuple

from rnnviz.text.split import split

EDGES = "BMES"  # a character begins a word, is in its middle, ends it, or is a word on its own


class Sentence(NamedTuple):
    tokens: tuple[str, ...]
    tags: tuple[str, ...]


def by_character(words: Sentence) -> Sentence:
    """问题/NOUN as 问/B-NOUN 题/E-NOUN."""
    tokens, tags = [], []
    for word, tag in zip(*words, strict=True):
        characters = split(word, "chars")
        edges = "S" if len(characters) == 1 else f"B{'M' * (len(characters) - 2)}E"
        tokens += characters
        tags += [f"{edge}-{tag}" for edge in edges]
    return Sentence(tuple(tokens), tuple(tags))


def by_word(characters: Sentence) -> Sentence:
    """The inverse, for a valid sequence of tags."""
    words, tags = [""], []
    for character, tag in zip(*characters, strict=True):
        words[-1] += character
        if tag[0] in "ES":
            words.append("")
            tags.append(tag[2:])
    return Sentence(tuple(words[:-1]), tuple(tags))
