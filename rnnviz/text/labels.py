"""What stands for a token on a page or a chart, where a blank one would not be seen."""

import unicodedata

import regex

SIGNS = {" ": "␣", "\n": "↵", "\t": "⇥"}

_BLANK = regex.compile(r"[\s\p{Cc}\p{Cf}\p{Cs}]+")


def one_line(text: str) -> str:
    """For a title or a button, which would show a line end as a space."""
    return text.replace("\n", SIGNS["\n"])


def shortened(text: str, length: int) -> str:
    """A cut is marked, so that 10.9 is never taken for 10."""
    return text if len(text) <= length else f"{text[:length]}…"


def token_label(token: str) -> str:
    """␣ for a space, ↵ for a line end, ⇥ for a tab, and U+3000 or the like for another blank.

    A token with anything to see stays as it is, `<unk>` too.
    """
    if not _BLANK.fullmatch(token):
        return token
    return "".join(SIGNS.get(blank, f"U+{ord(blank):04X}") for blank in token)


def text_width(text: str) -> int:
    """In letters, of which a Chinese character counts for two."""
    return sum(2 if unicodedata.east_asian_width(letter) in "WF" else 1 for letter in text)


class StretchLabels(list[str]):
    """The labels of some steps in a row, which keep the numbers that they have in the whole."""

    def __init__(self, whole: list[str], steps: range) -> None:
        super().__init__(whole[steps.start : steps.stop])
        self.first = step_number(whole, steps.start)


def step_number(labels: list[str], step: int = 0) -> int:
    """What a reader calls the step of `labels[step]`."""
    first = labels.first if isinstance(labels, StretchLabels) else 1
    return first + step


def is_numbered(labels: list[str]) -> bool:
    """Whether the steps have no names but their numbers."""
    return all(label == str(number) for number, label in enumerate(labels, step_number(labels)))


def are_characters(tokens: list[str]) -> bool:
    """Whether they are the characters of a text, and not words or the steps' numbers."""
    return all(len(token) == 1 for token in tokens) and not is_numbered(tokens)
