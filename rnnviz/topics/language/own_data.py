"""A visitor's own text for a language model: running text, or a list with an item a line."""

from dataclasses import dataclass

from rnnviz.core.heads import Form
from rnnviz.data.running_text import SHORT_ITEM, guess_form, read_text
from rnnviz.errors import RnnvizError
from rnnviz.text.labels import shortened, token_label
from rnnviz.text.split import LINE_END
from rnnviz.topics.language.passages import held_out_from
from rnnviz.topics.language.task import Language
from rnnviz.training.own_data import MAX_DATA_TOKENS, OwnData
from rnnviz.ui.markup import Content, el, say
from rnnviz.ui.parts import grid, labelled, note, row
from rnnviz.ui.visit import Action, Visit
from rnnviz.words import Words

_FORMS: tuple[Form, ...] = ("text", "lines")
_PREVIEWED = 400  # characters
_MOST_NAMED = 12  # unknown characters
_LONGEST_NAME = 12  # code points, of which one character may have any number


@dataclass
class OwnText(OwnData[Language]):
    section = "own_text"

    guess: Form | None = None  # None while there is no text to guess from
    choice: Form | None = None
    chosen_over: Form | None = None  # the guess that the choice was made against
    blank_lines: int = 0

    @property
    def text_form(self) -> Form | None:
        """A choice lasts through an edit or a new file, as long as the guess stays the same."""
        return self.choice if self.choice and self.chosen_over == self.guess else self.guess

    def read(self, text: str) -> Language:
        length = len(text) - text.count("\r\n")
        if length > MAX_DATA_TOKENS:
            raise RnnvizError("long_text", count=f"{length:,}", limit=f"{MAX_DATA_TOKENS:,}")
        self.guess = guess_form(text)
        form = self.text_form or self.guess
        # The end of a running text is held out, so blank lines after it would be scored.
        passages, blank_lines = read_text(text.rstrip(), form, SHORT_ITEM)
        task = Language.for_the_page(held_out_from(passages, form))
        self.blank_lines = blank_lines
        return task

    def forget_reading(self) -> None:
        super().forget_reading()
        self.guess = None
        self.blank_lines = 0

    def choose_form(self, name: object) -> None:
        self.choice = next((form for form in _FORMS if form == name), None)
        self.chosen_over = self.guess
        self.read_again()

    def actions(self, visit: Visit) -> dict[str, Action]:
        return super().actions(visit) | {"text_form": self.choose_form}

    def values(self) -> dict[str, object]:
        return super().values() | {"text_form": self.text_form}

    def introduction(self, t: Words) -> Content:
        limits = {"most": f"{MAX_DATA_TOKENS:,}", "item": SHORT_ITEM}
        return el("p", say(t, "own_text.introduction", **limits))

    def reading(self, t: Words) -> Content:
        choice = None
        if self.guess is not None:
            titles = {form: t(f"own_text.form_{form}") for form in _FORMS}
            guessed = note(t(f"own_text.guess_{self.guess}"))
            choice = row(labelled(t("own_text.form"), "text_form", titles), guessed)
        blank_lines = None
        if self.blank_lines:
            blank_lines = el("p", t("language.blank_lines", count=self.blank_lines))
        return [choice, blank_lines, _unknown(t, self.task) if self.task else None]

    def contents(self, t: Words) -> Content:
        if self.task is None:
            return None
        name = f"{self.file_name} · " if self.file_name else None
        summary = el("summary", name, text_counts(t, self.task))
        return el("details", summary, text_preview(t, self.task), id="data")


def _unknown(t: Words, task: Language) -> Content:
    """The characters that the networks will read as the unknown token."""
    notices = []
    parts = {"rare": task.counts, "unseen": task.held_out_counts}
    for key, counts in parts.items():
        unknown = [token for token in counts if not task.vocabulary.knows(token)]
        if not unknown:
            continue
        labels = [shortened(token_label(token), _LONGEST_NAME) for token in unknown[:_MOST_NAMED]]
        more = "…" if len(unknown) > _MOST_NAMED else None
        count = sum(counts[token] for token in unknown)
        words = t(f"own_text.{key}", count=f"{count:,}", known=f"{len(task.vocabulary) - 1:,}")
        notices.append(el("p", words, el("bdi", " ".join(labels)), more))
    return notices


def text_counts(t: Words, task: Language) -> str:
    passages, held = task.passages, task.held_out_counts
    return t(
        f"next.counts_{passages.form}",
        characters=f"{task.counts.total() + held.total():,}",
        kinds=f"{len(task.counts.keys() | held.keys()):,}",
        held=f"{held.total():,}",
        items=f"{len(passages.training) + len(passages.held_out):,}",
        held_items=f"{len(passages.held_out):,}",
    )


def text_preview(t: Words, task: Language) -> Content:
    """The start of each part, as it was read."""
    parts = {"training": task.passages.training, "held_out": task.passages.held_out}
    columns = []
    for key, passages in parts.items():
        start = shortened("".join(passages[:_PREVIEWED]), _PREVIEWED)
        columns.append(el("div.stack", note(t(f"next.{key}_text")), el("p.sample", written(start))))
    return grid(columns)


def written(text: str) -> Content:
    """On one run of lines, with a sign for each line's end."""
    first, *others = text.split(LINE_END)
    return [first, [[el("span.note", token_label(LINE_END)), line] for line in others]]
