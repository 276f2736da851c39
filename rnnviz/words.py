"""Everything the product says, looked up by key.

Words lie beside the code that says them, in files such as `words.en.toml` and `words.zh.toml`.
"""

import os
import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

ASSETS = Path(__file__).parent / "assets"
LANGUAGES = {"zh": "中文", "en": "English"}

_BY_COUNT = re.compile(r"\{(\w+):([^{}|]*)\|([^{}|]*)\}")
_CHINESE = re.compile(r"[\u3001-\u303f\u4e00-\u9fff\uff01-\uff5e]")  # characters and punctuation
_GAP = r"(?:\*\*)? (?:\*\*)?"  # a space, perhaps beside the mark for bold
_BEFORE_BLANK = re.compile(rf"(?<={_CHINESE.pattern}){_GAP}(?=\{{(\w+)\}})")
_AFTER_BLANK = re.compile(rf"\{{(\w+)\}}{_GAP}(?={_CHINESE.pattern})")


def word_files(lang: str) -> list[Path]:
    return sorted(Path(__file__).parent.rglob(f"*.{lang}.toml"))


@cache
def templates(lang: str) -> dict[str, str]:
    """A language's strings, by "section.name". Several files may add to one section."""
    strings = {}
    for path in word_files(lang):
        for section, texts in tomllib.loads(path.read_text("utf-8")).items():
            for name, text in texts.items():
                strings[f"{section}.{name}"] = text
    return strings


def without_stray_spaces(template: str, values: Mapping[str, object]) -> str:
    """Chinese has a space beside a Latin name or a number, but none beside a Chinese name."""

    def closed(gap: re.Match[str], edge: slice) -> str:
        character = str(values[gap[1]])[edge]
        is_chinese = _CHINESE.match(character) or character in ("“", "”")
        return gap[0].replace(" ", "") if is_chinese else gap[0]

    if template.isascii():
        return template
    template = _BEFORE_BLANK.sub(lambda gap: closed(gap, slice(1)), template)
    return _AFTER_BLANK.sub(lambda gap: closed(gap, slice(-1, None)), template)


def fill(template: str, /, **values: object) -> str:
    """As `str.format`. Besides, `{count:step|steps}` is "step" if `count` is 1, or else "steps"."""

    def form(blank: re.Match[str]) -> str:
        name, singular, plural = blank.groups()
        return singular if str(values[name]) == "1" else plural

    return _BY_COUNT.sub(form, without_stray_spaces(template, values)).format(**values)


@dataclass(frozen=True)
class Words:
    """One language. `t("diagram.layer", n=2)` is that string, filled in."""

    lang: str = "en"
    numbers: bool = False  # it speaks of a series: the section `numbers` rewords other keys

    @classmethod
    def for_locale(cls, locale: str | None) -> "Words":
        """The language of a locale such as "zh-CN" or "zh_TW.UTF-8". English if we lack it."""
        lang = (locale or "")[:2].lower()
        return cls(lang) if lang in LANGUAGES else cls()

    @property
    def examples(self) -> str:
        """The language of the sentences, grammar and taggers that this reader gets first."""
        return "zh" if self.lang == "zh" else "en"

    def for_numbers(self) -> "Words":
        """The same language, with steps and a series in place of tokens and a sentence."""
        return replace(self, numbers=True)

    def template(self, key: str) -> str:
        strings = templates(self.lang)
        if self.numbers and f"numbers.{key}" in strings:
            return strings[f"numbers.{key}"]
        return strings[key]

    def __call__(self, key: str, /, **values: object) -> str:
        return fill(self.template(key), **values)


def shell_words() -> Words:
    return Words.for_locale(
        os.environ.get("LC_ALL") or os.environ.get("LC_MESSAGES") or os.environ.get("LANG")
    )
