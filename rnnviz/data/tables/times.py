"""The times of a series: dates as people write them, how they are spaced, and the next."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from itertools import pairwise

import numpy as np

from rnnviz.arrays import Array
from rnnviz.data.tables.rows import DecimalMark, read_number

_DATES = (
    *("%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%Y年%m月%d日", "%Y-%m", "%Y/%m", "%Y年%m月", "%Y年"),
    *("%m/%d/%Y", "%d/%m/%Y", "%d.%m.%Y", "%m-%d-%Y", "%d-%m-%Y", "%m/%Y"),
    *("%m/%d/%y", "%d/%m/%y", "%d.%m.%y", "%d-%b-%y", "%d-%b-%Y", "%b-%y", "%b %Y", "%B %Y"),
    *("%d %b %Y", "%d %B %Y", "%b %d, %Y", "%B %d, %Y"),
    *("%a, %d %b %Y", "%A, %B %d, %Y", "%Y-%b", "%Y-%B", "%Y %b", "%b-%Y", "%Y-%b-%d"),
    *("%b %d %Y", "%B %d %Y", "%d. %m. %Y", "%Y年%m月份", "%YM%m", "%Y.%m", "%m.%Y"),
)
_ALL_DIGITS = {6: "%Y%m", 8: "%Y%m%d", 10: "%Y%m%d%H"}  # by their length
_CLOCKS = (
    *(" %H:%M", " %H:%M:%S", " %H:%M:%S.%f", " %I:%M %p", " %I:%M:%S %p"),
    *("T%H:%M", "T%H:%M:%S", "T%H:%M:%S.%f"),
)
_DAY = 86_400  # seconds
_MONTH = 30.44 * _DAY
_SLACK = 0.5  # of the usual interval. Months differ in length, and a logger's clock jitters.
_LONGEST_INTERVAL = 0.6  # of a season, which so has two steps at least

_QUARTER_FORM = "quarter"  # in place of a form, since `strftime` has none
_EPOCH_FORM = "epoch"  # milliseconds since 1970, as pandas writes dates in JSON
_DOTTED_MONTH = re.compile(r"(0?[1-9]|1[0-2])\.(19|20)\d\d|(19|20)\d\d\.(0?[1-9]|1[0-2])")
_QUARTER = re.compile(r"(\d{4})[ /-]?Q([1-4])|Q([1-4])[ /-]?(\d{4})", re.IGNORECASE)
_ZONE = re.compile(r"(?<=:\d\d)(\.\d+)? ?(Z|UTC|GMT|[+-]\d\d:?\d\d)$")
_CLOCK = re.compile(r"\d{1,2}:\d\d(:\d\d([.,]\d+)?)?( ?[ap]m)?", re.IGNORECASE)
_NAMES = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|mon|tue|wed|thu|fri|sat|sun"
_DATE_LIKE = re.compile(
    rf"(?:(?:{_NAMES})[a-z]*|[ap]m|utc|gmt|[-\d/.:,+ 年月日TZQ])++", re.IGNORECASE
)


def is_date(cell: str) -> bool:
    """Whether a cell that is no number is made like a date. `read_times` finds its form."""
    return bool(_DATE_LIKE.fullmatch(cell) and re.search(r"\d\d", cell))


def is_clock(cell: str) -> bool:
    return bool(_CLOCK.fullmatch(cell))


def are_dotted_months(cells: Iterable[str]) -> bool:
    """Such as 01.2019 or 2019.1. One alone could be a number."""
    return all(map(_DOTTED_MONTH.fullmatch, cells))


def runs_backwards(labels: list[str]) -> bool:
    """In any form of date, the numbers rise far more often than they start again."""
    numbers = [[int(digits) for digits in re.findall(r"\d{1,18}", label)] for label in labels]
    pairs = [pair for a, b in pairwise(numbers) for pair in zip(a, b, strict=False)]
    return sum(a > b for a, b in pairs) > 2 * sum(a < b for a, b in pairs)


@dataclass(frozen=True, eq=False)
class Times:
    values: np.ndarray  # numbers or dates. They are NaN, or NaT, from a label that is neither.
    form: str = ""  # how the dates are written, as `strftime` takes it
    zone: str = ""  # as it is written after the last

    @cached_property
    def is_weekdays(self) -> bool:
        """Daily, without weekends."""
        return self.usual_seconds == _DAY and bool(np.is_busday(self.values.astype("M8[D]")).all())

    @cached_property
    def usual_seconds(self) -> float:
        """The usual interval between dates, or 0 for numbers."""
        if not self.form or len(self.values) < 2:
            return 0
        return abs(float(np.median(np.diff(self.values) / np.timedelta64(1, "s"))))

    @cached_property
    def intervals(self) -> Array:
        """From each row to the next: in weekdays, in seconds, or in the numbers' own units."""
        if self.is_weekdays:
            days = self.values.astype("M8[D]")
            return np.busday_count(days[:-1], days[1:]).astype(float)
        differences = np.diff(self.values)
        return np.asarray(differences / np.timedelta64(1, "s") if self.form else differences)

    @property
    def usual_interval(self) -> float:
        return float(np.median(self.intervals))

    @property
    def first_unread(self) -> int | None:
        """The first row whose label could not be read."""
        rows = np.flatnonzero(np.isnan(self.values))
        return int(rows[0]) if len(rows) else None

    @property
    def uneven_rows(self) -> list[int]:
        """The rows that don't follow the row before by the usual interval."""
        usual = self.usual_interval
        is_uneven = abs(self.intervals - usual) >= _SLACK * abs(usual)
        return [int(before) + 1 for before in np.flatnonzero(is_uneven)]

    @property
    def season(self) -> int:
        """The steps in a day, a week or a year, whichever is next. 0 if no calendar says."""
        if self.is_weekdays:
            return 5
        for cycle in (_DAY, 7 * _DAY, 12 * _MONTH):
            if 0 < self.usual_seconds <= _LONGEST_INTERVAL * cycle:
                return round(cycle / self.usual_seconds)
        return 0

    def written(self, step: int) -> str:
        """One date in ISO 8601, with its time of day if any of them has one."""
        return str(np.datetime_as_string(self.values[step], "s" if self._has_clocks else "D"))

    @cached_property
    def _has_clocks(self) -> bool:
        return bool((self.values != self.values.astype("M8[D]")).any())

    def following(self, count: int) -> tuple[np.ndarray, list[str]]:
        """The next times after the last, and their labels."""
        if not self.form:
            numbers = self.values[-1] + self.usual_interval * np.arange(1, count + 1)
            return numbers, [f"{number:.15g}" for number in numbers]
        times = self._following_dates(np.arange(1, count + 1)).astype("M8[us]")
        if self.form == _EPOCH_FORM:
            return times, [str(ms) for ms in times.astype("M8[ms]").astype(int)]
        if times[-1] > np.datetime64(datetime.max):
            return times, np.datetime_as_string(times, "D").tolist()
        dates: list[datetime] = times.tolist()
        if self.form == _QUARTER_FORM:
            return times, [f"{date.year} Q{(date.month + 2) // 3}" for date in dates]
        return times, [date.strftime(self.form) + self.zone for date in dates]

    def _following_dates(self, ahead: np.ndarray) -> np.ndarray:
        last = self.values[-1]
        day, month = last.astype("M8[D]"), last.astype("M8[M]")
        months = round(self.usual_seconds / _MONTH)
        if self.is_weekdays:
            days = np.busday_offset(day, ahead, roll="backward")
        elif months and abs(self.usual_seconds - months * _MONTH) < 1.5 * _DAY:
            later = month + months * ahead
            days = (later + 1).astype("M8[D]") - 1  # their last days
            if (day + 1).astype("M8[M]") == month:  # the table's is not one
                days = np.minimum(days, later + (day - month))
        else:
            return np.asarray(last + ahead * np.timedelta64(round(1e6 * self.usual_seconds), "us"))
        return np.asarray(days + (last - day))


def read_times(labels: list[str], decimal: DecimalMark) -> Times | None:
    """None if they are neither dates nor numbers.

    01/02 may be in January or in February. Of such readings, the most evenly spaced is taken.
    """
    readings = list(_as_dates(labels))
    if read_number(labels[0], decimal) is not None:
        readings.append(Times(np.array([read_number(label, decimal) for label in labels], float)))
    whole = [times for times in readings if times.first_unread is None]
    if whole:
        return min(whole, key=_unevenness)
    # The one that reads furthest names the row that is at fault.
    return max(readings, key=lambda times: times.first_unread or 0, default=None)


def _unevenness(times: Times) -> int:
    """Whatever the order of the rows, and however often a time comes."""
    distinct = replace(times, values=np.unique(times.values))
    return len(distinct.uneven_rows) if len(distinct.values) > 1 else 0


def _as_dates(labels: list[str]) -> Iterator[Times]:
    """In each form that fits the first label."""
    if _QUARTER.fullmatch(labels[0]):
        yield Times(np.array([_quarter(label) for label in labels], "M8[us]"), _QUARTER_FORM)
        return
    if all(re.fullmatch(r"[3-9]\d{11}|1\d{12}", label) for label in labels):  # since 1979
        yield Times(np.array(list(map(int, labels)), "M8[ms]").astype("M8[us]"), _EPOCH_FORM)
        return
    local = [_ZONE.sub(r"\1", label) for label in labels]
    first = local[0]
    forms: tuple[str, ...] = _DATES
    if first.isdecimal():
        is_date = len(first) in _ALL_DIGITS and first.startswith(("19", "20"))
        forms = (_ALL_DIGITS[len(first)],) if is_date else ()
    for form in forms:
        if _with_clock(first, form):
            times = _in_form(np.array(local, object), form)
            times = _in_their_century(times) if "%y" in form else times
            times = _while_in_order(times) if form == "%b-%y" else times
            yield times if local == labels else _in_their_zone(times, labels)


def _quarter(label: str) -> str:
    """Its first month."""
    found = _QUARTER.fullmatch(label)
    if not found:
        return "NaT"
    year, quarter = found[1] or found[4], int(found[2] or found[3])
    return f"{year}-{3 * quarter - 2:02}"


def _in_their_century(times: Times) -> Times:
    """Years of two digits are taken to lie together, and to end no later than next year."""
    if times.first_unread is not None:
        return times
    months = times.values.astype("M8[M]")
    years = times.values.astype("M8[Y]").astype(int) + 1970
    digits = np.unique(years % 100)
    last_digits = int(digits[np.diff(digits, append=digits[0] + 100).argmax()])  # before the gap
    next_year = datetime.now().year + 1
    last = next_year - (next_year - last_digits) % 100
    true_years = last - (last - years) % 100
    moved = months + (12 * (true_years - years)).astype("m8[M]")
    return replace(times, values=moved + (times.values - months))


def _while_in_order(times: Times) -> Times:
    """Jan-02 may be a day and no year. Sorted as years, a table of days would be scrambled."""
    directions = np.sign(np.diff(times.values).astype(int))
    usual = np.sign(directions.sum())
    is_out_of_order = np.append(False, directions == -usual)
    return replace(times, values=np.where(is_out_of_order, np.datetime64("NaT"), times.values))


def _in_their_zone(times: Times, labels: list[str]) -> Times:
    """Days are those of the table's own clock. Hours are on its last one, past summer time."""
    zones = [found[2] if (found := _ZONE.search(label)) else "" for label in labels]
    time_of_day = times.values - times.values.astype("M8[D]")
    if len(np.unique(time_of_day)) == 1:
        return replace(times, zone=zones[-1])
    minutes = np.array([_minutes_east(zone) for zone in zones])
    shift = (minutes[-1] - minutes).astype("m8[m]")
    return replace(times, values=times.values + shift, zone=zones[-1])


def _minutes_east(zone: str) -> int:
    if not zone.startswith(("+", "-")):
        return 0
    minutes = 60 * int(zone[1:3]) + int(zone[-2:])
    return -minutes if zone.startswith("-") else minutes


def _in_form(labels: np.ndarray, date_form: str) -> Times:
    """The time of day may change its form: spreadsheets leave out midnight."""
    dates = np.full(len(labels), np.datetime64("NaT"), "M8[us]")
    used: list[str] = []
    while (unread := np.isnat(dates)).any():
        form = _with_clock(labels[unread][0], date_form)
        if form is None or form in used:
            break
        used.append(form)
        dates[unread] = [_date(label, form) for label in labels[unread]]
    return Times(dates, max(used, key=len))


def _date(label: str, form: str) -> datetime | None:
    """pandas would be quicker, but it adds 80 MB to a server's memory."""
    try:
        return datetime.strptime(label, form)
    except ValueError:
        return None


def _with_clock(label: str, date_form: str) -> str | None:
    forms = [date_form + clock for clock in _CLOCKS] if ":" in label else [date_form]
    return next((form for form in forms if _date(label, form)), None)
