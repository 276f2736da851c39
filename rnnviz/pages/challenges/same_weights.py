"""Who handed in the same weights, where students who work alone would not arrive at them."""

from collections import defaultdict
from collections.abc import Mapping
from decimal import Decimal
from math import atanh

from rnnviz.pages.challenges.catalogue import CHALLENGES
from rnnviz.pages.challenges.homework import Homework
from rnnviz.scene.edits import parse_edits

_TELLING_DECIMALS = 3  # in all of a challenge's weights that are not obvious
# What a calculator gives in "keep", where a tenth of a digit must pass one tanh, or two
_CALCULATED = [atanh(x) for tenth in (0.1, 0.2, 0.3) for x in (tenth, atanh(tenth))]


def same_weights(homeworks: Mapping[int, Homework]) -> dict[int, dict[str, list[int]]]:
    """For each row, and by a challenge's name: all the rows with those weights, itself too."""
    same: dict[int, dict[str, list[int]]] = {row: {} for row in homeworks}
    for challenge in CHALLENGES:
        rows_with = defaultdict(list)
        for row, homework in homeworks.items():
            # In one order and with every 0, so that the way they were typed plays no part
            weights = tuple(challenge.weights(parse_edits(homework.edits(challenge))).values())
            if _is_telling(weights):
                rows_with[weights].append(row)
                same[row][challenge.name] = rows_with[weights]
    return same


def _is_telling(weights: tuple[float, ...]) -> bool:
    sizes = {Decimal(repr(abs(weight))) for weight in weights}
    return sum(_decimals(size) for size in sizes if not _is_obvious(size)) >= _TELLING_DECIMALS


def _is_obvious(size: Decimal) -> bool:
    decimals = _decimals(size)
    last_place = Decimal(10) ** -decimals
    is_round = size % Decimal("0.25") == 0 or (size < 1 and decimals <= 2)
    is_nearly_whole = abs(size - round(size)) == last_place  # as 0.999 is
    is_calculated = any(abs(float(size) - value) < last_place for value in _CALCULATED)
    return is_round or is_nearly_whole or is_calculated


def _decimals(size: Decimal) -> int:
    return len(f"{size.normalize():f}".partition(".")[2])
