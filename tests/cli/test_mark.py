import csv
import html
import io
import json
import socket
from urllib.parse import parse_qsl, quote, unquote_plus

import openpyxl
import pytest
from click.testing import CliRunner

from rnnviz.cli import main
from rnnviz.pages.challenges.catalogue import CHALLENGES
from rnnviz.pages.challenges.handed_in import links_in
from rnnviz.pages.challenges.homework import Homework
from rnnviz.pages.challenges.same_weights import same_weights
from rnnviz.words import Words
from tests.helpers import ROOT

SAMPLES = json.loads((ROOT / "tests/formats/v1-challenges.json").read_text())["solved"]
PAGE = "https://rnn.example/challenges?"
ALL, ONE = (PAGE + query for query in SAMPLES)
BARE = ALL.removesuffix("&step=3&gate=f")  # it ends with a weight
ODD = PAGE + "v=1&latch=xh1f_%21_h1_9.37+xh1f_x_h1_-8.6+hh1f_1_h1_5+b1f_1_h1_-2"
OURS = ["count", "latch", "echo", "spot", "keep", "parity", "solved", "note"]
t = Words()


def run(*arguments, lang="C"):
    arguments = map(str, arguments)
    return CliRunner().invoke(main, list(arguments), env={"LC_ALL": lang}, catch_exceptions=False)


def as_csv(rows, delimiter=","):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(rows)
    return text.getvalue()


@pytest.fixture
def marked(tmp_path, monkeypatch):
    monkeypatch.delattr(socket, "getaddrinfo")  # so that opening an address would fail

    def mark(sheet, *flags, lang="C"):
        file = tmp_path / "sheet"
        file.write_bytes(sheet if isinstance(sheet, bytes) else as_csv(sheet).encode())
        result = run("mark", file, *flags, lang=lang)
        assert result.exit_code == 0, result.stderr
        return list(csv.reader(io.StringIO(result.stdout)))

    return mark


def test_released_links_get_the_pages_marks(marked):
    _, *rows = marked([["link"], *([PAGE + query] for query in SAMPLES)])
    for row, solved in zip(rows, SAMPLES.values(), strict=True):
        assert row[1:] == [*(str(int(name in solved)) for name in OURS[:6]), str(len(solved)), ""]


@pytest.mark.parametrize(
    "answer",
    [
        f"Here it is: {BARE}. Thanks! W_hh was hard.",
        f"{BARE} 2026001",
        f"({BARE})",
        f"[my work]({BARE})",
        f"老师好，链接：{BARE}。谢谢！",
        BARE.replace("?", "？").replace("&", "＆").replace("=", "＝"),
        f'<p><a href="{html.escape(BARE)}">{html.escape(BARE)}</a></p>',
        html.escape(html.escape(BARE)),
        BARE.removeprefix("https://"),
        unquote_plus(BARE),
        f"https://safelinks.protection.outlook.com/?url={quote(BARE, '')}&data=05%7C&reserved=0",
        f"https://www.google.com/url?q={quote(BARE, ':/')}&sa=D",
        f"{ONE}\n{BARE}",
        f"{BARE},{ONE}",
    ],
)
def test_a_link_is_found_however_it_was_pasted(marked, answer):
    _, row = marked([["name", "link"], ["s1", answer]])
    assert row[:2] == ["s1", answer]
    assert row[-2:] == ["6", t("mark.several", count=2) if ONE in answer else ""]


def test_a_link_may_be_broken_by_a_line_anywhere_in_its_keys():
    (whole,) = links_in(BARE)
    for place in range(len(PAGE) - 1, len(BARE)):
        if place != len(PAGE) + 1:  # a lone "v" can't be told from a word
            assert links_in(f"{BARE[:place]}\n{BARE[place:]}") == [whole], place


def test_a_link_that_is_cut_anywhere_holds_what_the_page_would_read():
    for place in range(len(PAGE), len(BARE)):
        (link,) = links_in(BARE[:place])
        page, _ = Homework().changed(dict(parse_qsl(BARE[len(PAGE) : place])))
        assert link.homework.weights == page.weights, place


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_a_missing_or_broken_link_gets_a_note_and_stops_nothing(marked, lang):
    t = Words(lang)
    answers = {
        "": ("0", t("mark.no_link")),
        "I was ill": ("0", t("mark.not_a_link")),
        "http://[rnn.example/lesson?v=1": ("0", t("mark.other_page")),
        PAGE + "v=1&challenge=2": ("0", t("mark.no_weights")),
        PAGE + "v=1&count=hh1f_1_h1_nan": ("0", t("mark.refused", names="count")),
        ALL[: ALL.index("echo=") + 9]: ("2", t("mark.refused", names="echo")),
        ALL[: ALL.index("echo=") + 2]: ("2", t("mark.cut_short")),
        ALL.replace("v=1", "v=2"): ("6", t("error.newer")),
        ALL: ("6", ""),
    }
    _, *rows = marked([["id", "link"], *enumerate(answers, 1)], lang=lang)
    assert [tuple(row[-2:]) for row in rows] == list(answers.values())


QUESTION = f"Solve {PAGE}v=1 and paste your link"
# The rows above the students, the row of headings, and a student's row
EXPORTS = {
    "google": ([["Timestamp", "Email Address", QUESTION]], 0, "2026/03/01 9:00|{n}@u.example|{a}"),
    "microsoft": ([["ID", "Email", "Name", "Answer"]], 0, "{n}|anonymous||{a}"),
    "moodle": (
        [["Surname", "ID number", "Question 1", "Response 1", "Right answer 1"]],
        0,
        f"s|{{n}}|{QUESTION}|{{a}}|{ODD}",
    ),
    "canvas": (
        [["Student", "ID", "Work", "1.0"], ["    Points Possible", "", "", "6.00"]],
        0,
        "s, t|{n}|{a}|-1.50",
    ),
    "wjx": ([["序号", "来源详情", "1、您的学号：", "2、作业"]], 0, "1|https://w.example|{n}|{a}"),
    "title": (
        [["第一次作业", ""], ["", ""], ["学号", "作业"], ["Student ID", "Link"]],
        2,
        "{n}|{a}",
    ),
    "unknown": ([["Course", "RNN"], ["", ""], ["Wer", "Was"]], 2, "{n}|{a}"),
}


@pytest.mark.parametrize("export", EXPORTS)
@pytest.mark.parametrize(
    ("delimiter", "encoding"), [(",", "utf-8-sig"), (";", "gbk"), ("\t", "utf-16")]
)
def test_every_cell_comes_out_as_it_went_in(marked, export, delimiter, encoding):
    above, heading, student = EXPORTS[export]
    answers = ["", "no link, sorry", f' "mine";\n{ALL} ', ONE]
    students = [student.format(n=f"00{n}", a=a).split("|") for n, a in enumerate(answers)]
    data = as_csv(above + students, delimiter).encode(encoding)
    rows = marked(data, "--encoding", encoding.removesuffix("-sig"))
    assert [row[:-8] for row in rows] == above + students
    assert rows.pop(heading)[-8:] == OURS
    assert [row[-2] for row in rows] == [""] * (len(above) - 1) + ["0", "0", "6", "1"]


def test_a_quotation_in_one_cell_takes_no_spaces_from_another(marked):
    sheet = [["name", "link", "comment"], ["  A", ONE, 'I thought, "easy"'], ["B", ONE, " late"]]
    assert [row[:-8] for row in marked(sheet)] == sheet


@pytest.mark.parametrize(
    ("rows", "lines"),
    [
        (f'A,"{ONE}\nB,{ALL}\nC,{ONE}"', "lines 2–4"),
        (f'"A,{ONE}\nB",{ALL}', "lines 2–3"),
        (f'"A,{ONE}\nB"', "lines 2–3"),
        (f'A,"Here it is:\n{ONE}\nThanks"', None),
        (f'A,"Dear teacher,\nsorry, it is late: {ONE}\nAnn"', None),
    ],
    ids=["in the links", "in the names", "a short row", "a real cell", "a letter"],
)
@pytest.mark.parametrize("top", ["name,link", f"Z,{ONE}"], ids=["headings", "none"])
def test_rows_that_stray_quotation_marks_join_are_named(tmp_path, top, rows, lines):
    (tmp_path / "sheet").write_text(f"{top}\n{rows}\nD,{ONE}\n")
    result = run("mark", tmp_path / "sheet")
    assert result.exit_code == 0
    if lines:
        assert t("left_out.joined", lines=lines) in result.stderr
        (row,) = [row for row in csv.reader(io.StringIO(result.stdout)) if row[0].startswith("A")]
        assert row[-1].startswith(t("mark.joined", lines=lines))
    else:
        assert "Quotation" not in result.stderr


def test_spaces_may_stand_before_a_quoted_cell(marked):
    _, row = marked(f'link, name\n{ONE}, "Doe, Jo"'.encode())
    assert row[:-8] == [ONE, "Doe, Jo"]


def test_a_sheet_without_headings_gets_some_and_loses_no_student(marked):
    rows = marked([["001", "ill"], ["002", ODD], [], ["003", ODD, "late"]])
    assert [row[0] for row in rows] == ["", "001", "002", "", "003"]
    assert [row[-2] for row in rows] == ["solved", "0", "1", "", "1"]
    assert rows[2][-1] == "The same weights for latch are in row 5 (003)."
    assert rows[4][2] == "late"


@pytest.mark.parametrize(
    ("text", "solved"),
    [
        (f"Course\nTerm 1\nBy me\nToday\n\nname;link\nA;{ONE}\nB;", ["solved", "1", "0"]),
        (f"name,link\nStudent 1,\nStudent 2,{ONE}", ["solved", "0", "1"]),
        (f"姓名,作业\n甲,没有链接\n乙,{ONE}", ["solved", "0", "1"]),
        (f"Bo,I forgot\nAl,{ONE}", ["solved", "0", "1"]),
        (f"甲,没有链接\n乙,见附件\n丙,{ONE}", ["solved", "0", "0", "1"]),
        (f"A,localhost:8501/lesson?v=1\nB,{ONE}", ["solved", "0", "1"]),
        (f'name,link\n"A,{ONE}\nB,{ALL}', ["solved", "1", "6"]),
    ],
)
def test_no_student_is_taken_for_a_heading(marked, text, solved):
    rows = marked(text.encode())
    assert [row[-2] for row in rows if row[-2]] == solved
    assert len(rows[0]) == 2 + len(OURS)


def test_naming_the_column_settles_that_its_row_is_the_headings(marked):
    rows = marked([["Wer", "Was"], ["Al", ONE]], "--column", "was")
    assert [(row[0], row[-2]) for row in rows] == [("Wer", "solved"), ("Al", "1")]


def test_punctuation_in_a_lone_column_separates_nothing(marked):
    answers = [f"你好，{html.escape(ONE)}，谢谢"] * 3
    assert [row[:-8] for row in marked([["link"], *zip(answers)])[1:]] == [[a] for a in answers]


def test_a_workbook_keeps_its_digits_and_gives_its_hyperlinks(marked):
    book = openpyxl.Workbook()
    formula = f'=HYPERLINK("{ONE}","mine")'
    for row in [["学号", "链接"], [42, "my\nwork"], [202600010002003, formula], ["007", None]]:
        book.active.append(row)
    book.active["A2"].number_format = "00000"
    book.active["B2"].hyperlink = ALL
    file = io.BytesIO()
    book.save(file)
    headings, *rows = marked(file.getvalue())
    assert [(row[0], row[-2]) for row in rows] == [
        ("00042", "6"),
        ("202600010002003", "1"),
        ("007", "0"),
    ]
    assert rows[0][1] == f"my\nwork <{ALL}>"
    assert marked([headings, *rows]) == [headings, *rows]


def test_a_formula_that_was_never_computed_is_kept_as_text(marked):
    book = openpyxl.Workbook()
    for row in [["name", "total", "link"], ["s1", "=1+2", ALL]]:
        book.active.append(row)
    file = io.BytesIO()
    book.save(file)
    assert marked(file.getvalue())[1][:3] == ["s1", "'=1+2", ALL]


def test_names_stay_text_and_marking_again_changes_nothing(marked):
    rows = marked([["name", "note", "link"], ["=1+1", "late", ODD], ["@x", "", ODD]])
    assert rows[0] == ["name", "note", "link", *OURS[:-1], "note (rnnviz)"]
    assert [row[:2] for row in rows[1:]] == [["'=1+1", "late"], ["'@x", ""]]
    assert marked(rows) == rows
    rows[1][2] = ALL
    assert marked([[*row, "mine"] for row in rows])[1][-3:] == ["6", "", "mine"]


def test_the_column_can_be_chosen_and_a_sheet_without_links_is_refused(marked, tmp_path):
    sheet = [["name", "first", "second"], ["s1", ONE, ALL]]
    assert [marked(sheet, "--column", name)[1][-2] for name in ("First", "3")] == ["1", "6"]
    assert "no column “third”" in run("mark", tmp_path / "sheet", "--column", "third").stderr
    assert marked([["name", "link"], ["s1", ""]])[1][-2] == "0"
    assert t("error.no_links") in run("mark", ROOT / "assets/examples/visitors.csv").stderr


def test_the_note_names_others_but_not_a_second_attempt(marked):
    reordered = PAGE + "latch=b1f_1_h1_-2.0+xh1f_._h1_0+hh1f_1_h1_5+xh1f_x_h1_-8.60+xh1f_!_h1_9.37"
    sheet = [["ID", "Name", "Link"], [1, "a", ODD], [2, "a", ODD], [3, "b", reordered]]
    _, *rows = marked([*sheet, [4, "c", ALL], [5, "d", ALL]])
    assert [row[-1] for row in rows] == [
        *["The same weights for latch are in row 4 (b)."] * 2,
        "The same weights for latch are in row 2 (a), row 3 (a).",
        *[""] * 2,
    ]


@pytest.mark.parametrize(
    ("values", "is_noted"),
    [
        ("10 -1000 37", False),
        ("2.5 -7.5 1.25", False),
        ("0.11 0.21 0.32", False),
        ("0.1007 0.2056 0.32", False),
        ("0.1003 0.2027 0.3095", False),
        ("0.999 1.001 9.9", False),
        ("4.7 -4.7 2.3", False),
        ("4.7 9.6 2.3", True),
        ("5.137 1 1", True),
        ("0.1013 0.2 0.3", True),
    ],
)
def test_what_honest_students_share_is_not_noted(values, is_noted):
    places = CHALLENGES[4].weights({})
    edits = " ".join(f"{place}_{n}" for place, n in zip(places, values.split(), strict=False))
    same = same_weights({0: Homework(keep=edits), 1: Homework(keep=edits)})
    assert same[0] == ({"keep": [0, 1]} if is_noted else {})


COMMANDS = {
    "mark": (["mark", ROOT / "assets/examples/homework.csv"], "utf-8-sig"),
    "tag": (["tag", "zh-rnn", ROOT / "assets/examples/zh-treebank.conllu"], "utf-8"),
    "write": (["write", "quatrains-rnn", "--count", 2], "utf-8"),
}


@pytest.mark.parametrize("command", COMMANDS)
def test_out_holds_what_would_be_printed(tmp_path, command):
    arguments, encoding = COMMANDS[command]
    result = run(*arguments, "--out", tmp_path / "out")
    assert (result.exit_code, result.stdout) == (0, "")
    printed = run(*arguments).stdout_bytes.decode()
    assert printed and (tmp_path / "out").read_bytes() == printed.encode(encoding)


def test_out_is_never_an_input_and_outlasts_a_failure(tmp_path):
    model = (ROOT / "rnnviz/assets/models/names-rnn.safetensors").read_bytes()
    file, text = tmp_path / "kept", tmp_path / "text"
    file.write_bytes(model)
    text.write_bytes(b"\xff")
    for arguments in (["mark", file], ["tag", "zh-rnn", file], ["write", file]):
        assert "same file" in run(*arguments, "--out", file).stderr
    for arguments in (
        ["mark", text],
        ["tag", "zh-rnn", text],
        ["write", "names-rnn", "--length", -1],
    ):
        assert run(*arguments, "--out", file).exit_code == 1
    assert t("error.marks_are_csv") in run("mark", text, "--out", tmp_path / "marks.xlsx").stderr
    assert file.read_bytes() == model
    assert sorted(tmp_path.iterdir()) == [file, text]
