"""Only a network that also reads backward can use a clue that comes later."""

from rnnviz.pages.lesson import taggers
from rnnviz.pages.lesson.chapter import Chapter, LessonKeys, either_or_both
from rnnviz.pages.lesson.examples import CLUE_AFTER, example, network_diagram
from rnnviz.ui.markup import percent
from rnnviz.ui.tags import tag_name
from rnnviz.words import Words


def build(t: Words, link: LessonKeys) -> Chapter:
    chosen = example(t, link, CLUE_AFTER)
    networks = ("rnn", "birnn")
    scene = taggers.tagger_scene(t, chosen.text, "birnn", **link.selection)
    figure = [
        chosen.control,
        network_diagram(scene),
        taggers.tag_tables(t, chosen.so_far, networks),
    ]

    facts = {
        "score": percent(taggers.accuracy(chosen.lang, "birnn"), 1),
        "ceiling": percent(taggers.ceiling(chosen.lang, "rnn"), 1),
        "hidden": scene.spec.layers.hidden,
        "word": scene.trace.tokens[0],
        "first": chosen.pair[0],
        "second": chosen.pair[1],
    }
    tells_apart = []  # whether each network gives the first word a different tag in each sentence
    for network in networks:
        first, second = (taggers.tags_of(t, text, network)[0] for text in chosen.pair)
        facts[f"{network}_1"] = tag_name(t, first)
        facts[f"{network}_2"] = tag_name(t, second)
        tells_apart.append(first != second)
    more = taggers.scores(t, chosen.lang, networks)
    return Chapter(figure, scene, facts, either_or_both(*tells_apart), chosen.second, more=more)
