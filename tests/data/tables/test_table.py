"""Tables as programs and people write them, beyond the case files."""

import io
import json

import pandas as pd
import pytest

from rnnviz.data.tables.formats import table_text
from rnnviz.data.tables.judged import JudgedColumns, judged_table, read_judged
from rnnviz.data.tables.roles import Roles, SeriesChoices, series_table
from rnnviz.data.tables.rows import read_number
from rnnviz.data.tables.series import read_series
from rnnviz.data.tables.table import TableChoices
from rnnviz.topics.forecast.reading import usual_target
from rnnviz.words import Words
from tests.helpers import CASES, refusal


def read(text, group=None, **choices):
    roles = Roles.of(series_table(text, TableChoices(**choices)), SeriesChoices())
    return read_series(roles, (usual_target(roles),), group)


def test_a_long_remark_in_a_steps_label_is_cut():
    labels = [f"week {n}" for n in range(50)]
    labels[7] += " and a remark" * 1000
    series = read("date,v\n" + "".join(f"{label},{n**2}\n" for n, label in enumerate(labels)))
    assert series.labels == [*labels[:7], labels[7][:80] + "…", *labels[8:]]


def dates_of(labels):
    series = read("when;v\n" + "".join(f"{label};{n}\n" for n, label in enumerate(labels)))
    return [series.times.written(step) for step in range(len(labels))]


@pytest.mark.parametrize(
    ("cell", "number"),
    [
        ("6.5%", 6.5),
        ("$1,020.50", 1020.5),
        ("-$5", -5),
        ("$-5", -5),
        ("(520)", -520),
        ("($1,520)", -1520),
        ("$ (520)", -520),
        ("12 €", 12),
        ("￥30", 30),
        ("5 kg", None),
        ("(1", None),
    ],
)
def test_a_number_with_its_sign(cell, number):
    assert read_number(cell, ".") == number


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("d,v\na,1.292\nb,1.300", 1.292),
        ("d;v\na;1.292\nb;1.3", 1.292),
        ("d;v;w\na;1.292;0,5\nb;937;1", 1292),
        ("d\tv\na\t2,284\nb\t0,284", 2.284),
        ("d\tv\na\t2,284\nb\t1,002,284", 2284),
        ("v\n2,28\n3\n2,1", 2.28),
        ("2,28\n3\n2,1", 2.28),
    ],
)
def test_any_cell_may_show_the_decimal_mark(text, first):
    assert read(text).values[0, 0] == first


@pytest.mark.parametrize(
    "text", ["d;v\na;1.292\nb;937", 'd,v\na,"2,284"\nb,"2,100"', "v\n2,284\n2,100", "2,28\n2,1"]
)
def test_where_none_does_it_must_be_chosen(text):
    with refusal("decimal"):
        read(text)
    assert read(text, decimal=".").values[0, 0] != read(text, decimal=",").values[0, 0]


@pytest.mark.parametrize(
    ("labels", "dates"),
    [
        (["2023 Q4", "2024 Q1"], ["2023-10-01", "2024-01-01"]),
        (["Q4 2023", "Q1 2024"], ["2023-10-01", "2024-01-01"]),
        (["Thu, 18 Jul 2024", "Fri, 19 Jul 2024"], ["2024-07-18", "2024-07-19"]),
        (["Dec-48", "Jan-49"], ["1948-12-01", "1949-01-01"]),
        (["Dec-68", "Jan-69"], ["1968-12-01", "1969-01-01"]),
        (["12/31/99", "1/1/00"], ["1999-12-31", "2000-01-01"]),
        (["2024-03-08 00:00:00-05:00", "2024-03-11 00:00:00-04:00"], ["2024-03-08", "2024-03-11"]),
        (
            ["2024-10-27T02:30+02:00", "2024-10-27T02:30+01:00", "2024-10-27T03:30+01:00"],
            ["2024-10-27T01:30:00", "2024-10-27T02:30:00", "2024-10-27T03:30:00"],
        ),
    ],
)
def test_dates(labels, dates):
    assert dates_of(labels) == dates


def test_another_series_of_a_long_table_can_be_chosen():
    text = (CASES / "tables" / "long-year-month.csv").read_text("utf-8")
    whole = pd.read_csv(io.StringIO(text))
    plums = read(text, group="Plums")
    assert plums.groups == ["Apples", "Pears", "Plums"]
    assert plums.values[:, 0].tolist() == whole[whole.Fruit == "Plums"].Crates.tolist()


FRAME = pd.DataFrame({"text": ["a, b", 'say "c"', "d"], "label": [1, 0, 1]})


@pytest.mark.parametrize(
    "text",
    [
        FRAME.to_json(),
        FRAME.to_json(orient="records", indent=2),
        FRAME.to_json(orient="records", lines=True),
        json.dumps({"data": FRAME.to_dict("records")}),
    ],
)
def test_json_as_pandas_writes_it(text):
    def judged(text):
        return read_judged(JudgedColumns.of(judged_table(text, TableChoices())))[0]

    assert judged(text) == judged(FRAME.to_csv()) and len(judged(text)) == 3


def test_a_broken_line_of_json_is_named():
    with refusal("bad_json") as refused:
        judged_table('{"text": "a", "label": 1}\n{"text": "b", "label"', TableChoices())
    assert refused.value.values["line"] == 2


def test_a_workbook_keeps_its_numbers_and_its_rows_and_names_its_sheet():
    file = io.BytesIO()
    with pd.ExcelWriter(file) as book:
        pd.DataFrame({"v": [1.292, 1.301]}).to_excel(book, sheet_name="A", index=False, startrow=2)
        FRAME.to_excel(book, sheet_name="B")
    given = table_text(file.getvalue(), "utf-8")
    series = read(given.text)
    assert series.values.tolist() == [[1.292], [1.301]] and given.sheets == ["A", "B"]
    assert [row.line for row in series.rows] == [4, 5]
    with refusal("bad_workbook"):
        table_text(file.getvalue()[:-100], "utf-8")


VALUES = [1000 + 37 * (n * n % 11) for n in range(48)]


def lines(heading, row):
    """Each row may use its number `n` and its value `v`."""
    return "\n".join([heading, *(row(n, v) for n, v in enumerate(VALUES))])


@pytest.mark.parametrize(
    "text",
    [
        lines("sales", lambda n, v: f"{v:,.2f}"),
        lines("", lambda n, v: f"${v:,.2f}"),
        lines("Sunspots", lambda n, v: f"{1700 + n},{v}"),
        lines("", lambda n, v: f"{1700 + n},{v}.0"),
        lines("Time (s),Voltage", lambda n, v: f"{n / 10},{v}"),
        lines("# year month co2", lambda n, v: f"{1958 + n // 12} {n % 12 + 1} {v}"),
        lines("Date,Hour,Load", lambda n, v: f"2020-01-0{n // 24 + 1},{n % 24},{v}"),
        lines("Year,Month,Day,Hour,Minute,x", lambda n, v: f"2020,1,1,{n // 4},{n % 4 * 15},{v}"),
        lines("hour,temp", lambda n, v: f"{n % 24},{v}"),
        lines("Year,Week,Cases", lambda n, v: f"{2020 + n // 12},{n % 12 + 1},{v}"),
        lines("Year,Week,Cases", lambda n, v: f"{2023 - n // 12},{12 - n % 12},{VALUES[-1 - n]}"),
        lines("day,v", lambda n, v: f"{n % 24 + 1:02}-{['Jan', 'Feb'][n // 24]},{v}"),
        lines("日期,步数,卡路里", lambda n, v: f"2020-0{n // 24 + 1}-{n % 24 + 1:02},{v},5"),
        pd.DataFrame({"v": VALUES}, pd.date_range("2020", periods=48))[::-1].to_json(
            date_format="iso"
        ),
        pd.DataFrame({"v": VALUES}).to_json(orient="split"),
    ],
    ids=lambda text: text[:24],
)
def test_the_measurement_is_found_and_read_in_order(text):
    assert read(text).values[:, 0].tolist() == VALUES


@pytest.mark.parametrize(
    ("text", "key"),
    [
        (lines("Year,Temp", lambda n, v: f"{1980 + n},{v} hPa"), "not_number"),
        (lines("Date,Sales", lambda n, v: f"{1980 + n}-01-01,{v:,}"), "row_width"),
        (lines("day,v", lambda n, v: f"{['Jan', 'Feb'][n // 24]}-{n % 24 + 1:02},{v}"), "not_time"),
        (lines("date,v", lambda n, v: f"{2030 - n}-02-{30 if n == 9 else 1},{v}"), "not_time"),
    ],
    ids=lambda text: text[:24],
)
def test_what_would_be_misread_is_refused(text, key):
    with refusal(key):
        read(text)


def days(changed):
    """Ten days under headings, with other text for the `changed` lines."""
    rows = {n: f"2024-01-{n:02},{n * n},ok" for n in range(2, 12)}
    return "\n".join(({1: "date,v,remark"} | rows | changed).values())


@pytest.mark.parametrize("first", ['"2024-01-03,9,ok', '2024-01-03,"9,ok', '2024-01-03,9,"ok'])
@pytest.mark.parametrize("last", ['2024-01-06",36,ok', '2024-01-06,36",ok', '2024-01-06,36,ok"'])
def test_two_stray_quotation_marks_are_named(first, last):
    with refusal("stray_quotes") as refused:
        read(days({3: first, 6: last}))
    assert refused.value.values == {"line": 3, "last": 6}


def test_stray_quotation_marks_are_named_though_they_leave_no_row_of_values():
    with refusal("stray_quotes") as refused:
        read(days({2: '"2024-01-02,4,ok', 11: '2024-01-11,121,ok"'}))
    assert refused.value.values == {"line": 2, "last": 11}


@pytest.mark.parametrize(
    ("remark", "reported"),
    [
        ("rain,\nthen sun", {}),
        ("rain until\n2024-01-05", {}),
        ("rain\nsun, wind, hail", {"joined": [3, 4]}),
    ],
)
def test_a_remark_may_be_on_several_lines(remark, reported):
    series = read(days({3: f'2024-01-03,9,"{remark}"'}))
    assert series.values[:, 0].tolist() == [n * n for n in range(2, 12)]
    assert series.skipped.lines == reported


@pytest.mark.parametrize(
    ("top", "skipped"),
    [('"Date\n(UTC)",v,remark', {}), ('"Sales\nby day"\ndate,v,remark', {"no_step": [1]})],
    ids=["heading", "title"],
)
def test_a_wrapped_heading_or_title_raises_no_doubt(top, skipped):
    _, rows = days({}).split("\n", 1)
    assert read(f"{top}\n{rows}").skipped.lines == skipped


@pytest.mark.parametrize(("year", "line"), [(2014, 5), (2042, 6)])
def test_sorting_names_a_mistyped_year(year, line):
    (notice,) = read(days({5: f"{year}-01-05,25,ok"})).notices(Words("en"))
    assert f"line {line}," in notice and f"“{year}-01-05”" in notice


def test_a_lone_remark_on_two_lines_raises_no_doubt():
    assert (
        read((CASES / "tables" / "line-break-in-cell.csv").read_text("utf-8")).skipped.lines == {}
    )
