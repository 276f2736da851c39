"""What each tab of Write is given: a language model, and the text that the link makes it write."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeVar

from rnnviz.core.model import Model
from rnnviz.data.running_text import RunningText, read_text
from rnnviz.errors import RnnvizError
from rnnviz.scene.settings import MAX_CHARACTERS
from rnnviz.scene.source import Source
from rnnviz.text.labels import token_label
from rnnviz.text.split import LINE_END
from rnnviz.topics.language.poems import Genre
from rnnviz.topics.language.views.settings import (
    MAX_LENGTH,
    MAX_PASTED,
    MAX_START,
    Write,
    corpus_of,
)
from rnnviz.topics.language.writing import Sample, write
from rnnviz.ui.cache import Progress, Runner
from rnnviz.ui.markup import Content, el
from rnnviz.ui.parts import TYPING_PAUSE, button, note, notice, row, text_box
from rnnviz.words import Words

T = TypeVar("T")

_NAMED_UNKNOWN = 12  # tokens


@dataclass(frozen=True)
class Draft:
    """A language model, and the text that a link makes it write."""

    t: Words
    link: Write
    source: Source
    runner: Runner
    rivals: Mapping[str, Source] = field(default_factory=dict)  # by network, where compared

    @property
    def model(self) -> Model:
        return self.source.model

    @property
    def corpus(self) -> str | None:
        return corpus_of(self.link.model)

    @property
    def by_line(self) -> bool:
        """Whether each line is a text of its own, as a name or a poem is."""
        return self.model.next_token.form == "lines"

    @property
    def genre(self) -> Genre:
        if self.corpus == "quatrains":
            return "verse"
        return "word" if self.by_line else "prose"

    @cached_property
    def start(self) -> list[str]:
        """The tokens that the visitor typed."""
        text = self.link.text
        tokens = self.model.vocabulary.tokens(text[:MAX_CHARACTERS])
        if len(tokens) > MAX_START or len(text) > MAX_CHARACTERS:
            raise RnnvizError("start_long", limit=MAX_START)
        return tokens

    @cached_property
    def kept(self) -> list[str]:
        """The tokens after the start that the visitor chose, or let stand."""
        vocabulary = self.model.vocabulary
        tokens = vocabulary.tokens(self.link.kept)
        if len(tokens) > MAX_LENGTH or not all(map(vocabulary.knows, tokens)):
            raise RnnvizError("kept", limit=MAX_LENGTH)
        return tokens

    @cached_property
    def added(self) -> Sample:
        """All that follows the start: the kept tokens, and then those that are drawn."""
        # The visitor may have chosen the line's end, and then nothing is left to draw.
        closed = self.by_line and self.kept[-1:] == [LINE_END]
        kept = self.kept[:-1] if closed else self.kept
        length = 0 if closed else max(self.link.length - len(kept), 0)
        (drawn,) = self.samples(self.start + kept, length)
        return Sample(kept + drawn.tokens, ended=closed or drawn.ended)

    @cached_property
    def tokens(self) -> list[str]:
        """The whole text, with the line end that closed it."""
        return self.start + self.added.tokens_with_end

    @property
    def text(self) -> str:
        """The same without that line end."""
        return "".join(self.start) + self.added.text

    def samples(self, prompt: list[str], length: int, numbers: range = range(1)) -> list[Sample]:
        """What the model writes after a prompt, with the link's temperature and seed."""
        temperature, seed = self.link.temperature, self.link.seed
        return self.remember(
            ("samples", tuple(prompt), length, numbers, temperature, seed),
            lambda: write(
                self.model,
                prompt,
                length=length,
                temperature=temperature,
                seed=seed,
                samples=numbers,
            ),
        )

    def remember(
        self, name: Hashable, make: Callable[[], T], size: Callable[[T], int] = lambda value: 0
    ) -> T:
        """A costly result that depends only on the model and on `name`."""
        return self.runner.remember((self.source.identity, name), make, size)

    def remember_long(self, name: Hashable, work: Callable[[Progress], T]) -> T:
        """The same, for work that takes so long that the page shows its progress."""
        return self.remember(name, lambda: self.runner.run_long(work))


# Surprise and Units look into a text: the visitor's, or else the model's own.


def examined(draft: Draft, text: str) -> RunningText:
    """As `rnnviz score` reads a file."""
    if len(text) > MAX_PASTED:
        raise RnnvizError("characters", count=len(text), limit=MAX_PASTED)
    return read_text(text, draft.model.next_token.form)


def examined_box(draft: Draft) -> Content:
    t = draft.t
    label = t(f"examined_text.{draft.model.next_token.form}", limit=f"{MAX_PASTED:,}")
    back = row(button(t("examined_text.own"), {"other": None}))
    return el(
        "div.stack",
        text_box(label, "other", "textarea", rows=2, pause=TYPING_PAUSE),
        None if draft.link.other is None else back,
        id="passages",
    )


def examined_remarks(draft: Draft, text: RunningText) -> Content:
    """What was left out, and what the model doesn't know."""
    t = draft.t
    vocabulary = draft.model.vocabulary
    unknown = vocabulary.unknown_among(vocabulary.tokens("".join(text.passages)))
    shown = [note(remark) for remark in text.notices(t)]
    if unknown:
        named = " ".join(map(token_label, unknown[:_NAMED_UNKNOWN]))
        more = " …" if len(unknown) > _NAMED_UNKNOWN else ""
        shown.append(notice(t("examined_text.unknown", tokens=named + more)))
    return el("div.stack", shown)
