import re
import tomllib
from collections import Counter
from string import Formatter

from rnnviz.topics.modern.tasks import Parity
from rnnviz.ui.markup import rich, say
from rnnviz.ui.tags import tag_name
from rnnviz.words import LANGUAGES, Words, fill, templates, word_files
from tests.helpers import ROOT, text_of

SOURCE = "".join(path.read_text("utf-8") for path in (ROOT / "rnnviz").rglob("*.py"))


def test_every_locale_has_the_same_keys_and_blanks():
    def blanks(lang):
        return {
            key: {name for _, name, _, _ in Formatter().parse(text) if name}
            for key, text in templates(lang).items()
        }

    assert all(blanks(lang) == blanks("en") for lang in LANGUAGES)


NOUNS = "step|token|sentence|unit|column|character|digit|row|line|parameter|tag|key|sheet"
PLURAL = re.compile(
    r"\{(\w+)(?::,)?\}(?:\*\*)?"
    r"(?: (?:held-out|distracting|different|ambiguous|learned|starting|stable|fixed|hidden))*"
    rf" (?:{NOUNS})s\b"
)
NEVER_ONE = {"limit", "most", "least", "ratio", "seeds", "times"}
FILLED_BY_THE_BROWSER = ("diagram.", "backprop.", "writer.")


def test_a_count_that_may_be_one_has_a_singular():
    lacking = [
        key
        for key, text in templates("en").items()
        if set(PLURAL.findall(text)) - NEVER_ONE
        and not key.startswith(FILLED_BY_THE_BROWSER)
        and not (key.startswith("error.") and "{limit" in text)  # the count is over that limit
    ]
    assert lacking == []


def test_the_count_chooses_the_form():
    t = Words()
    after = [t("train.after", step=step) for step in (0, 1, "1", 11)]
    assert after == ["after 0 steps", "after 1 step", "after 1 step", "after 11 steps"]
    assert "1 distracting digit," in text_of(say(t, "recall.question", delay=1, example="{x:a|b}"))


def test_chinese_has_a_space_beside_a_latin_name_only():
    template = "先看 **{first}** 的成绩，再看 {second} 的：{first} {second}"
    names = {"first": "前馈网络", "second": "双向 RNN"}
    said = "先看前馈网络的成绩，再看双向 RNN 的：前馈网络 双向 RNN"
    assert text_of(rich(template, **names)) == fill(template.replace("*", ""), **names) == said
    assert fill("把 {text} 读完", text="我 在") == "把我 在读完"  # a value keeps its own spaces


def test_the_tags_of_parity_are_translated():
    assert [tag_name(Words("zh"), tag) for tag in Parity.classes] == ["偶数", "奇数"]


def test_no_file_takes_a_key_from_another():
    for lang in LANGUAGES:
        keys = Counter(
            (section, name)
            for path in word_files(lang)
            for section, texts in tomllib.loads(path.read_text("utf-8")).items()
            for name in texts
        )
        assert [key for key, count in keys.items() if count > 1] == []


def test_every_key_in_the_code_exists():
    used = {*re.findall(r'(?:\bt\(|say\((?:scene\.)?t,)\s*"([\w.-]+)"', SOURCE)}
    used |= {f"error.{key}" for key in re.findall(r'(?:RnnvizError|refuse)\(\s*"(\w+)"', SOURCE)}
    assert len(used) > 200 and used <= templates("en").keys()


def test_locales_of_browsers_and_shells():
    assert [Words.for_locale(name).lang for name in ("zh-TW", "zh_CN.UTF-8", "fr", None)] == [
        "zh",
        "zh",
        "en",
        "en",
    ]


def test_words_for_numbers_reword_keys_that_exist_and_need_no_other_blanks():
    def blanks(text):
        return {name for _, name, _, _ in Formatter().parse(text) if name}

    strings = templates("en")
    reworded = [key.removeprefix("numbers.") for key in strings if key.startswith("numbers.")]
    for key in reworded:
        assert blanks(Words().for_numbers().template(key)) <= blanks(strings[key])
    assert (Words()("axis.token"), Words().for_numbers()("axis.token")) == ("Token", "Step")


def test_the_chinese_has_none_of_the_phrases_that_read_as_translations():
    files = [*word_files("zh"), *ROOT.glob("rnnviz/**/prose/zh/*.toml")]
    chinese = "".join(file.read_text("utf-8") for file in files)
    assert "隐状态" in chinese
    for phrase in ("把过去带下来", "它到不了的地方", "不对。答案是", "寻找对象", "读得越早"):
        assert phrase not in chinese
