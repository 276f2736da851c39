"""Which columns of a table tell the time or count its rows, by their names and their cells."""

import re
from itertools import pairwise, takewhile

from rnnviz.data.tables.rows import Row, read_number
from rnnviz.data.tables.table import Table, is_ramp, plain
from rnnviz.data.tables.times import are_dotted_months

_DATE_NAMES = r"\w*date(time)?|timestamp|ds|\w*日期|年月"
_CLOCK_NAMES = r"t|time|时间|步数"
_COUNT_NAMES = r"unnamed0|no|id|index|step|序号|步"
_CALENDAR = {
    "year": r"year|yr|年份?",
    "quarter": r"quarter|qtr|季度",
    "month": r"month|monat|mois|mes|月份?",
    "week": r"week",
    "day": r"day|日",
    "hour": r"hour|小时",
    "minute": r"minute",
}
TIME_NAMES = re.compile("|".join([_DATE_NAMES, _CLOCK_NAMES, _COUNT_NAMES, *_CALENDAR.values()]))
_SPANS = {"year": (1800, 2100), "month": (1, 12), "day": (1, 31), "hour": (0, 24), "week": (1, 53)}


def time_columns(table: Table, rows: list[Row], parts: dict[str, int]) -> tuple[int, ...]:
    """Dates wherever they stand, or the parts of one, or a count, or else the most varied text."""
    numbers = table.columns_of("number")
    digits = []  # the columns of dates that are written as numbers
    if len(numbers) > 1:
        digits += [n for n in numbers if _is_named(table, n, _DATE_NAMES)]
        digits += [n for n in numbers if are_dotted_months(row.cell(n) for row in rows)]

    def following(*names: str) -> list[int]:
        """The columns of these parts of a time, as far as the table has them."""
        return [parts[name] for name in takewhile(parts.__contains__, names)]

    def variety(column: int) -> int:
        return len({row.cell(column) for row in rows})

    if dates := sorted(table.columns_of("date") + digits, key=lambda n: variety(n) == 1):
        if ":" in rows[0].cell(dates[0]):
            return (dates[0],)
        return (dates[0], *(table.columns_of("clock")[:1] or following("hour", "minute")))
    if "year" in parts and is_count(table, rows, parts["year"], parts):
        finer = following("month", "day", "hour", "minute") or following("quarter")
        years = variety(parts["year"])
        others = set(numbers) - set(parts.values())
        has_series = table.columns_of("text") or any(
            variety(n) * years == len(rows) for n in others
        )
        tells_the_time = finer or has_series or years == len(rows)
        if tells_the_time and set(numbers) - {parts["year"], *finer}:
            return (parts["year"], *finer)
    counts = [n for n in numbers if len(numbers) > 1 and is_count(table, rows, n, parts)]
    ordered = [n for n in counts if _is_ordered(numbers_in(table, rows, n))]
    texts = sorted(table.columns_of("text"), key=variety, reverse=True)
    return tuple([*ordered, *table.columns_of("clock"), *texts][:1])


def is_count(table: Table, rows: list[Row], column: int, parts: dict[str, int]) -> bool:
    """Whether it counts the rows or tells the time, by its name and its numbers."""
    is_first_of_several = column == 0 and len(table.columns_of("number")) > 1
    if is_first_of_several and is_ramp(numbers_in(table, rows, column)):
        return True
    is_unnamed = bool(table.headings) and not table.name(column)  # as pandas' index is
    if is_unnamed and is_first_of_several:  # sorting by another column shuffles it
        cells = [row.cell(column) for row in rows]
        if all(map(str.isdecimal, cells)) and len(set(cells)) == len(cells):
            return True
    if is_unnamed or _is_named(table, column, _CLOCK_NAMES):  # T may as well be a temperature
        numbers = numbers_in(table, rows, column)
        return _is_ordered(numbers) and (numbers[0] <= numbers[-1] or min(numbers) >= 0)
    is_part = column in parts.values() or _calendar_part(table, column)
    if is_part or _is_named(table, column, _COUNT_NAMES):
        return all(n >= 0 and n.is_integer() for n in numbers_in(table, rows, column))
    return False


def numbers_in(table: Table, rows: list[Row], column: int) -> list[float]:
    numbers = (read_number(row.cell(column), table.shown_decimal or ".") for row in rows)
    return [number for number in numbers if number is not None]


def _is_ordered(numbers: list[float]) -> bool:
    pairs = list(pairwise(numbers))
    return bool(numbers) and (all(a < b for a, b in pairs) or all(a > b for a, b in pairs))


def calendar_columns(table: Table, rows: list[Row]) -> dict[str, int]:
    """The column of each part, such as "month". Without a known name, its numbers may show it."""
    named = {_calendar_part(table, column): column for column in reversed(range(table.width))}
    named.pop("", None)
    if table.columns_of("date"):
        return named
    parts = dict(named)
    numbers = {column: numbers_in(table, rows, column) for column in table.columns_of("number")}
    for part, (least, most) in _SPANS.items():
        years = numbers.get(parts.get("year", -1), [])
        for column in sorted(numbers.keys() - parts.values()):
            moves = len(_moves(numbers[column]))
            is_next_to_a_part = column - 1 in parts.values()
            is_finer = moves > len(_moves(years)) or (len(set(years)) == 1 and is_next_to_a_part)
            if (part == "year" or is_finer) and _ticks(numbers[column], least, most):
                parts.setdefault(part, column)
        if "year" not in parts:
            return named
    if "month" in parts.keys() - named.keys() and "day" not in parts:
        months = set(numbers[parts["month"]])
        if months == {1, 2, 3, 4}:
            parts["quarter"] = parts.pop("month")
        elif len(months) < 12:  # such as the numbers of three shops
            del parts["month"]
    return parts if len(parts) > 1 or _moves(numbers.get(parts["year"], [])) else named


def _moves(numbers: list[float]) -> list[float]:
    return [b - a for a, b in pairwise(numbers) if a != b]


def _ticks(numbers: list[float], least: int, most: int) -> bool:
    """Whether they are whole and within the limits, and mostly move by one in one direction."""
    moves = _moves(numbers)
    fits = all(least <= number <= most and number.is_integer() for number in numbers)
    return fits and 3 * max(moves.count(1), moves.count(-1)) >= 2 * len(moves)


def _calendar_part(table: Table, column: int) -> str:
    return next((part for part, names in _CALENDAR.items() if _is_named(table, column, names)), "")


def _is_named(table: Table, column: int, names: str) -> bool:
    return re.fullmatch(names, plain(table.name(column))) is not None
