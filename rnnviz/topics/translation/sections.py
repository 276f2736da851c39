"""Translating's sections: exact matches by length, and one input through both networks."""

from functools import partial

from rnnviz.errors import RnnvizError
from rnnviz.text.labels import token_label
from rnnviz.topics.translation.figures import alignment, attention_sums, exact_by_length
from rnnviz.topics.translation.model import Translation, translate
from rnnviz.topics.translation.pairs import ChineseDates, EnglishDates, Reversals
from rnnviz.topics.translation.task import (
    ATTENTION,
    BOTTLENECK,
    HELD_OUT,
    Translating,
    TranslationEvaluation,
    translating,
    widest_gap,
)
from rnnviz.topics.translation.unrolled_pair import SHOWN_UNITS, output_labels, unrolled_pair
from rnnviz.training.listing import TaskListing
from rnnviz.training.sections import Sections
from rnnviz.ui.cache import remember
from rnnviz.ui.markup import Content, el, percent, say
from rnnviz.ui.parts import button, chart, note, point

MAX_INPUT = 24  # tokens

_CLEAR_GAP = 0.5  # in the share of exact matches


class TranslatingSections(Sections[Translating, TranslationEvaluation]):
    reads_symbols = True

    def question(self) -> Content:
        example = self.task.example(self.run.recipe)
        answer = self.task.pairs.answer(example)
        return say(self.t, "translate.question", source=example, target=answer)

    def result(self) -> Content:
        latest = self.run.latest()
        plain = latest[BOTTLENECK.name].evaluation.by_length
        attending = latest[ATTENTION.name].evaluation.by_length
        length = widest_gap(plain, attending)
        outcome = "clear" if attending[length] - plain[length] >= _CLEAR_GAP else "unclear"
        scores = say(
            self.t,
            f"translate.{outcome}",
            length=length,
            attention=percent(attending[length]),
            bottleneck=percent(plain[length]),
        )
        return point(scores, verdict=outcome)

    def picture(self) -> Content:
        t, latest = self.t, self.run.latest()
        shares = {network: last.evaluation.by_length for network, last in latest.items()}
        return el(
            "div.split",
            chart(t, t("translate.length_chart"), exact_by_length(t, shares), "lengths"),
            self.score_chart(t("translate.score_chart"), t("translate.score")),
        )

    def results(self) -> Content:
        t, score_name = self.t, self.t("translate.score")
        return [
            self.input_card(t("translate.input"), self.task.pairs.examples, self._through_both),
            self.network_table(score_name, {score_name: self.latest_score}, t("train.model")),
            note(t("translate.note", count=HELD_OUT)),
        ]

    # One input

    def _tokens(self, text: str) -> list[str]:
        vocabulary = self.task.vocabulary
        tokens = vocabulary.tokens(text)
        if not tokens:
            raise RnnvizError("no_text")
        if len(tokens) > MAX_INPUT:
            raise RnnvizError("long_input", count=len(tokens), limit=MAX_INPUT)
        if unknown := vocabulary.unknown_among(tokens):
            known = " ".join(map(token_label, vocabulary.entries))
            raise RnnvizError("untranslatable", token=token_label(unknown[0]), known=known)
        return tokens

    def _translation(self, network: str, tokens: list[str]) -> Translation:
        """At the point of training on show."""
        run = self.run
        if not run.kept(network):
            return translate(self.untrained(network), tokens)
        key = (run.identity, "translation", network, self.shown_step(network), tuple(tokens))
        return remember(key, lambda: translate(self.shown_model(network), tokens))

    def _through_both(self, text: str) -> Content:
        t, tokens = self.t, self._tokens(text)
        answer = self.task.pairs.answer("".join(tokens))
        translations = {network: self._translation(network, tokens) for network in self.run.specs}
        attending = translations[ATTENTION.name]
        selected = min(self.settings.step, len(attending.outputs)) - 1
        pictures = []
        for network, translation in translations.items():
            heading = el("p", self.coloured(network), " · ", self._mark(translation, answer))
            pictures.append(
                el("div.stack", heading, unrolled_pair(t, translation, selected, answer))
            )
        units = min(SHOWN_UNITS, self.run.recipe.hidden)
        return [
            self._about_input(tokens, answer),
            el("div.two-up", pictures),
            note(t("translate.key", units=units)),
            self._attention(attending, selected),
        ]

    def _about_input(self, tokens: list[str], answer: str | None) -> Content:
        t = self.t
        if answer is None:
            return el("p", t("translate.no_answer"))
        lengths = self.task.lengths
        outside = None
        if len(tokens) not in lengths:
            outside = t("translate.other_length", low=min(lengths), high=max(lengths))
        return el("p", say(t, "translate.answer", answer=answer), outside)

    def _mark(self, translation: Translation, answer: str | None) -> Content:
        """What it wrote, and whether that is right."""
        if not translation.ended:
            return self.t("translate.stopped", count=len(translation.outputs))
        if not translation.text:
            return self.t("translate.nothing")
        if answer is None:
            return say(self.t, "translate.wrote", text=translation.text)
        key = "translate.right" if translation.text == answer else "translate.wrong"
        return say(self.t, key, text=translation.text)

    def _attention(self, translation: Translation, selected: int) -> Content:
        t = self.t
        labels = output_labels(t, translation)
        figure = alignment(t, translation, selects=True)
        chips = [
            button(token_label(label), {"step": step}, "chip", choice="")
            for step, label in enumerate(labels, 1)
        ]
        sums = el(
            "div.stack",
            el("h3", t("translate.chosen", step=selected + 1, token=labels[selected])),
            el("div.chips", chips, role="group", aria_label=t("translate.output")),
            attention_sums(t, translation, selected),
            id="attention",
        )
        return el("div.two-up", chart(t, t("translate.alignment"), figure, "alignment"), sums)


TRANSLATING = TaskListing(
    Translating,
    {rule.name: partial(translating, rule) for rule in (Reversals, ChineseDates, EnglishDates)},
    TranslatingSections,
    defaults={"data": "digits", "cell": "lstm", "hidden": 32, "steps": 300},
    group="answering",
    shipped="toy-digits",
)
