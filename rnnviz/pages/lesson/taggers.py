"""The shipped taggers of the toy grammars, which three chapters compare."""

from collections.abc import Sequence
from functools import cache
from statistics import fmean

from rnnviz.data.model_files import shipped
from rnnviz.pages.lesson.chapter import Chapter, LessonKeys
from rnnviz.pages.lesson.examples import CLUE_BEFORE, PAINTING, example, scene_of
from rnnviz.scene.scene import Scene
from rnnviz.text.split import split
from rnnviz.topics.tagging.predict import choose
from rnnviz.topics.tagging.score import hits
from rnnviz.topics.tagging.tag_table import tag_table
from rnnviz.topics.tagging.task import grammar
from rnnviz.ui.markup import Content, el, percent
from rnnviz.ui.parts import note
from rnnviz.ui.tags import Score, scoreboard, tag_name
from rnnviz.words import Words

# Where the ambiguous word is a verb, and where a noun: a sentence and a step from 0
_VERB_AT = {"zh": (PAINTING, 2), "en": (CLUE_BEFORE["en"][1], 1)}
_NOUN_AT = {"zh": (PAINTING, 3), "en": (CLUE_BEFORE["en"][0], 3)}


def verb_or_noun(t: Words, link: LessonKeys, networks: tuple[str, ...]) -> Chapter:
    """Does the last of these networks tell the verb from the noun?"""
    chosen = example(t, link, CLUE_BEFORE)
    lang = chosen.lang
    network = networks[-1]
    asks = chosen.text == chosen.pair[0]  # the second sentence brings the answer
    figure = [
        chosen.control,
        tag_tables(t, chosen.so_far, networks, asks=asks),
        scores(t, lang, networks, asks=asks),
    ]

    places = (_VERB_AT[lang], _NOUN_AT[lang])
    for_verb, for_noun = (tags_of(t, text, network)[step] for text, step in places)
    facts = {
        "both_uses": t(f"lesson.both_uses_{lang}"),
        "for_verb": tag_name(t, for_verb),
        "for_noun": tag_name(t, for_noun),
        "score": percent(accuracy(lang, network), 1),
        "ceiling": percent(ceiling(lang, network), 1),
        "baseline": percent(accuracy(lang, "feedforward"), 1),
        "sentences": len(grammar(lang).corpus.training),
    }
    right = [for_verb == "VERB", for_noun == "NOUN"].count(True)  # the options are 0, 1 and 2
    return Chapter(figure, tagger_scene(t, chosen.text, network), facts, right + 1, chosen.second)


def _language_of(text: str) -> str:
    """Of one of the lesson's own sentences."""
    return "en" if text.isascii() else "zh"


def tagger_scene(t: Words, text: str, network: str, **keys: object) -> Scene:
    return scene_of(t, text, model=f"toy-{_language_of(text)}-{network}", **keys)


def tags_of(t: Words, text: str, network: str) -> list[str]:
    return tagger_scene(t, text, network).trace.tags or []


@cache
def accuracy(lang: str, network: str) -> float:
    """On the ambiguous words of sentences that the tagger was not trained on."""
    corpus = grammar(lang).corpus
    tokens = [sentence.tokens for sentence in corpus.held_out]
    guesses = choose(shipped(f"toy-{lang}-{network}"), tokens)
    return fmean(hits(corpus.held_out, guesses, corpus.ambiguous))


@cache
def ceiling(lang: str, network: str) -> float:
    return grammar(lang).ceiling(shipped(f"toy-{lang}-{network}").spec)


def tag_tables(
    t: Words, sentences: Sequence[str], networks: Sequence[str], *, asks: bool = False
) -> Content:
    """The taggers' answers for held-out sentences, side by side."""
    tables = []
    for text in sentences:
        traces = {
            (network, t(f"network.{network}")): tagger_scene(t, text, network).trace
            for network in networks
        }
        tables.append(tag_table(t, traces, right=_right_tags(text), explained=False, asks=asks))
    legend = note(t("tags.sure"), t("tags.struck"), t("tags.differ") if len(networks) > 1 else None)
    return [el("div.sentences", tables), legend]


def _right_tags(text: str) -> Sequence[str]:
    tokens = tuple(split(text))
    held = grammar(_language_of(text)).corpus.held_out
    return next(sentence.tags for sentence in held if sentence.tokens == tokens)


def scores(t: Words, lang: str, networks: Sequence[str], *, asks: bool = False) -> Content:
    """The taggers' scores on all the held-out sentences. If it `asks`, the last bar stays empty."""
    lines = []
    for network in networks:
        title, sees = t(f"network.{network}"), t(f"train.sees_{network}")
        lines.append(Score(network, title, sees, accuracy(lang, network), ceiling(lang, network)))
    if asks:
        lines[-1] = lines[-1]._replace(value=None, ceiling=None)
    return scoreboard(t, t(f"lesson.scores_{lang}"), lines)
