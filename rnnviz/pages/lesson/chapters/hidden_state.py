"""A loop lets the same weights read a sentence of any length."""

from rnnviz.pages.lesson.chapter import Chapter, LessonKeys
from rnnviz.pages.lesson.examples import ONCE_AND_TWICE, example, network_diagram, scene_of
from rnnviz.words import Words


def build(t: Words, link: LessonKeys) -> Chapter:
    chosen = example(t, link, ONCE_AND_TWICE)
    scene = scene_of(t, chosen.text, fold=link.fold, **link.selection)
    figure = [chosen.control, network_diagram(scene, brief=False)]

    once, twice = (scene_of(t, text).spec.parameters for text in chosen.pair)
    facts = {"once": once, "twice": twice, "double": 2 * once, "sentence": chosen.pair[0]}
    options = [once, 2 * once]
    return Chapter(figure, scene, facts, options.index(twice) + 1, reveal=chosen.second)
