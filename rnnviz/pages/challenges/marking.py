"""A sheet of links, with the marks that the Challenges page would give and a note for each row."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from decimal import Decimal
from typing import NamedTuple

from rnnviz.data.spreadsheet import unescaped
from rnnviz.data.tables.formats import unread_sheets
from rnnviz.data.tables.rows import is_missing, named_lines
from rnnviz.data.tables.sheet import Sheet, is_blank
from rnnviz.data.tables.sheet_layout import column_headed_link, find_layout, student_names
from rnnviz.data.tables.table import HEADING_ROWS
from rnnviz.errors import RnnvizError
from rnnviz.pages.challenges.catalogue import CHALLENGES
from rnnviz.pages.challenges.handed_in import HandedIn, has_address, links_in
from rnnviz.pages.challenges.homework import Homework, check
from rnnviz.pages.challenges.same_weights import same_weights
from rnnviz.words import Words

COLUMNS = [*(challenge.name for challenge in CHALLENGES), "solved", "note"]

_OURS = " (rnnviz)"  # after a heading of ours that the sheet has for a column of its own
_MOST_NAMED = 10  # rows in one sentence
_NEGATIVE = re.compile(r"-(0|[1-9][0-9]{0,11})(\.[0-9]{1,6})?")

_ColumnLinks = dict[int, list[HandedIn]]  # by row, where it has any


class MarkedSheet(NamedTuple):
    rows: list[list[object]]
    notices: list[str]


class _Submission(NamedTuple):
    """The weights that count for one row, and what is to be noted of its answer."""

    homework: Homework
    notes: list[str]


def mark_sheet(t: Words, sheet: Sheet, choice: str | None = None) -> MarkedSheet:
    """`choice` is the heading or the number of the column of links."""
    links = [_links_of(sheet, column) for column in range(sheet.width)]
    column = _likeliest_column(sheet, links) if choice is None else _column_named(sheet, choice)
    layout = find_layout(sheet, column, _rows_with_weights(links[column]), choice)
    if layout.heading is None:
        return _with_added_headings(t, sheet, column)
    headings = sheet.rows[layout.heading]
    names = {row: unescaped(name) for row, name in student_names(sheet, layout, column).items()}
    submissions = {
        row: _submission(t, sheet.answer(row, column), links[column].get(row, [])) for row in names
    }
    same = same_weights({row: homework for row, (homework, _) in submissions.items()})

    added: dict[int, Sequence[object]] = {}
    for row, (homework, notes) in submissions.items():
        marks = _marks(homework)
        if row in sheet.joined:
            notes = [t("mark.joined", lines=named_lines(t, sheet.joined[row])), *notes]
        note = t("mark.space").join([*notes, *_same_notes(t, row, same[row], names)])
        added[row] = [*marks, sum(marks), note]

    def label(n: int) -> str:
        return " ".join(headings[n].split())[:60] or str(n + 1)

    notices = [t("mark.read", count=len(submissions), column=label(column))]
    notices += unread_sheets(t, sheet.sheets)
    if sheet.joined:
        lines = [line for joined in sheet.joined.values() for line in joined]
        notices.append(t("left_out.joined", lines=named_lines(t, lines)))
    if others := [n for n in range(sheet.width) if n != column and _rows_with_weights(links[n])]:
        notices.append(t("mark.other_columns", names=t("mark.comma").join(map(label, others))))
    above = [n for n in range(layout.start) if n != layout.heading and not is_blank(sheet.rows[n])]
    if above:
        notices.append(t("mark.not_marked", rows=_listed(t, above, {})))
    if _earlier_marks(headings) is not None:
        notices.append(t("mark.marked_before"))
    rows = _with_columns(sheet.with_addresses_shown(column), layout.heading, added)
    return MarkedSheet(rows, notices)


# The column of links


def _links_of(sheet: Sheet, column: int) -> _ColumnLinks:
    found = {row: links_in(sheet.answer(row, column)) for row in range(len(sheet.rows))}
    return {row: links for row, links in found.items() if links}


def _rows_with_weights(links: _ColumnLinks) -> list[int]:
    return [row for row, found in links.items() if any(link.has_weights for link in found)]


def _likeliest_column(sheet: Sheet, links: list[_ColumnLinks]) -> int:
    """It has the most different links. The question, with the teacher's link, may fill another."""

    def likeness(column: int) -> tuple[int, ...]:
        rows = _rows_with_weights(links[column])
        return len({sheet.answer(row, column) for row in rows}), len(rows), len(links[column])

    best = max(range(sheet.width), key=likeness)
    if _rows_with_weights(links[best]):
        return best
    if (headed := column_headed_link(sheet)) is not None:
        return headed
    if not links[best]:
        raise RnnvizError("no_links")
    return best


def _column_named(sheet: Sheet, choice: str) -> int:
    if choice in [str(column + 1) for column in range(sheet.width)]:
        return int(choice) - 1
    first_rows = sheet.rows[:HEADING_ROWS]
    for row in first_rows:
        for column, cell in enumerate(row):
            if cell.strip().casefold() == choice.strip().casefold():
                return column
    fullest = max(first_rows, key=lambda row: sum(map(bool, row)))
    listed = ", ".join(cell[:30] or str(n) for n, cell in enumerate(fullest, 1))
    raise RnnvizError("no_tag_column", name=choice[:40], columns=listed[:300])


# One student


def _marks(homework: Homework) -> list[int]:
    return [int(check(item, homework.edits(item)).failure is None) for item in CHALLENGES]


def _submission(t: Words, answer: str, links: list[HandedIn]) -> _Submission:
    if is_missing(answer.strip()):
        return _Submission(Homework(), [t("mark.no_link")])
    if not links:
        note = t("mark.other_page") if has_address(answer) else t("mark.not_a_link")
        return _Submission(Homework(), [note])
    # Of links that solve equally many, the last counts.
    link = max(reversed(links), key=lambda link: (sum(_marks(link.homework)), link.has_weights))
    different = {link.homework for link in links if link.has_weights}
    notes = []
    if len(different) > 1:
        notes.append(t("mark.several", count=len(different)))
    if link.is_newer:
        notes.append(t("error.newer"))
    if link.refused:
        notes.append(t("mark.refused", names=t("mark.comma").join(link.refused)))
    elif link.is_cut_short:
        notes.append(t("mark.cut_short"))
    elif not link.has_weights:
        notes.append(t("mark.no_weights"))
    return _Submission(link.homework, notes)


def _same_notes(
    t: Words, row: int, same: Mapping[str, list[int]], names: Mapping[int, str]
) -> list[str]:
    """A sentence for each group of others. A student who handed in twice is no other."""
    challenges_with = defaultdict(list)
    for challenge, rows in same.items():
        others = tuple(n for n in rows if n != row and (not names[n] or names[n] != names[row]))
        if others:
            challenges_with[others].append(challenge)
    return [
        t("mark.same", names=t("mark.comma").join(challenges), rows=_listed(t, others, names))
        for others, challenges in challenges_with.items()
    ]


def _listed(t: Words, rows: Sequence[int], names: Mapping[int, str]) -> str:
    listed = t("mark.comma").join(
        t("mark.named_row", row=n + 1, name=names[n]) if names.get(n) else t("mark.row", row=n + 1)
        for n in rows[:_MOST_NAMED]
    )
    more = len(rows) - _MOST_NAMED
    return t("mark.more_rows", rows=listed, count=more) if more > 0 else listed


# The sheet that is written


def _with_added_headings(t: Words, sheet: Sheet, column: int) -> MarkedSheet:
    """The rows that the notes name are those of the marked sheet, so these come first."""
    headings = ["link" if n == column else "" for n in range(sheet.width)]
    targets = {(row + 1, n): target for (row, n), target in sheet.targets.items()}
    joined = {row + 1: lines for row, lines in sheet.joined.items()}
    headed = replace(sheet, rows=[headings, *sheet.rows], targets=targets, joined=joined)
    rows, notices = mark_sheet(t, headed, str(column + 1))
    return MarkedSheet(rows, [t("mark.added_headings"), *notices])


def _earlier_marks(headings: list[str]) -> int | None:
    """The first of our columns, in a sheet that has them already."""
    names = [heading.removesuffix(_OURS) for heading in headings]
    return next((n for n in range(len(names)) if names[n : n + len(COLUMNS)] == COLUMNS), None)


def _to_write(cell: str) -> object:
    """As text, a score such as -1 would get the apostrophe that disarms a formula."""
    return Decimal(cell) if _NEGATIVE.fullmatch(cell) else cell


def _with_columns(
    sheet: Sheet, heading: int, added: Mapping[int, Sequence[object]]
) -> list[list[object]]:
    """Ours go at the end, or take the place of those from an earlier marking."""
    earlier = _earlier_marks(sheet.rows[heading])
    start = sheet.width if earlier is None else earlier
    end = start + len(COLUMNS)
    theirs = sheet.rows[heading][:start] + sheet.rows[heading][end:]
    taken = {name.strip().casefold() for name in theirs}
    added = {heading: [name + _OURS if name in taken else name for name in COLUMNS], **added}
    rows = []
    for number, row in enumerate(sheet.rows):
        texts = row if earlier is None else map(unescaped, row)
        cells = [_to_write(text) for text in texts]
        cells += [""] * (end - len(cells))
        cells[start:end] = added.get(number, cells[start:end])
        rows.append(cells)
    return rows
