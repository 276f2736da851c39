import pytest

from rnnviz.data.tables.judged import JudgedColumns, judged_table, read_judged
from rnnviz.data.tables.table import TableChoices
from rnnviz.errors import RnnvizError

PAIRS = [("not bad, quite good", "pos"), ("not good, quite bad", "neg"), ("fine", "pos")]
READ = [("not bad , quite good", "pos"), ("not good , quite bad", "neg"), ("fine", "pos")]


def read(text, most_tokens=10_000, **choices):
    columns = JudgedColumns.of(judged_table(text, TableChoices(**choices)))
    sentences, skipped = read_judged(columns, most_tokens)
    return [(" ".join(tokens), label) for tokens, label in sentences], skipped.lines


def rows(form, pairs=PAIRS):
    return "".join(form.format(*pair, n=n) + "\r\n" for n, pair in enumerate(pairs))


@pytest.mark.parametrize(
    ("heading", "form"),
    [
        ("text,label\n", '"{0}",{1}'),
        ("text,label\n", "{0},{1}"),  # typed, without quotes
        ("label,text\n", "{1},{0}"),
        ("Text, Label,,\n", '"{0}", {1},,'),
        (",review,sentiment\n", '{n},"{0}",{1}'),  # as pandas saves it
        ("评论；标签\n", "{0}；{1}"),
        ("My reviews\n\ntext;label\n", "{0};{1}"),
        ("", "{0},{1}"),
        ("", "{1},{0}"),
        ("", "{0};{1}"),
        ("", "{1}\t{0}"),
        ("", "{n}\t{0}\t{1}"),
        ("", '{n},"{0}",{1}'),
        ("", '"{1}","{n}","NO_QUERY","ann{n}","{0}"'),
        ("url,Kommentar,label\n", 'https://example.com/reviews/of/kettles/{n},"{0}",{1}'),
        ("score,text,airline_sentiment\n", '{n},"{0}",{1}'),
    ],
)
def test_a_table_is_read_as_people_save_it(heading, form):
    assert read(heading + rows(form))[0] == READ


def test_a_number_before_a_text_is_its_label():
    expected = [("good , and cheap", "1"), ("bad , and late", "0")]
    assert read("1 Good, and cheap\n0 Bad, and late")[0] == expected


def test_a_rating_is_the_label_before_a_column_of_fewer_values():
    text = "性别,评分,评论\n男,5,好\n女,1,差\n男,3,行"
    assert [label for _, label in read(text)[0]] == ["5", "1", "3"]


def test_a_first_text_with_a_rare_label_is_no_heading():
    assert read("odd\twhat a mess\n" + rows("{1}\t{0}") * 3)[0][0] == ("what a mess", "odd")


def test_typed_commas_stay_in_the_text_even_if_every_row_has_one():
    twice = PAIRS[:2] * 2
    assert read(rows("{0},{1}", twice)) == (READ[:2] * 2, {"separator": [1, 2, 3, 4]})
    assert read(rows("{1},{0}", twice))[0] == READ[:2] * 2
    chinese = "不差，挺好，好评\n不好，挺差，差评\n很香，好评"
    assert read(chinese)[0][:2] == [("不 差 ， 挺 好", "好评"), ("不 好 ， 挺 差", "差评")]


def test_unknown_headings_are_told_from_labels_and_a_choice_overrules_that():
    text = "said,mood\n" + rows('"{0}",{1}') * 3
    assert read(text)[0] == READ * 3
    assert read(text, heading=0)[0] == [("said", "mood"), *READ * 3]


def test_quotes_may_span_lines_and_a_stray_one_swallows_nothing():
    text = 'text,label\n"one\ntwo",a\n"Great" film,b\n"open,a\nlast,b'
    assert read(text) == (
        [("one two", "a"), ('" great " film', "b"), ('" open', "a"), ("last", "b")],
        {"several_lines": [2]},
    )


def test_rows_that_quotes_have_joined_to_the_headings_are_reported():
    assert read('text,label,"note\na,x\nb,y"\nc,x,1\nd,y,2')[1] == {"several_lines": [1]}


def test_every_line_is_used_or_reported():
    text = "Title\ntext,label\na,Good\nb,good.\nc,\n,bad\ntext,label\nd,1\ne,1.0\nf,N/A"
    assert read(text) == (
        [("a", "Good"), ("b", "Good"), ("d", "1"), ("e", "1")],
        {
            "title": [1],
            "label_spelling": [4, 9],
            "no_label": [5, 10],
            "no_text": [6],
            "heading": [7],
        },
    )


@pytest.mark.parametrize(
    ("text", "key", "line"),
    [
        ("just words\nand more", "no_label_column", None),
        ("text,label\na,x\nb,x", "one_label", None),
        ("id,label\n1,x\n2,y\n3,x", "numbers_for_texts", None),
        ("id,text,label\n1,a,x\n2,b, c,y", "judged_columns", 3),
        ("text,label\n" + "".join(f"a,l{n}\n" for n in range(21)), "many_labels", 22),
        ("text,label\na," + "x" * 41, "long_label", 2),
        ("text,label\n" + "a " * 5001 + ",x", "long_judged", 2),
        ("text,label\n" + ("a " * 500 + ",x\n") * 21, "much_judged", 22),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_refusal_names_its_cause(text, key, line):
    with pytest.raises(RnnvizError) as refusal:
        read(text)
    assert (refusal.value.key, refusal.value.values.get("line")) == (key, line)
