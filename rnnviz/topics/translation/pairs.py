"""What is translated: digits into their reverse, and dates into the form 2026-03-07."""

from abc import ABC, abstractmethod
from datetime import date, timedelta
from string import digits
from typing import NamedTuple

import numpy as np

SHORTEST = 4  # digits. There are too few shorter inputs to hold any out.
LONGEST = 12
FIRST_DAY = date(1950, 1, 1)
LAST_DAY = date(2049, 12, 31)

_MONTHS = (
    *("January", "February", "March", "April", "May", "June", "July"),
    *("August", "September", "October", "November", "December"),
)


class TextPair(NamedTuple):
    source: str
    target: str


class PairRule(ABC):
    """A rule that makes any number of pairs. Their tokens are characters."""

    name: str
    source_tokens: str
    target_tokens: str
    examples: tuple[str, ...]

    @abstractmethod
    def draw(self, stream: np.random.RandomState, count: int) -> list[TextPair]: ...

    @abstractmethod
    def answer(self, source: str) -> str | None:
        """The right output, or None if the rule has none for this input."""


class Reversals(PairRule):
    name = "digits"
    source_tokens = digits
    target_tokens = digits
    examples = ("314159265358", "27182818", "2026")

    def draw(self, stream: np.random.RandomState, count: int) -> list[TextPair]:
        numbers = stream.randint(10**LONGEST, size=count, dtype=np.int64).tolist()
        lengths = stream.randint(SHORTEST, LONGEST + 1, size=count).tolist()
        longest = [str(number).zfill(LONGEST) for number in numbers]
        sources = [text[:length] for text, length in zip(longest, lengths, strict=True)]
        return [TextPair(source, source[::-1]) for source in sources]

    def answer(self, source: str) -> str:
        return source[::-1]


class Dates(PairRule):
    target_tokens = f"{digits}-"

    @abstractmethod
    def written(self, day: date) -> str: ...

    def draw(self, stream: np.random.RandomState, count: int) -> list[TextPair]:
        offsets = stream.randint((LAST_DAY - FIRST_DAY).days + 1, size=count).tolist()
        days = [FIRST_DAY + timedelta(offset) for offset in offsets]
        return [TextPair(self.written(day), day.isoformat()) for day in days]

    def answer(self, source: str) -> str | None:
        """It is looked for among the days of the year that the source names."""
        years = [year for year in range(FIRST_DAY.year, LAST_DAY.year + 1) if str(year) in source]
        days = (date(year, 1, 1) + timedelta(offset) for year in years for offset in range(366))
        return next((day.isoformat() for day in days if self.written(day) == source), None)


class ChineseDates(Dates):
    name = "zh"
    source_tokens = f"{digits}年月日"
    examples = ("2026年3月7日", "1999年12月31日", "1984年10月1日")

    def written(self, day: date) -> str:
        return f"{day.year}年{day.month}月{day.day}日"


class EnglishDates(Dates):
    name = "en"
    source_tokens = f"{digits} " + "".join(sorted(set("".join(_MONTHS))))
    examples = ("7 March 2026", "31 December 1999", "21 July 1969")

    def written(self, day: date) -> str:
        return f"{day.day} {_MONTHS[day.month - 1]} {day.year}"
